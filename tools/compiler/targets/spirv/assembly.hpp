#pragma once

#include <string>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// The SPIR-V assembly of a module of kernels. Only a small subset of LLVM's IR is taken, in which each
/// instruction has a plain counterpart; lower_for_spirv brings a module into it. Throws for anything else.
///
/// - Values are truth values, integers of 8, 16, 32 or 64 bits, `half`, `float`, `double` and pointers.
/// - Calls are of `memcpy`, of the intrinsics that OpenCL has a function for, and of SPIR-V's builtins:
///   `__spirv_BuiltIn<variable>`, `__spirv_ocl_<function>` and `__spirv_<instruction>`.
/// - Only the initializers of variables have constant expressions.
///
/// SPIR-V's pointers have types and LLVM's do not, so all point to bytes, and are cast for each access.
std::string spirv_assembly(llvm::Module& module);

}  // namespace sluice::compiler
