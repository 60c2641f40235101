#pragma once

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/pipeline.hpp"

namespace sluice::compiler {

/// Brings a module of kernels whose calls are all inlined into the subset that spirv_assembly takes. Throws
/// for an instruction that has no equivalent there.
void lower_for_spirv(llvm::Module& module, llvm::TargetMachine* machine = nullptr);

}  // namespace sluice::compiler
