#pragma once

#include "tools/compiler/passes/ir.hpp"

/// Some kernels are emitted twice, so that what PoCL needs does not slow other drivers down. The tuned form
/// uses sub-groups for work-group algorithms, and leaves private arrays free to become registers.
namespace sluice::compiler {

/// Whether PoCL needs help with the kernel's private arrays.
bool has_arrays_and_barriers(llvm::Function& kernel);

/// As OffloadTarget::split_off_tuned.
std::unique_ptr<llvm::Module> split_off_tuned_spirv(llvm::Module& module);

}  // namespace sluice::compiler
