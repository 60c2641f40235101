#pragma once

#include <vector>

#include <sycl/detail/kernel_launch.hpp>

#include "backends/backend.hpp"

/// The C++ kernels of the program and of the libraries it has loaded. Safe from any thread. A kernel is
/// identified by the address of its kernel_type.
namespace sluice {

/// In the order of registration, which happens during static initialization.
std::vector<const sycl::detail::kernel_type*> registered_kernels();

/// The kernel whose name gives `&sycl::detail::raw_kernel_name<Name>`, or null.
const sycl::detail::kernel_type* find_kernel(const char* (*raw_name)());

/// Whether sluice-c++ embedded code for any kernel. If not, the default selector need load no driver.
bool program_has_device_code();

/// Whether the device can run the kernel: always on the TBB device; elsewhere if there is code in a language
/// that the device takes, and the device has every optional feature that the code uses.
bool kernel_runs_on(const sycl::detail::kernel_type& kernel, const backend::Device& device);

/// Whether the device can run any of the program's kernels.
bool program_runs_on(const backend::Device& device);

}  // namespace sluice
