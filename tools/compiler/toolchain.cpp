#include "toolchain.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>
#include <vector>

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

std::optional<fs::path> find_libdevice(const std::optional<std::string>& named) {
  std::vector<fs::path> toolkits;
  if (named) {
    toolkits.emplace_back(*named);
  } else {
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"}) {
      if (const auto value = environment(variable)) toolkits.emplace_back(*value);
    }
    if (const auto nvcc = find_program("nvcc"))
      toolkits.push_back(fs::canonical(*nvcc).parent_path().parent_path());
    toolkits.insert(toolkits.end(), {"/usr/local/cuda", "/usr/lib/cuda"});
  }
  for (const fs::path& toolkit : toolkits) {
    if (fs::path file = toolkit / "nvvm/libdevice/libdevice.10.bc"; fs::exists(file)) return file;
  }
  return std::nullopt;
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

const char* triple_of(Target target) {
  return target == Target::ptx ? "nvptx64-nvidia-cuda" : "spirv64-unknown-unknown";
}

const char* name_of(Target target) { return target == Target::ptx ? "PTX" : "SPIR-V"; }

Toolchain::Toolchain(const CommandLine& command)
    : clang(find_clang()),
      cuda_architecture(command.cuda_architecture),
      libdevice(find_libdevice(command.cuda_path)) {
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  libraries = prefix / "lib";
  include_options = find_headers(prefix);

  if (command.targets) {
    targets = *command.targets;
  } else if (const auto named = environment("SLUICE_TARGETS")) {
    targets = parse_targets(*named, cuda_architecture);
  } else {
    targets = libdevice ? std::set{Target::ptx, Target::spirv} : std::set{Target::spirv};
  }
  if (targets.contains(Target::ptx) && !libdevice) {
    throw Failure(
        "the target nvptx64-nvidia-cuda needs nvvm/libdevice/libdevice.10.bc of a CUDA toolkit; name the "
        "toolkit "
        "with --cuda-path= or CUDA_PATH");
  }
  // Builds for other implementations often name an older GPU as their baseline.
  if (std::strtol(cuda_architecture.c_str() + 3, nullptr, 10) < 70) cuda_architecture = "sm_70";
}

Arguments Toolchain::device_compiler(Target target) const {
  Arguments command{clang, "-fsycl", "-fsycl-device-only",
                    fmt::format("--offload-targets={}", triple_of(target)), "-nogpulib", "-O2", "-Xclang",
                    "-disable-llvm-passes", "-w", "-Qunused-arguments", "-fcomplex-arithmetic=improved",
                    // The first makes libraries take this for CUDA C++; the second is anybody's name.
                    "-U__CUDA_ARCH__", "-USPIRV"};
  if (target == Target::ptx) command.emplace_back("-ffp-contract=fast");
  return command;
}

fs::path Toolchain::device_library_source() const { return libraries / "sluice/device-library.inc"; }

}  // namespace sluice::compiler
