#pragma once

#include "tools/compiler/passes/ir.hpp"

/// What `nvcc -use_fast_math` does to single precision.
namespace sluice::compiler {

/// Has calls of libdevice take its approximate functions. Before it is linked.
void call_approximate_functions(llvm::Module& module);

/// Has every function flush subnormal numbers to zero.
void flush_subnormals(llvm::Module& module);

}  // namespace sluice::compiler
