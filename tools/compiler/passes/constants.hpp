#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Rebuilds each initialized variable in global memory from 64-bit words and pointers, with its padding zero,
/// in arrays and structures of at most `largest_composite` members.
///
/// Neither PTX nor SPIR-V lets a variable point to itself or to a later one. So the variables are put in
/// order, and a pointer that would close a cycle is stored by each kernel that can reach it, when it starts.
/// Throws for a pointer that is not aligned.
void flatten_constants(llvm::Module& module);

/// Well within SPIR-V's limits.
inline constexpr std::size_t largest_composite = 8192;

}  // namespace sluice::compiler
