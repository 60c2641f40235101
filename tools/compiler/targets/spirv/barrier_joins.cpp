#include "tools/compiler/targets/spirv/barrier_joins.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "tools/compiler/passes/kernel_analysis.hpp"

namespace sluice::compiler {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

/// Those that reach a barrier or a shuffle, directly or through calls.
std::map<llvm::Function*, Blocks> blocks_with_barriers(llvm::Module& module) {
  llvm::SetVector<llvm::Function*> waiting;
  for (llvm::Function& function : module) {
    if (is_spirv_collective(function.getName())) waiting.insert(&function);
  }
  std::map<llvm::Function*, Blocks> blocks;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    for (llvm::User* user : waiting[i]->users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr) continue;
      blocks[call->getFunction()].insert(call->getParent());
      waiting.insert(call->getFunction());
    }
  }
  return blocks;
}

}  // namespace

void keep_barrier_joins(llvm::Module& module) {
  for (const auto& [function, barriers] : blocks_with_barriers(module)) {
    const llvm::DominatorTree dominators(*function);
    const llvm::PostDominatorTree post_dominators(*function);
    Blocks joins;
    for (llvm::BasicBlock* barrier : barriers) {
      for (const llvm::DomTreeNode* fork = dominators[barrier]; fork != nullptr; fork = fork->getIDom()) {
        llvm::BasicBlock* join = post_dominators[fork->getBlock()]->getIDom()->getBlock();
        if (join != nullptr && !dominators.dominates(join, barrier)) joins.insert(join);
      }
    }
    for (llvm::BasicBlock* join : joins) {
      llvm::IRBuilder<> at(join, join->getFirstInsertionPt());
      at.CreateIntrinsic(llvm::Intrinsic::sideeffect, {})->setConvergent();
    }
  }
}

}  // namespace sluice::compiler
