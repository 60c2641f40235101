#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "command_line.hpp"
#include "system.hpp"

namespace sluice::compiler {

/// The programs and files that a compilation uses.
struct Toolchain {
  /// Throws if clang is missing, or what a target that the command names needs.
  explicit Toolchain(const CommandLine& command);

  /// The start of a command that compiles for a device and runs no pass.
  Arguments device_compiler(Target target) const;
  std::filesystem::path device_library_source() const;

  std::filesystem::path clang;
  /// The folder that holds the runtime library.
  std::filesystem::path libraries;
  Arguments include_options;
  std::set<Target> targets;
  std::string cuda_architecture;
  /// CUDA's math library.
  std::optional<std::filesystem::path> libdevice;
};

const char* triple_of(Target target);
const char* name_of(Target target);

}  // namespace sluice::compiler
