#include "tools/compiler/passes/vectorizer/divergence.hpp"

#include <llvm/IR/InstIterator.h>

#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

Function& canonicalize(Function& function) {
  run_passes(function, "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify,lcssa");
  return function;
}

Divergence::Divergence(Function& function, Source is_source)
    : dominators_(canonicalize(function)),
      loops_(dominators_),
      linearization_(function, dominators_, loops_) {
  for (const Argument& argument : function.args()) {
    if (is_source(argument)) mark(argument);
  }
  for (const Instruction& instruction : instructions(function)) {
    if (is_source(instruction)) mark(instruction);
  }
  // Divergent branches make joins, whose phis vary, and may make more branches diverge.
  std::size_t known = 0;
  do {
    known = divergent_.size();
    linearization_.update(divergent_);
    for (const Linearization::Step& step : linearization_.steps()) {
      if (!step.is_join || !step.block) continue;
      for (const PHINode& phi : step.block->phis()) mark(phi);
    }
  } while (known != divergent_.size());
}

void Divergence::mark(const Value& value) {
  if (!varying_.insert(&value).second) return;
  for (SmallVector<const Value*> pending{&value}; !pending.empty();) {
    for (const User* user : pending.pop_back_val()->users()) {
      const auto& instruction = *cast<Instruction>(user);
      if (isa<BranchInst>(instruction)) divergent_.insert(instruction.getParent());
      if (takes_variation(instruction) && varying_.insert(user).second) pending.push_back(user);
    }
  }
}

/// A shuffle gives all lanes the same if they ask the same lane, or if all have the same to give.
bool Divergence::takes_variation(const Instruction& user) const {
  if (builtin_of(user) == Builtin::all_lanes) return false;
  if (builtin_of(user) != Builtin::shuffle) return true;
  return varies(user.getOperand(0)) && varies(user.getOperand(1));
}

}  // namespace sluice::compiler::vectorizer
