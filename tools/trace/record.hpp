#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace sluice::tool {

struct Recording {
  std::vector<std::string> command;
  /// None if only calls are to be printed.
  std::vector<std::filesystem::path> outputs;
  bool print_calls = false;
  std::uint64_t limit_bytes = 0;
  std::size_t top = 0;
};

/// Runs the command with the recorder loaded, writes the outputs, and returns the status to exit with.
int record(const Recording& recording);

}  // namespace sluice::tool
