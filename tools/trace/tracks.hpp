#pragma once

#include "trace.hpp"

namespace sluice::tool {

/// The rows of a process's timeline. Nothing on one row overlaps, as Chrome's format requires.
struct Tracks {
  std::vector<std::string> names;
  /// Positions in `names`, for each command, wait and build.
  std::vector<std::uint32_t> of_command, of_wait, of_build;
};

Tracks lay_out(const Process& process);

}  // namespace sluice::tool
