#pragma once

#include <llvm/IR/Function.h>

namespace sluice::compiler::vectorizer {

/// An access with which a loop may wait for another work-item, as a spin lock does; null if there is none.
/// That work-item must not be in the same vector, where it would wait in turn for the loop to end.
const llvm::Instruction* find_wait(llvm::Function& work_item);

}  // namespace sluice::compiler::vectorizer
