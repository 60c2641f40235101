#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Turns `memmove` and `memset` into loads and stores. SPIR-V only has a copy between places that do not
/// overlap.
void expand_block_moves(llvm::Function& function);

}  // namespace sluice::compiler
