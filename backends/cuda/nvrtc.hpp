#pragma once

#include <string>

#include "backends/operations.hpp"

namespace sluice::backend::cuda {

/// Loads NVRTC at the first call.
bool has_nvrtc();

struct Compiled {
  std::string ptx;
  /// Empty if NVRTC is older than the device.
  std::string cubin;
  std::string log;
};

/// Compiles CUDA C++ for a device such as sm_90. Throws Fault::build with the compiler's log.
Compiled compile_cuda(const ProgramSource& source, int architecture);

}  // namespace sluice::backend::cuda
