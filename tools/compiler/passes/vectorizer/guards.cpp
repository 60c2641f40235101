#include "tools/compiler/passes/vectorizer/guards.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/vectorize.hpp"
#include "tools/compiler/passes/vectorizer/widening.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

struct Guard {
  BranchInst* branch;
  /// The successor to which most work-items go.
  unsigned side;
};

class GuardFinder {
 public:
  GuardFinder(Function& work_item, unsigned lanes)
      : divergence_(divergence_of_lanes(work_item)),
        strides_(work_item, divergence_, lanes),
        dominators_(work_item) {}

  /// Empty unless lanes could disagree on one.
  std::vector<Guard> find() const {
    std::vector<Guard> guards;
    bool diverges = false;
    for (BasicBlock* block = dominators_.getRoot(); block->getSinglePredecessor() || block->isEntryBlock();) {
      auto* const branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch || !all_of(*block, can_run_twice)) break;
      unsigned side = 0;
      if (branch->isConditional()) {
        const std::array weights{weight_of(*branch->getSuccessor(0)), weight_of(*branch->getSuccessor(1))};
        side = weights[1] > weights[0] ? 1 : 0;
        const bool varies = divergence_.varies(branch->getCondition());
        // A uniform choice between two pieces of work is no guard: a whole launch may take the lighter.
        if (weights[side] == 0 || (!varies && weights[1 - side] > 1)) break;
        if (!can_hold_in_all_lanes(branch->getCondition(), side == 0)) break;
        guards.push_back({branch, side});
        diverges |= varies;
      }
      block = branch->getSuccessor(side);
    }
    return diverges ? guards : std::vector<Guard>();
  }

 private:
  static bool can_run_twice(const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return !instruction.mayHaveSideEffects() ||
           (store && isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())));
  }

  /// How many instructions run only for those that go to the block.
  std::size_t weight_of(BasicBlock& block) const {
    if (!block.getSinglePredecessor()) return 0;
    std::size_t weight = 0;
    for (const DomTreeNode* node : depth_first(dominators_.getNode(&block)))
      weight += node->getBlock()->size();
    return weight;
  }

  /// Whether the condition can have this value in a whole vector, and the first lane's values would tell.
  bool can_hold_in_all_lanes(Value* condition, bool expected) const {
    using namespace PatternMatch;
    if (!divergence_.varies(condition)) return true;
    Value* first = nullptr;
    Value* second = nullptr;
    if (match(condition, m_Not(m_Value(first)))) return can_hold_in_all_lanes(first, !expected);
    if (match(condition, m_LogicalOp(m_Value(first), m_Value(second))))
      return can_hold_in_all_lanes(first, expected) && can_hold_in_all_lanes(second, expected);
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    if (!comparison || !comparison->getOperand(0)->getType()->isIntegerTy()) return false;
    const std::optional<Stride> left = strides_.of(comparison->getOperand(0));
    const std::optional<Stride> right = strides_.of(comparison->getOperand(1));
    const bool must_be_equal = comparison->isEquality() && comparison->isTrueWhenEqual() == expected;
    return left && right && (!must_be_equal || left->step == right->step);
  }

  Divergence divergence_;
  Strides strides_;
  DominatorTree dominators_;
};

