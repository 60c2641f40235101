#pragma once

#include "tools/compiler/passes/ir.hpp"

/// `[[intel::kernel_args_restrict]]`: no two pointers that a kernel has captured reach the same memory.
namespace sluice::compiler {

/// Of an entry point.
inline constexpr llvm::StringLiteral restriction_attribute = "sluice-restricts-arguments";

/// Tells the optimizer so, for the accesses of `function` through pointers that it loads from `closure`.
void restrict_captured_pointers(llvm::Function& function, const llvm::Value& closure);

}  // namespace sluice::compiler
