#pragma once

#include "backends/backend.hpp"

namespace sluice {

/// Has the process finish its work when it exits, before this backend's driver is torn down.
void drain_at_exit(backend::Kind kind);

/// Held by a launch until the driver has built its kernel. The main thread's `exit` waits for those before it
/// runs any handler: a driver's compiler makes static objects as it goes, which would be destroyed under it.
class AwaitedBuild {
 public:
  AwaitedBuild();
  AwaitedBuild(const AwaitedBuild&) = delete;
  AwaitedBuild& operator=(const AwaitedBuild&) = delete;
  ~AwaitedBuild();
};

}  // namespace sluice
