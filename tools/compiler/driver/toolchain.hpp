#pragma once

#include <filesystem>

#include "tools/compiler/support/system.hpp"

namespace sluice::compiler {

/// The programs and files that a compilation uses.
struct Toolchain {
  /// Throws if clang is missing.
  Toolchain();

  /// Loads the plugin that identifies kernels, which every pass over a SYCL source needs.
  std::string plugin_option() const { return "-fplugin=" + own_file("clang-plugin.so"); }
  /// Loads the passes that make a file report its accesses to the checker.
  std::string checker_option() const { return "-fpass-plugin=" + own_file("checker-passes.so"); }
  std::string own_file(std::string_view name) const { return libraries / "sluice" / name; }

  std::filesystem::path clang;
  /// The folder that holds the runtime library.
  std::filesystem::path libraries;
  Arguments include_options;
};

}  // namespace sluice::compiler
