#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Spells out, in plain instructions on scalars, the intrinsics that OpenCL has no function for, and the
/// division and conversion of integers wider than 64 bits. The result may have integers of any width.
void expand_operations(llvm::Function& function);

/// Only those conversions, for which a back end would call a library.
void expand_wide_conversions(llvm::Function& function);

}  // namespace sluice::compiler
