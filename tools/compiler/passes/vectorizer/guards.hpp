#pragma once

#include <llvm/IR/Function.h>

namespace sluice::compiler::vectorizer {

/// A guard is a test of the ids at the start of a kernel, such as `if (i < n)`, that nearly all work-items
/// pass. Behind it, every access would need a mask.
///
/// Returns a copy of the work-item function for vectors whose lanes all pass its guards, or null if it has
/// none. For any other vector the copy does nothing but set the byte at `turned_away`. The function must have
/// no barrier.
llvm::Function* copy_behind_guards(llvm::Function& work_item, unsigned lanes);

}  // namespace sluice::compiler::vectorizer
