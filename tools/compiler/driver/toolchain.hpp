#pragma once

#include <filesystem>

#include "tools/compiler/support/system.hpp"

namespace sluice::compiler {

/// The programs and files that a compilation uses.
struct Toolchain {
  /// Throws if clang is missing.
  Toolchain();

  std::filesystem::path clang;
  /// The folder that holds the runtime library.
  std::filesystem::path libraries;
  Arguments include_options;
};

}  // namespace sluice::compiler
