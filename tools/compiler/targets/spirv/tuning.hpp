#pragma once

#include "tools/compiler/passes/ir.hpp"

/// Some kernels are emitted twice, so that what PoCL and huge ranges need does not slow the rest down.
namespace sluice::compiler {

/// As OffloadTarget::split_off_tuned.
std::unique_ptr<llvm::Module> split_off_tuned_spirv(llvm::Module& module);

/// As OffloadTarget::gains_by_tuning.
bool spirv_gains_by_tuning(llvm::Function& kernel);

bool is_tuned(const llvm::Function& kernel);

}  // namespace sluice::compiler
