#include "tools/compiler/passes/vectorizer/regions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/divergence.hpp"
#include "tools/compiler/passes/vectorizer/vector_builder.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// What may differ between the vectors of a work-group. Between two barriers, a plain load from one address
/// gives all of them the same, or the kernel has a race.
Divergence divergence_of_vectors(Function& work_item) {
  const WorkItem parameters = WorkItem::parameters_of(work_item);
  return {work_item, [&](const Value& value) {
            if (const auto* instruction = dyn_cast<Instruction>(&value))
              return isa<AllocaInst>(instruction) || instruction->isAtomic() ||
                     instruction->mayWriteToMemory();
            return is_contained(parameters.local_id, &value) || is_contained(parameters.global_id, &value) ||
                   &value == parameters.active_lanes;
          }};
}

class Splitter {
 public:
  explicit Splitter(Function& work_item)
      : work_item_(work_item),
        parameters_(WorkItem::parameters_of(work_item)),
        divergence_(divergence_of_vectors(work_item)) {}

  Regions split() {
    const std::vector<CallInst*> barriers = calls_of(Builtin::barrier, work_item_);
    regions_.count += barriers.size();
    regions_.are_in_step = all_of(barriers, [&](const CallInst* barrier) {
      return divergence_.linearization().has_all_lanes(*barrier->getParent());
    });
    // Each region starts with a block that holds nothing yet.
    for (CallInst* barrier : barriers) {
      barrier->getParent()->splitBasicBlock(barrier->getNextNode());
      starts_.insert(barrier->getParent()->splitBasicBlock(barrier->getNextNode()));
    }

    std::vector<Survivor> survivors;
    for (Instruction& instruction : instructions(work_item_)) {
      Survivor survivor{&instruction,
                        isa<AllocaInst>(instruction) ? Blocks() : starts_that_need(instruction)};
      if (!survivor.starts.empty()) survivors.push_back(std::move(survivor));
    }
    for (Survivor& survivor : survivors) keep(survivor);
    add_dispatch(barriers);
    for (const Survivor& survivor : survivors) rewrite_uses(survivor);
    return regions_;
  }

 private:
  using Blocks = SmallVector<BasicBlock*, 2>;

  /// A value that is used after a barrier.
  struct Survivor {
    Instruction* value;
    Blocks starts;
    /// For each of the starts.
    SmallVector<Value*, 2> restored = {};
  };

  static BasicBlock* block_of(const Use& use) {
    auto* const phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
  }

  Blocks starts_that_need(Instruction& value) const {
    SmallSetVector<BasicBlock*, 16> live_in;
    const auto add = [&](BasicBlock* block) {
      if (block != value.getParent()) live_in.insert(block);
    };
    for (const Use& use : value.uses()) add(block_of(use));
    Blocks starts;
    for (unsigned i = 0; i != live_in.size(); ++i) {
      if (starts_.contains(live_in[i])) starts.push_back(live_in[i]);
      for_each(predecessors(live_in[i]), add);
    }
    return starts;
  }

  /// Lists, operands first, what computes the value from the parameters alone. False if that is not cheap.
  /// What is the same for all vectors is free, since it moves out of the loop over them.
  bool find_recipe(Value* value, SmallSetVector<Instruction*, 8>& recipe, int& budget,
                   unsigned depth = 0) const {
    constexpr unsigned deepest = 12;
    auto* const step = dyn_cast<Instruction>(value);
    if (!step || isa<AllocaInst>(step) || recipe.contains(step)) return true;
    if (depth == deepest || isa<PHINode, FreezeInst>(step) || step->mayHaveSideEffects()) return false;
    if (step->mayReadFromMemory() && !reads_what_never_changes(*step)) return false;
    if (divergence_.varies(step)) {
      if (step->isIntDivRem() || isa<CallInst>(step) || --budget < 0) return false;
    }
    const auto is_found = [&](Value* operand) { return find_recipe(operand, recipe, budget, depth + 1); };
    return all_of(step->operand_values(), is_found) && recipe.insert(step);
  }

  bool reads_what_never_changes(const Instruction& instruction) const {
    if (!isa<LoadInst>(instruction)) return false;
    const auto* object = dyn_cast<llvm::Argument>(getUnderlyingObject(instruction.getOperand(0)));
    return object && object->hasNoAliasAttr() && object->onlyReadsMemory();
  }

