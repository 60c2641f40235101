#pragma once

#include <llvm/IR/Function.h>

namespace sluice::compiler {

/// The back end moves a comparison or a choice of pointers into shared or local memory's own address space,
/// null included. There null becomes the first byte's address, and does not convert back. This hides such
/// nulls from it, so it must come after the last optimization.
void hide_null_pointers(llvm::Function& function);

}  // namespace sluice::compiler
