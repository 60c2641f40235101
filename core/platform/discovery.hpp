#pragma once

#include <string>
#include <vector>

#include "core/device/device_impl.hpp"

/// Which devices the program sees. Everything here throws errc::invalid if ONEAPI_DEVICE_SELECTOR is
/// malformed.
namespace sycl::detail {

/// Loads that backend alone, and not even that one if ONEAPI_DEVICE_SELECTOR excludes it.
const std::vector<device_impl*>& visible_devices(sluice::backend::Kind kind);
std::vector<device_impl*> visible_devices();

/// Empty if the backend has visible devices.
std::string why_no_devices(sluice::backend::Kind kind);

/// For info::device_type::automatic, the one that the default selector likes best.
std::vector<device_impl*> of_type(std::vector<device_impl*> devices, info::device_type type);

}  // namespace sycl::detail
