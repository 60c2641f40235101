#pragma once

#include <vector>

#include <sycl/detail/kernel_launch.hpp>

namespace sycl::detail {
class device_impl;
}

/// The C++ kernels of the program and of the libraries it has loaded. Safe from any thread. A kernel is
/// identified by the address of its kernel_type.
namespace sluice {

/// In the order of registration, which happens during static initialization.
std::vector<const sycl::detail::kernel_type*> registered_kernels();

/// The kernel whose name gives `&sycl::detail::raw_kernel_name<Name>`, or null.
const sycl::detail::kernel_type* find_kernel(const char* (*raw_name)());

/// Whether sluice-c++ embedded code for any kernel. If not, the default selector need load no driver.
bool program_has_device_code();

/// Whether the device meets the kernel's attributes and, unless it is the TBB device, there is code in a
/// language that it takes, and it has every optional feature that the code uses.
bool kernel_runs_on(const sycl::detail::kernel_type& kernel, const sycl::detail::device_impl& device);

/// Whether the device can run any of the program's kernels.
bool program_runs_on(const sycl::detail::device_impl& device);

/// Whether some kernels require a sub-group size, and the device has none of those sizes. A program that has
/// a kernel for each size chooses among them.
bool lacks_required_sub_groups(const sycl::detail::device_impl& device);

}  // namespace sluice
