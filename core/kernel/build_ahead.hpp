#pragma once

#include <memory>

#include "core/kernel/device_programs.hpp"

namespace sluice {

/// Starts loading the program's kernels on an NVIDIA GPU in the background, so that their first launches need
/// not wait for the driver's compiler. Only the main thread's first call for each device does anything.
/// `programs` shares the ownership of its context, which the background does not prolong.
void build_ahead(const std::shared_ptr<DevicePrograms>& programs, const sycl::detail::device_impl& device);

}  // namespace sluice
