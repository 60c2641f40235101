#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Holds every structure, array and vector value in its scalars. LLVM's scalarizer must have split the
/// arithmetic on vectors, and no intrinsic may give a structure.
void split_composites(llvm::Function& function);

}  // namespace sluice::compiler
