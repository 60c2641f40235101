#pragma once

#include <llvm/IR/Function.h>

namespace sluice::compiler::vectorizer {

/// An access with which a loop may wait for another work-item, as a spin lock does; null if there is none.
/// That work-item must not be in the same vector, where it would wait in turn for the loop to end.
const llvm::Instruction* find_wait(llvm::Function& work_item);

/// Whether the function has a fence, or uses what an atomic or volatile access reads outside `local_memory`.
bool watches_shared_memory(const llvm::Function& function, const llvm::Value* local_memory);

}  // namespace sluice::compiler::vectorizer
