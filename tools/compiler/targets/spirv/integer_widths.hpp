#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// SPIR-V has integers of 8, 16, 32 and 64 bits, while bit-fields and the optimizer make others. Computes
/// those in the next larger type, with the excess bits zero. Throws where there is none.
void widen_odd_integers(llvm::Function& function);

}  // namespace sluice::compiler
