#pragma once

#include "backends/device_info.hpp"

namespace sluice::backend {

/// The widest registers that the processor has all the instructions for.
std::uint32_t host_vector_bits();
PlatformInfo host_platform_info();
DeviceInfo host_device_info();

}  // namespace sluice::backend
