#pragma once

#include <fstream>
#include <iterator>
#include <stdexcept>

#include "backends/device_info.hpp"
#include "support/environment.hpp"

namespace sluice::backend::test {

/// The one that SLUICE_TEST_BACKEND names.
inline Kind backend_under_test() {
  const std::string name = environment_keyword("SLUICE_TEST_BACKEND").value_or("tbb");
  for (const Kind kind : {Kind::tbb, Kind::opencl, Kind::level_zero, Kind::cuda}) {
    if (name_of(kind) == name) return kind;
  }
  throw std::invalid_argument("SLUICE_TEST_BACKEND names no backend: " + name);
}

/// The test kernels as "cl", "cu" or "spv", which the build puts beside the test programs; empty if absent.
inline std::string kernel_file(const std::string& extension) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe");
  std::ifstream file(program.parent_path() / ("backend-contract." + extension), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace sluice::backend::test
