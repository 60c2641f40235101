#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "tools/compiler/passes/vectorizer/linearization.hpp"

namespace sluice::compiler::vectorizer {

/// Which values of a function may differ between work-items that run it together. All others are uniform.
class Divergence {
 public:
  /// Says of an argument or an instruction that it varies by itself, whatever its operands do.
  using Source = llvm::function_ref<bool(const llvm::Value&)>;

  /// Brings the function into the form that `canonicalize` describes, so it may change.
  Divergence(llvm::Function& function, Source is_source);

  bool varies(const llvm::Value* value) const { return varying_.contains(value); }
  bool diverges(const llvm::BasicBlock& block) const { return divergent_.contains(&block); }
  const Linearization& linearization() const { return linearization_; }
  const llvm::LoopInfo& loops() const { return loops_; }

 private:
  void mark(const llvm::Value& value);
  bool takes_variation(const llvm::Instruction& user) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  Linearization linearization_;
  llvm::DenseSet<const llvm::Value*> varying_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> divergent_;
};

/// Leaves only two-way branches and reducible loops, in LLVM's simplified and LCSSA forms.
llvm::Function& canonicalize(llvm::Function& function);

}  // namespace sluice::compiler::vectorizer
