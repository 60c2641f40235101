#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// SPIR-V has integers of 8, 16, 32 and 64 bits, and truth values that are not numbers, while bit-fields,
/// `__int128` and the optimizer make any width. Afterwards there are no others, and an `i1` is only compared
/// for, combined logically, selected and branched on. expand_operations must have run.
void legalize_integers(llvm::Function& function);

}  // namespace sluice::compiler
