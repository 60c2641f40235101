#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Rewrites what LLVM's SPIR-V back end cannot translate, or translates wrongly, in a module of kernels whose
/// calls are all inlined. Throws for an integer that SPIR-V cannot hold.
void lower_for_spirv(llvm::Module& module);

}  // namespace sluice::compiler
