#pragma once

#include <string>
#include <vector>

namespace sluice::tool {

struct Ending {
  /// As a shell gives it: 128 plus the number of a signal, 127 or 126 for a program that did not start.
  int status = 0;
  bool started = true;
  /// Completes "the run ..."; empty for a success.
  std::string words;
};

/// Runs a command to its end, passing on the signals that would end this process. Afterwards those stay
/// blocked, so that the trace is written whole.
Ending run_child(const std::vector<std::string>& command);

/// What a tool prints on standard output; nothing if it cannot be run.
std::string output_of(const std::vector<std::string>& command);

}  // namespace sluice::tool
