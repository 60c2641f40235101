#include "tools/compiler/driver/toolchain.hpp"

#include <fmt/core.h>

#include <sstream>

namespace sluice::compiler {
namespace {

namespace fs = std::filesystem;

fs::path find_clang() {
  if (const auto named = environment("SLUICE_CLANG")) {
    if (const auto found = find_program(*named)) return *found;
    throw Failure(fmt::format("SLUICE_CLANG names '{}', which is not a program", *named));
  }
  for (const char* name : {"clang++-22", "/usr/lib/llvm-22/bin/clang++", "clang++"}) {
    const auto found = find_program(name);
    if (found && fs::exists(fs::canonical(*found).parent_path() / "../lib/clang/22")) return *found;
  }
  throw Failure(
      "clang 22 was not found: install it (Debian and Ubuntu: clang-22), or name it in SLUICE_CLANG. Without "
      "it, "
      "g++ builds SYCL programs for the TBB device");
}

/// A build tree has no include folder, and lists those of the sources.
Arguments find_headers(const fs::path& prefix) {
  const fs::path list = prefix / "lib/sluice/include-folders";
  std::istringstream folders(fs::exists(list) ? read_file(list) : (prefix / "include").string());
  Arguments options;
  for (std::string folder; std::getline(folders, folder);) {
    // Naming a standard folder would change the order in which the C++ library finds C's headers.
    if (folder != "/usr/include") options.insert(options.end(), {"-isystem", folder});
  }
  return options;
}

}  // namespace

Toolchain::Toolchain() : clang(find_clang()) {
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  libraries = prefix / "lib";
  include_options = find_headers(prefix);
}

}  // namespace sluice::compiler
