#pragma once

#include "backends/device_info.hpp"

namespace sluice::backend {

PlatformInfo host_platform_info();
DeviceInfo host_device_info();

}  // namespace sluice::backend
