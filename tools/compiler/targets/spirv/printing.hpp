#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Turns calls of C's printf into calls of OpenCL's, whose format and strings are in constant memory and
/// which knows fewer length modifiers. Throws unless the strings are literals.
void lower_printf(llvm::Function& kernel);

}  // namespace sluice::compiler
