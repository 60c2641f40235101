#include "tools/compiler/passes/bounded_recursion.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sluice::compiler {
namespace {

constexpr int most_draws = 4;

/// Null if there is none.
llvm::CallInst* call_of(const llvm::Function& callee, llvm::Function& caller) {
  for (llvm::Instruction* instruction : instructions_of(caller)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
    if (call != nullptr && call->getCalledOperand() == &callee) return call;
  }
  return nullptr;
}

}  // namespace

void unroll_bounded_recursion(llvm::Module& module) {
  Functions recursive;
  for (llvm::Function& function : module) {
    if (function.getName().starts_with("_ZNSt24uniform_int_distribution") && call_of(function, function))
      recursive.push_back(&function);
  }
  for (llvm::Function* first : recursive) {
    llvm::Function* last = first;
    for (int draws = 1; draws < most_draws; ++draws) {
      llvm::ValueToValueMapTy values;
      llvm::Function* next = llvm::CloneFunction(last, values);
      next->setComdat(nullptr);
      next->setLinkage(llvm::GlobalValue::InternalLinkage);
      while (llvm::CallInst* call = call_of(*first, *last)) call->setCalledFunction(next);
      last = next;
    }
    while (llvm::CallInst* call = call_of(*first, *last)) {
      llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::trap, {});
      llvm::changeToUnreachable(call);
    }
  }
}

}  // namespace sluice::compiler
