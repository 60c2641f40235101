#include "tools/compiler/targets/ptx/read_only_loads.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace sluice::compiler {
namespace {

/// Whether the pointer derives from one in the kernel's arguments.
bool is_in_global_memory(const llvm::Value* pointer) {
  const auto* origin = llvm::dyn_cast<llvm::LoadInst>(llvm::getUnderlyingObject(pointer, 0));
  return origin != nullptr &&
         llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(origin->getPointerOperand(), 0));
}

bool may_write_global_memory(const llvm::Instruction& instruction) {
  if (!instruction.mayWriteToMemory()) return false;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const auto is_pointer = [](const llvm::Value* argument) { return argument->getType()->isPointerTy(); };
    return !call->isAssumeLikeIntrinsic() && llvm::any_of(call->args(), is_pointer);
  }
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  if (store == nullptr) return true;
  return !llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(
      llvm::getUnderlyingObject(store->getPointerOperand(), 0));
}

/// A promise that is made anew in each round of a loop says nothing about the other rounds.
bool is_repeated_promise(llvm::Instruction* instruction) {
  if (!llvm::isa<llvm::NoAliasScopeDeclInst>(instruction)) return false;
  llvm::SmallVector<llvm::BasicBlock*> next(llvm::successors(instruction->getParent()));
  return !next.empty() && llvm::isPotentiallyReachableFromMany(next, instruction->getParent(), nullptr);
}

}  // namespace

void mark_read_only_loads(llvm::Function& kernel) {
  const std::vector<llvm::Instruction*> instructions = instructions_of(kernel);
  if (llvm::any_of(instructions, is_repeated_promise)) return;
  std::vector<const llvm::MDNode*> excluded_by_writers;
  for (const llvm::Instruction* instruction : instructions) {
    if (may_write_global_memory(*instruction))
      excluded_by_writers.push_back(instruction->getMetadata(llvm::LLVMContext::MD_noalias));
  }
  const auto is_never_written = [&](const llvm::Metadata* scope) {
    return llvm::all_of(excluded_by_writers, [&](const llvm::MDNode* excluded) {
      return excluded != nullptr && llvm::is_contained(excluded->operands(), scope);
    });
  };
  for (llvm::Instruction* instruction : instructions) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    if (load == nullptr || !load->isSimple() || !is_in_global_memory(load->getPointerOperand())) continue;
    const llvm::MDNode* scopes = load->getMetadata(llvm::LLVMContext::MD_alias_scope);
    if (scopes != nullptr && llvm::all_of(scopes->operands(), is_never_written))
      instruction->setMetadata(llvm::LLVMContext::MD_invariant_load,
                               llvm::MDNode::get(kernel.getContext(), {}));
  }
}

}  // namespace sluice::compiler