  void keep(Survivor& survivor) {
    Instruction& value = *survivor.value;
    SmallSetVector<Instruction*, 8> recipe;
    if (int budget = 6; find_recipe(&value, recipe, budget)) {
      for (BasicBlock* start : survivor.starts)
        survivor.restored.push_back(compute_again(recipe.getArrayRef(), *start));
      return;
    }
    const bool is_shared = regions_.are_in_step && !divergence_.varies(&value);
    const DataLayout& layout = work_item_.getDataLayout();
    // A mask is kept as words. As bits, a unit without mask registers would unpack it one lane at a time.
    Type* const type = value.getType();
    Type* const kept =
        type->isVectorTy() && type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type;
    const Align alignment = std::min(layout.getPrefTypeAlign(kept), Align(64));
    const std::uint64_t offset =
        (is_shared ? regions_.shared : regions_.frame).add(layout.getTypeStoreSize(kept), alignment);

    IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
    const auto place_in = [&](Value* shared) {
      return builder.CreateInBoundsPtrAdd(is_shared ? shared : parameters_.frame, builder.getInt64(offset));
    };
    builder.CreateAlignedStore(builder.CreateSExt(&value, kept), place_in(parameters_.shared_after),
                               alignment);
    for (BasicBlock* start : survivor.starts) {
      builder.SetInsertPoint(start->getTerminator());
      Value* const loaded = builder.CreateAlignedLoad(kept, place_in(parameters_.shared_before), alignment);
      survivor.restored.push_back(kept == type ? loaded : builder.CreateIsNeg(loaded));
    }
  }

  static Value* compute_again(ArrayRef<Instruction*> recipe, BasicBlock& block) {
    SmallDenseMap<Value*, Value*> copies;
    for (Instruction* step : recipe) {
      Instruction* const copy = step->clone();
      for (Use& operand : copy->operands()) operand.set(copies.lookup_or(operand, operand.get()));
      copy->insertBefore(block.getTerminator()->getIterator());
      copies[step] = copy;
    }
    return copies[recipe.back()];
  }

  void add_dispatch(ArrayRef<CallInst*> barriers) {
    const std::vector<AllocaInst*> variables = variables_of(work_item_);
    BasicBlock* const first = &work_item_.getEntryBlock();
    IRBuilder<> builder(BasicBlock::Create(work_item_.getContext(), "", &work_item_, first));
    SwitchInst* const dispatch = builder.CreateSwitch(parameters_.region, first);
    for (const auto [index, barrier] : enumerate(barriers)) {
      ConstantInt* const region = builder.getInt32(index + 1);
      dispatch->addCase(region, starts_[index]);
      barrier->getNextNode()->eraseFromParent();
      builder.SetInsertPoint(barrier->getParent());
      builder.CreateRet(region);
      barrier->eraseFromParent();
    }

    builder.SetInsertPoint(dispatch);
    for (AllocaInst* variable : variables) {
      variable->moveBefore(dispatch->getIterator());
      if (VectorBuilder::is_temporary(*variable)) continue;
      const std::uint64_t offset =
          regions_.frame.add(*variable->getAllocationSize(work_item_.getDataLayout()), variable->getAlign());
      replace_instruction(*variable,
                          builder.CreateInBoundsPtrAdd(parameters_.frame, builder.getInt64(offset)));
    }
  }

  static void rewrite_uses(const Survivor& survivor) {
    SSAUpdater updater;
    updater.Initialize(survivor.value->getType(), survivor.value->getName());
    updater.AddAvailableValue(survivor.value->getParent(), survivor.value);
    for (const auto [start, restored] : zip(survivor.starts, survivor.restored))
      updater.AddAvailableValue(start, restored);
    for (Use* use : to_vector(make_pointer_range(survivor.value->uses()))) {
      if (block_of(*use) != survivor.value->getParent()) updater.RewriteUse(*use);
    }
  }

  Function& work_item_;
  const WorkItem parameters_;
  const Divergence divergence_;
  Regions regions_;
  /// Of the regions after the first.
  SmallSetVector<BasicBlock*, 8> starts_;
};

}  // namespace

std::uint64_t Record::add(std::uint64_t object_bytes, Align object_alignment) {
  const std::uint64_t offset = alignTo(bytes, object_alignment);
  bytes = offset + object_bytes;
  alignment = std::max(alignment, object_alignment);
  return offset;
}

Regions split_at_barriers(Function& work_item) {
  if (calls_of(Builtin::barrier, work_item).empty()) return {};
  // A variable's location would not hold from one region to the next.
  for (Instruction& instruction : instructions(work_item)) instruction.dropDbgRecords();
  return Splitter(work_item).split();
}

}  // namespace sluice::compiler::vectorizer
