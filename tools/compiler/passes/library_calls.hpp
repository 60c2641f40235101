#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Turns math intrinsics that have no instruction into calls of the device library, whose functions have the
/// given calling convention.
void lower_to_library_calls(llvm::Module& module, llvm::CallingConv::ID convention);

}  // namespace sluice::compiler
