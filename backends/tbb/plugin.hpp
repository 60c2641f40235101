#pragma once

#include "backends/backend.hpp"

namespace sluice::backend {

/// The backend that is always there: one platform with one device, the host's cores.
Plugin& tbb_plugin();

}  // namespace sluice::backend
