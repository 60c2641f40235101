#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Keeps the optimizer from threading jumps past a block where the paths with and without a barrier meet.
/// PoCL takes a branch that leaves a barrier's region by two ways to be the same for the whole work-group.
/// The marks are calls of `llvm.sideeffect`, which leave nothing in the SPIR-V.
void keep_barrier_joins(llvm::Module& module);

}  // namespace sluice::compiler
