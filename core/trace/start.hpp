#pragma once

namespace sluice::trace {

/// Installs the observers that the environment asks for, if any: graph dumps and subscribers. The runtime
/// calls it once, before it touches a platform or makes a memory object.
void start();

}  // namespace sluice::trace
