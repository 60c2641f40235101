#include "tools/compiler/passes/vectorizer/lanes.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/private_memory.hpp"
#include "tools/compiler/passes/vectorizer/strides.hpp"
#include "tools/compiler/passes/vectorizer/vectorize.hpp"
#include "tools/compiler/passes/vectorizer/waiting.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// Whether it is a call that takes much longer than an arithmetic instruction.
bool is_costly_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && !isa<MinMaxIntrinsic>(call) &&
         !is_contained({Intrinsic::fmuladd, Intrinsic::fabs}, call->getIntrinsicID());
}

/// Finds loops that were written for a CPU, in which each work-item streams through memory of its own. Across
/// work-items every access would be a gather, while LLVM can vectorize the loop itself.
class StreamingLoops {
 public:
  explicit StreamingLoops(Function& work_item)
      : divergence_(divergence_of_lanes(work_item)),
        strides_(work_item, divergence_, 16),
        known_functions_(work_item.getParent()->getTargetTriple()),
        library_(known_functions_),
        assumptions_(work_item),
        dominators_(work_item),
        loops_(dominators_),
        evolution_(work_item, library_, assumptions_, dominators_, loops_) {}

  const Loop* find() {
    for (const Loop* loop : loops_.getLoopsInPreorder()) {
      if (loop->getNumBlocks() == 1 && streams(*loop)) return loop;
    }
    return nullptr;
  }

 private:
  bool streams(const Loop& loop) {
    constexpr unsigned fewest_iterations = 32;
    const unsigned at_most = evolution_.getSmallConstantMaxTripCount(&loop);
    if ((at_most != 0 && at_most < fewest_iterations) ||
        !evolution_.hasLoopInvariantBackedgeTakenCount(&loop))
      return false;
    bool would_scatter = false;
    for (Instruction& instruction : *loop.getHeader()) {
      if (isa<PHINode>(instruction) && !evolution_.isSCEVable(instruction.getType())) return false;
      if (is_costly_call(instruction)) return false;
      Value* const address = getLoadStorePointerOperand(&instruction);
      if (!address || loop.isLoopInvariant(address)) continue;
      const std::int64_t bytes = bytes_accessed(instruction);
      if (step_in(loop, address) != bytes || isa<AllocaInst>(getUnderlyingObject(address))) return false;
      const std::optional<Stride> across = strides_.of(address);
      would_scatter |=
          isa<StoreInst>(instruction) && (!across || std::abs(across->step) > widest_gap * bytes);
    }
    return would_scatter;
  }

  std::optional<std::int64_t> step_in(const Loop& loop, Value* address) {
    const auto* recurrence = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(address));
    if (!recurrence || recurrence->getLoop() != &loop) return std::nullopt;
    const auto* step = dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution_));
    return step ? std::optional(step->getAPInt().getSExtValue()) : std::nullopt;
  }

  Divergence divergence_;
  Strides strides_;
  TargetLibraryInfoImpl known_functions_;
  TargetLibraryInfo library_;
  AssumptionCache assumptions_;
  DominatorTree dominators_;
  LoopInfo loops_;
  ScalarEvolution evolution_;
};

/// Finds a store into an array of wide elements, if scattering such stores would cost more than vectors save.
/// The work-item has no loop, so each instruction counts once.
const Instruction* find_costly_scatter(Function& work_item) {
  // One that fills a vector register by itself.
  constexpr std::int64_t wide_element_bytes = 16;
  // In arithmetic instructions.
  constexpr unsigned cost_of_scatter = 4;
  constexpr unsigned cost_of_call = 32;

  const Divergence divergence = divergence_of_lanes(work_item);
  const Strides strides(work_item, divergence, 16);
  const Instruction* found = nullptr;
  unsigned lost = 0;
  unsigned saved = 0;
  for (const Instruction& instruction : instructions(work_item)) {
    if (const Value* address = getLoadStorePointerOperand(&instruction)) {
      const std::optional<Stride> stride = strides.of(address);
      if (!stride || stride->step == 0) continue;
      const std::int64_t step = std::abs(stride->step);
      if (step < wide_element_bytes || step == bytes_accessed(instruction)) {
        ++saved;
      } else if (isa<StoreInst>(instruction)) {
        lost += cost_of_scatter;
        found = &instruction;
      }
    } else if (divergence.varies(&instruction) && !strides.of(&instruction)) {
      saved += is_costly_call(instruction) ? cost_of_call : 1;
    }
  }
  return lost > saved ? found : nullptr;
}

/// The innermost loops, but for those with a barrier or a shuffle.
unsigned count_computing_loops(Function& work_item) {
  const DominatorTree dominators(work_item);
  const LoopInfo loops(dominators);
  return count_if(loops.getLoopsInPreorder(), [](const Loop* loop) {
    return loop->isInnermost() &&
           none_of(loop->blocks(), [](const BasicBlock* block) { return any_of(*block, is_collective); });
  });
}

}  // namespace

std::optional<Obstacle> forbids_vectors(Function& work_item) {
  // For 32 lanes this is a quarter of the stack that TBB gives a worker.
  constexpr std::uint64_t most_private_bytes = 32 << 10;
  if (private_bytes(work_item) > most_private_bytes)
    return Obstacle{"its private memory is more than 32 KiB"};
  if (const Instruction* wait = find_wait(work_item))
    return Obstacle{"a loop may wait for another work-item", location_of(*wait)};
  return std::nullopt;
}

std::optional<Obstacle> discourages_vectors(Function& work_item) {
  if (any_of(instructions(work_item), is_collective)) return std::nullopt;
  for (const Instruction& instruction : instructions(work_item)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && runs_in_turn(*call->getCalledFunction()))
      return Obstacle{"its work-items take turns on a reduction", location_of(instruction)};
  }
  const unsigned loop_count = count_computing_loops(work_item);
  if (const Instruction* store = loop_count == 0 ? find_costly_scatter(work_item) : nullptr)
    return Obstacle{"it stores wide elements and computes little", location_of(*store)};
  // With other loops, the time may well be spent in those.
  if (loop_count != 1) return std::nullopt;
  StreamingLoops loops(work_item);
  const Loop* const loop = loops.find();
  if (!loop) return std::nullopt;
  return Obstacle{"its own loop makes better vectors", location_of(*loop->getHeader()->getTerminator())};
}

unsigned preferred_lanes(Function& work_item, const VectorUnit& unit, bool rows_are_long) {
  // A loop is mostly a chain of operations that wait for each other. A second vector fills the gaps.
  const unsigned registers = rows_are_long && count_computing_loops(work_item) != 0 ? 2 : 1;
  return registers * unit.bits() / 32;
}

}  // namespace sluice::compiler::vectorizer
