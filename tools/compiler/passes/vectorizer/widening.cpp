#include "tools/compiler/passes/vectorizer/widening.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// Hints that hold for one work-item, and a barrier that lanes pass together anyway.
bool means_nothing_to_a_vector(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic) return intrinsic->isAssumeLikeIntrinsic() && intrinsic->getType()->isVoidTy();
  return builtin_of(instruction) == Builtin::sub_group_barrier;
}

std::ptrdiff_t count_scattered_accesses(Function& work_item, const Strides& strides) {
  return count_if(instructions(work_item), [&](Instruction& instruction) {
    Value* const address = getLoadStorePointerOperand(&instruction);
    if (!address) return false;
    const std::optional<Stride> stride = strides.of(address);
    return !stride || std::abs(stride->step) > bytes_accessed(instruction);
  });
}

}  // namespace

Widening::Widening(Function& work_item, const Divergence& divergence, const VectorUnit& unit, unsigned lanes)
    : work_item(work_item),
      divergence(divergence),
      strides(work_item, divergence, lanes),
      unit(unit),
      has_many_scattered_accesses(count_scattered_accesses(work_item, strides) > 48),
      builder(work_item.getContext(), lanes) {
  define(*WorkItem::parameters_of(work_item).lane, Base{builder.getInt32(0), builder.getTrue()});
}

Base Widening::base(Value* value) { return bases_.lookup_or(value, Base{value, builder.getTrue()}); }

Value* Widening::vector(Value* value) {
  if (Value* known = vectors_.lookup(value)) return known;
  // Made at each use, so that it costs nothing where nothing needs it.
  if (deferred_.contains(value)) return widen_arithmetic(*this, *cast<Instruction>(value));
  const std::optional<Stride> stride = strides.of(value);
  assert(stride && stride->is_certain);
  return builder.sequence(base(value).value, stride->step);
}

Instruction* Widening::copy(const Instruction& instruction, function_ref<Value*(Value*)> replace) {
  Instruction* const made = instruction.clone();
  for (Use& operand : made->operands()) operand.set(replace(operand.get()));
  // What one work-item does not alias, its neighbour may.
  made->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  made->setMetadata(LLVMContext::MD_noalias, nullptr);
  made->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  return builder.Insert(made);
}

Value* Widening::replicate(Instruction& instruction, function_ref<Value*(Instruction&)> adapt) {
  SmallDenseMap<Value*, AllocaInst*> spilled;
  for (Value* operand : instruction.operand_values()) {
    if (!divergence.varies(operand) || spilled.contains(operand)) continue;
    spilled[operand] = builder.temporary(builder.wide(operand->getType()));
    builder.CreateStore(vector(operand), spilled[operand]);
  }
  AllocaInst* const results =
      instruction.use_empty() ? nullptr : builder.temporary(builder.wide(instruction.getType()));
  builder.for_each_lane(mask, [&](Value* lane) {
    Instruction* const own = copy(instruction, [&](Value* operand) {
      AllocaInst* const place = spilled.lookup(operand);
      return place ? builder.load_lane(operand->getType(), place, lane) : scalar(operand);
    });
    Value* const result = adapt ? adapt(*own) : own;
    if (results) builder.store_lane(result, results, lane);
  });
  return results ? builder.CreateLoad(results->getAllocatedType(), results) : nullptr;
}

/// The vector of an index is mostly needed only where its guard fails.
bool Widening::defer(const Instruction& instruction) {
  constexpr unsigned longest = 8;
  if (!isa<BinaryOperator, CastInst, GetElementPtrInst>(instruction) || instruction.isIntDivRem())
    return false;
  unsigned length = 1;
  for (const Value* operand : instruction.operand_values()) length += deferred_.lookup(operand);
  return length <= longest && deferred_.try_emplace(&instruction, length).second;
}

void Widening::widen(Instruction& instruction) {
  if (means_nothing_to_a_vector(instruction)) return;
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (builtin_of(instruction) == Builtin::all_lanes)
    return define(instruction,
                  Base{holds_in_all_lanes(*this, instruction.getOperand(0), true), builder.getTrue()});
  const bool is_shuffle = builtin_of(instruction) == Builtin::shuffle;
  if (!divergence.varies(&instruction)) {
    Value* const once = is_shuffle ? widen_shuffle(*this, cast<CallInst>(instruction))
                                   : copy(instruction, [&](Value* operand) { return scalar(operand); });
    return define(instruction, Base{once, builder.getTrue()});
  }

  const std::optional<Stride> stride = strides.of(&instruction);
  const bool is_observed = stride && stride->rule == Stride::Rule::observed;
  if (stride && !is_observed) define(instruction, derive_base(*this, instruction, *stride));
  if (stride && (stride->is_certain || (!is_observed && defer(instruction)))) return;

  if (is_shuffle) {
    define(instruction, widen_shuffle(*this, cast<CallInst>(instruction)));
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    define(instruction, widen_call(*this, *call));
  } else if (instruction.mayReadOrWriteMemory()) {
    define(instruction, widen_access(*this, instruction));
  } else {
    define(instruction, widen_arithmetic(*this, instruction));
  }
  if (is_observed) define(instruction, derive_base(*this, instruction, *stride));
}

}  // namespace sluice::compiler::vectorizer
