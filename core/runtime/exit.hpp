#pragma once

#include "backends/backend.hpp"

namespace sluice {

/// Has the process finish its work when it exits, before this backend's driver is torn down.
void drain_at_exit(backend::Kind kind);

}  // namespace sluice
