#include "tools/compiler/passes/vectorizer/waiting.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// What the value is computed from in each iteration, and the value itself.
SmallSetVector<const Instruction*, 16> sources_in(const Loop& loop, const Value* value) {
  SmallSetVector<const Instruction*, 16> sources;
  const auto add = [&](const Value* operand) {
    if (!loop.isLoopInvariant(operand)) sources.insert(cast<Instruction>(operand));
  };
  add(value);
  for (unsigned i = 0; i != sources.size(); ++i) for_each(sources[i]->operand_values(), add);
  return sources;
}

/// Loads count as invariant here: it is the atomic accesses themselves that keep them in the loop.
bool moves_on(const Loop& loop, const Value* value) {
  return any_of(sources_in(loop, value),
                [](const Instruction* source) { return isa<PHINode>(source) || source->isAtomic(); });
}

/// A loop that offers a new value for the one that it last saw ends in some lane at every attempt.
bool is_retry(const Loop& loop, const Instruction& instruction) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange && moves_on(loop, exchange->getCompareOperand());
}

/// Whether it sees the same in every iteration until another work-item writes.
bool polls(const Loop& loop, const Instruction& instruction) {
  if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return false;
  if ((!instruction.isAtomic() && !instruction.isVolatile()) || moves_on(loop, instruction.getOperand(0)))
    return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const bool counts =
      update && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation());
  return !counts || PatternMatch::match(update->getValOperand(), PatternMatch::m_Zero());
}

const Instruction* find_wait_in(const Loop& loop) {
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, [&](const Instruction& each) { return is_collective(each) || is_retry(loop, each); }))
      return nullptr;
  }
  // Any branch, since one may set a flag that ends the loop.
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction* source : sources_in(loop, block->getTerminator())) {
      if (polls(loop, *source)) return source;
    }
  }
  return nullptr;
}

}  // namespace

const Instruction* find_wait(Function& work_item) {
  const DominatorTree dominators(work_item);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (const Instruction* wait = find_wait_in(*loop)) return wait;
  }
  return nullptr;
}

bool watches_shared_memory(const Function& function, const Value* local_memory) {
  return any_of(instructions(function), [&](const Instruction& each) {
    return isa<FenceInst>(each) || ((each.isAtomic() || each.isVolatile()) && !each.use_empty() &&
                                    getUnderlyingObject(each.getOperand(0)) != local_memory);
  });
}

}  // namespace sluice::compiler::vectorizer
