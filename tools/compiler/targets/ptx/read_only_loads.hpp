#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Marks the loads from global memory that `__restrict` keeps apart from all that the kernel writes. They
/// become `ld.global.nc`, which ptxas may move across stores and barriers.
void mark_read_only_loads(llvm::Function& kernel);

}  // namespace sluice::compiler
