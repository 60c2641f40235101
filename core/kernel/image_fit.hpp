#pragma once

#include <cstdint>
#include <string>

#include <sycl/detail/device_code.hpp>

#include "backends/backend.hpp"

/// Whether code suits a device that takes its language.
namespace sluice {

/// Why the device cannot run PTX or SPIR-V that is ready; empty if it can.
std::string obstacle_to(const sycl::detail::code_image& image, const backend::Device& device);

/// For a cubin of this compute capability.
bool runs_machine_code(const backend::Device& device, std::uint64_t capability);

/// See sycl::detail::tuned_for_speed.
bool takes_tuned_spirv(const backend::Device& device);

}  // namespace sluice
