#pragma once

#include <string>

namespace sluice::compiler {

/// The SPIR-V 1.2 module that the assembly stands for. Throws unless Khronos's validator passes it.
std::string assemble_and_validate(const std::string& assembly);

}  // namespace sluice::compiler
