#pragma once

#include "trace.hpp"

namespace sluice::tool {

/// The chain of dependent commands that takes longest: no number of devices would make the run shorter.
/// Besides its edges, a command depends on what its thread had waited for before submitting it.
struct CriticalPath {
  std::vector<Index> commands;
  Time length = 0;
};

CriticalPath critical_path(const Process& process);

}  // namespace sluice::tool