Value* compares_in_all_lanes(Widening& widening, ICmpInst& comparison, CmpInst::Predicate predicate) {
  VectorBuilder& builder = widening.builder;
  const std::array operands{comparison.getOperand(0), comparison.getOperand(1)};
  // A pass since the search may have hidden a stride.
  if (!all_of(operands,
              [&](Value* each) { return each->getType()->isIntegerTy() && widening.strides.of(each); }))
    return builder.getFalse();

  Value* holds = builder.getTrue();
  std::array<Value*, 2> first{};
  std::array<Value*, 2> last{};
  std::array<std::int64_t, 2> span{};
  for (const unsigned i : {0, 1}) {
    const Base base = widening.base(operands[i]);
    span[i] = widening.strides.of(operands[i])->step * (builder.lanes() - 1);
    first[i] = builder.CreateFreeze(base.value);
    last[i] = builder.CreateAdd(first[i], ConstantInt::getSigned(first[i]->getType(), span[i]));
    holds = builder.both(holds, base.guard);
  }
  if (span[0] == span[1] && ICmpInst::isEquality(predicate))
    return builder.both(holds, builder.CreateICmp(predicate, first[0], first[1]));
  if (predicate == CmpInst::ICMP_EQ) return builder.getFalse();
  if (predicate == CmpInst::ICMP_NE) {
    // The one that gains on the other does not catch up with it.
    const unsigned gaining = span[0] > span[1] ? 0 : 1;
    Value* const lead = builder.CreateSub(first[1 - gaining], first[gaining]);
    return builder.both(
        holds, builder.CreateICmpUGT(lead, ConstantInt::get(lead->getType(), std::abs(span[0] - span[1]))));
  }
  // Between lanes that do not wrap around, the order is that at both ends.
  for (const unsigned i : {0, 1}) {
    const auto rising = ICmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
    if (span[i] != 0)
      holds =
          builder.both(holds, builder.CreateICmp(span[i] > 0 ? rising : ICmpInst::getSwappedPredicate(rising),
                                                 first[i], last[i]));
  }
  return builder.both(holds, builder.CreateAnd(builder.CreateICmp(predicate, first[0], first[1]),
                                               builder.CreateICmp(predicate, last[0], last[1])));
}

}  // namespace

Value* holds_in_all_lanes(Widening& widening, Value* condition, bool expected) {
  using namespace PatternMatch;
  VectorBuilder& builder = widening.builder;
  if (!widening.divergence.varies(condition)) {
    Value* const uniform = builder.CreateFreeze(widening.scalar(condition));
    return expected ? uniform : builder.CreateNot(uniform);
  }
  Value* first = nullptr;
  Value* second = nullptr;
  if (match(condition, m_Not(m_Value(first)))) return holds_in_all_lanes(widening, first, !expected);
  if (match(condition, m_LogicalOp(m_Value(first), m_Value(second)))) {
    const bool needs_both = match(condition, m_LogicalAnd()) == expected;
    first = holds_in_all_lanes(widening, first, expected);
    second = holds_in_all_lanes(widening, second, expected);
    return needs_both ? builder.CreateLogicalAnd(first, second) : builder.CreateLogicalOr(first, second);
  }
  auto* const comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison) return builder.getFalse();
  return builder.CreateFreeze(compares_in_all_lanes(
      widening, *comparison, expected ? comparison->getPredicate() : comparison->getInversePredicate()));
}

Function* copy_behind_guards(Function& work_item, unsigned lanes) {
  const std::vector<Guard> guards = GuardFinder(work_item, lanes).find();
  if (guards.empty()) return nullptr;
  ValueToValueMapTy copies;
  Function* const copy = CloneFunction(&work_item, copies);
  IRBuilder<> builder(BasicBlock::Create(copy->getContext(), "turn_away", copy));
  BasicBlock* const turn_away = builder.GetInsertBlock();
  builder.CreateStore(builder.getInt8(1), WorkItem::parameters_of(*copy).turned_away);
  builder.CreateRet(builder.getInt32(0));

  for (const Guard& guard : guards) {
    auto& branch = *cast<BranchInst>(copies[guard.branch]);
    builder.SetInsertPoint(&branch);
    Value* const passes = guard.side == 0 ? branch.getCondition() : builder.CreateNot(branch.getCondition());
    builder.CreateCondBr(create_all_lanes(builder, passes), branch.getSuccessor(guard.side), turn_away);
    branch.getSuccessor(1 - guard.side)->removePredecessor(branch.getParent());
    branch.eraseFromParent();
  }
  removeUnreachableBlocks(*copy);
  return copy;
}

}  // namespace sluice::compiler::vectorizer
