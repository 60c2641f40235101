#pragma once

#include "backends/device_info.hpp"

namespace sluice::backend {

/// The widest registers that the processor has all the instructions for.
std::uint32_t host_vector_bits();
PlatformInfo host_platform_info();
DeviceInfo host_device_info();

/// What the system could give a process now without swapping.
std::size_t available_host_bytes();

}  // namespace sluice::backend
