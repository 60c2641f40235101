#pragma once

#include <memory>

#include "tools/compiler/targets/target.hpp"

namespace sluice::compiler {

/// SPIR-V for Level Zero and OpenCL.
std::unique_ptr<Target> make_spirv_target(const Compilation& compilation);

}  // namespace sluice::compiler
