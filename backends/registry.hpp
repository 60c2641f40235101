#pragma once

#include <string>

#include "backends/backend.hpp"

namespace sluice::backend {

struct Availability {
  /// Null if the backend is absent.
  Plugin* plugin = nullptr;
  std::string why_absent;
};

/// Loads the backend's plugin, and with it the driver, on the first call for that backend.
const Availability& load(Kind kind);

}  // namespace sluice::backend
