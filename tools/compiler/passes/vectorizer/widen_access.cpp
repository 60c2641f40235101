// Loads, stores and atomic operations.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "tools/compiler/passes/vectorizer/widening.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// From one pointer and the lane's index if it can, since the indices fill fewer registers.
Value* address_in_lane(IRBuilderBase& builder, Value* addresses, unsigned lane) {
  auto* const sum = dyn_cast<GetElementPtrInst>(addresses);
  if (!sum || sum->getNumIndices() != 1 || sum->getPointerOperandType()->isVectorTy())
    return builder.CreateExtractElement(addresses, lane);
  Value* indices = sum->getOperand(1);
  if (auto* const widened = dyn_cast<SExtInst>(indices)) indices = widened->getOperand(0);
  return builder.CreateGEP(sum->getSourceElementType(), sum->getPointerOperand(),
                           builder.CreateExtractElement(indices, lane));
}

/// A load or a store of a plain type. Its functions return the loaded vector, or null for a store.
class PlainAccess {
 public:
  PlainAccess(Widening& widening, Instruction& instruction)
      : widening_(widening),
        builder_(widening.builder),
        instruction_(instruction),
        address_(getLoadStorePointerOperand(&instruction)),
        stored_(isa<StoreInst>(instruction) ? instruction.getOperand(0) : nullptr),
        type_(getLoadStoreType(&instruction)),
        bytes_(bytes_accessed(instruction)),
        alignment_(getLoadStoreAlignment(&instruction)) {}

  Value* emit() {
    if (can_mask() && !type_->isPointerTy()) {
      if (const std::optional<Butterfly> butterfly = find_butterfly(widening_, address_, bytes_))
        return builder_.choose(
            butterfly->row.guard, [&] { return in_another_order(*butterfly); }, [&] { return scattered(); });
    }
    const std::optional<Stride> stride = widening_.strides.of(address_);
    if (!stride || stride->step % bytes_ != 0) return without_stride();
    const std::int64_t elements = stride->step / bytes_;
    const bool takes_gaps =
        can_mask() && !(stored_ && widening_.unit.prefers_plain(Access::masked_store, bytes_));
    if (elements < -1 || elements > (takes_gaps ? widest_gap : 1)) return without_stride();
    const Base base = widening_.base(address_);
    return builder_.choose(
        base.guard,
        [&] { return elements == 0 ? at_one_address(base.value) : in_a_row(base.value, elements); },
        [&] { return scattered(); });
  }

 private:
  bool can_mask() const {
    return widening_.unit.has(stored_ ? Access::masked_store : Access::masked_load, bytes_);
  }

  Value* finished(Instruction* access) {
    access->copyMetadata(instruction_, {LLVMContext::MD_tbaa});
    return stored_ ? nullptr : access;
  }

  Value* at_one_address(Value* address) {
    if (!stored_) return builder_.splat(finished(builder_.CreateAlignedLoad(type_, address, alignment_)));
    Value* const last =
        builder_.CreateExtractElement(widening_.vector(stored_), builder_.last_active(widening_.mask));
    return finished(builder_.CreateAlignedStore(last, address, alignment_));
  }

  /// Each lane's element lies `step` elements after that of the lane before.
  Value* in_a_row(Value* first, std::int64_t step) {
    const int lanes = static_cast<int>(builder_.lanes());
    SmallVector<int> element_of_lane(lanes);
    SmallVector<int> lane_of_element(lanes * std::abs(step), lanes);
    for (int lane = 0; lane != lanes; ++lane) {
      element_of_lane[lane] = static_cast<int>(step < 0 ? lanes - 1 - lane : lane * step);
      lane_of_element[element_of_lane[lane]] = lane;
    }
    const auto spread = [&](Value* vector, Value* filler) {
      return step == 1 ? vector : builder_.CreateShuffleVector(vector, filler, lane_of_element);
    };
    const auto collect = [&](Value* row) {
      return step == 1 || !row ? row : builder_.CreateShuffleVector(row, element_of_lane);
    };
    Value* const address =
        step < 0 ? builder_.CreatePtrAdd(first, builder_.getInt64((1 - lanes) * bytes_)) : first;
    Type* const row = FixedVectorType::get(type_, lane_of_element.size());
    Value* const values =
        stored_ ? spread(widening_.vector(stored_), PoisonValue::get(builder_.wide(type_))) : nullptr;

    if (can_mask()) {
      Value* const mask = spread(widening_.mask, Constant::getNullValue(widening_.mask->getType()));
      if (!stored_) return collect(finished(builder_.CreateMaskedLoad(row, address, alignment_, mask)));
      return store_row(values, address, mask);
    }
    return builder_.choose(
        builder_.all(widening_.mask),
        [&] {
          if (stored_) return finished(builder_.CreateAlignedStore(values, address, alignment_));
          return collect(finished(builder_.CreateAlignedLoad(row, address, alignment_)));
        },
        [&] { return widening_.replicate(instruction_); });
  }

  Value* store_row(Value* values, Value* address, Value* mask) {
    return builder_.choose(
        can_be_plain(Access::masked_store, mask),
        [&] { return finished(builder_.CreateAlignedStore(values, address, alignment_)); },
        [&] { return finished(builder_.CreateMaskedStore(values, address, alignment_, mask)); });
  }

  Value* can_be_plain(Access access, Value* mask) {
    return widening_.unit.prefers_plain(access, bytes_) ? builder_.all(mask) : builder_.getFalse();
  }

  Value* in_another_order(const Butterfly& butterfly) {
    const auto exchanged = [&](Value* values) {
      return permute_lanes(widening_, builder_.CreateFreeze(values), butterfly.partners);
    };
    Value* const mask = builder_.choose(
        builder_.all(widening_.mask), [&] { return widening_.mask; },
        [&] { return exchanged(widening_.mask); });
    Value* const row = butterfly.row.value;
    if (stored_) return store_row(exchanged(widening_.vector(stored_)), row, mask);
    return exchanged(finished(builder_.CreateMaskedLoad(builder_.wide(type_), row, alignment_, mask)));
  }

  /// For addresses that are expected to lie apart. `scattered` alone is shorter.
  Value* without_stride() {
    if (widening_.has_many_scattered_accesses) return scattered();
    return builder_.choose(
        can_be_plain(stored_ ? Access::scatter : Access::gather, widening_.mask),
        [&] { return for_every_lane(); }, [&] { return scattered(); });
  }

  /// With no loop and no test, for when all lanes are active.
  Value* for_every_lane() {
    Value* result = stored_ ? nullptr : PoisonValue::get(builder_.wide(type_));
    Value* const addresses = addresses_for_gather(widening_, address_);
    Value* const values = stored_ ? widening_.vector(stored_) : nullptr;
    for (unsigned lane = 0; lane != builder_.lanes(); ++lane) {
      Value* const address = address_in_lane(builder_, addresses, lane);
      if (stored_) {
        Value* const value = builder_.CreateExtractElement(values, lane);
        finished(builder_.CreateAlignedStore(value, address, alignment_));
      } else {
        Value* const value = finished(builder_.CreateAlignedLoad(type_, address, alignment_));
        result = builder_.CreateInsertElement(result, value, lane);
      }
    }
    return result;
  }

  Value* scattered() {
    if (!widening_.unit.has(stored_ ? Access::scatter : Access::gather, bytes_))
      return widening_.replicate(instruction_);
    Value* const addresses = addresses_for_gather(widening_, address_);
    return finished(
        stored_
            ? builder_.CreateMaskedScatter(widening_.vector(stored_), addresses, alignment_, widening_.mask)
            : builder_.CreateMaskedGather(builder_.wide(type_), addresses, alignment_, widening_.mask));
  }

  Widening& widening_;
  VectorBuilder& builder_;
  Instruction& instruction_;
  Value* address_;
  Value* stored_;
  Type* type_;
  std::int64_t bytes_;
  Align alignment_;
};

/// Only the thread that runs a work-group reaches its local memory, so the bus needs no lock.
Value* without_lock(VectorBuilder& builder, Instruction& atomic) {
  Value* const address = atomic.getOperand(0);
  Value* result = nullptr;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    result = builder.CreateAlignedLoad(update->getType(), address, update->getAlign());
    builder.CreateAlignedStore(
        buildAtomicRMWValue(update->getOperation(), builder, result, atomic.getOperand(1)), address,
        update->getAlign());
  } else {
    const auto [seen, is_equal] =
        buildCmpXchgValue(builder, address, atomic.getOperand(1), atomic.getOperand(2),
                          cast<AtomicCmpXchgInst>(atomic).getAlign());
    result = builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(atomic.getType()), seen, 0),
                                       is_equal, 1);
  }
  atomic.eraseFromParent();
  return result;
}

/// All lanes update one object. They take their turns on a copy, which then replaces the object in one
/// exchange, so the results are those of separate updates, to the last bit.
Value* update_together(Widening& widening, AtomicRMWInst& update) {
  VectorBuilder& builder = widening.builder;
  Type* const type = update.getType();
  Type* const bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
  Value* const address = widening.scalar(update.getPointerOperand());
  AllocaInst* const copy = builder.temporary(type);

  BasicBlock* const attempt = builder.new_block("attempt");
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  LoadInst* const before = builder.CreateAlignedLoad(bits, address, update.getAlign());
  before->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateStore(before, copy);
  Value* const results = widening.replicate(update, [&](Instruction& own) {
    own.setOperand(AtomicRMWInst::getPointerOperandIndex(), copy);
    return without_lock(builder, own);
  });
  Value* const exchange =
      builder.CreateAtomicCmpXchg(address, before, builder.CreateLoad(bits, copy), update.getAlign(),
                                  update.getOrdering(), AtomicOrdering::Monotonic);
  BasicBlock* const done = builder.new_block();
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), done, attempt);
  builder.SetInsertPoint(done);
  return results;
}

/// The same for an integer sum, which needs no second attempt.
Value* add_together(Widening& widening, AtomicRMWInst& update) {
  VectorBuilder& builder = widening.builder;
  Value* const zeros = Constant::getNullValue(builder.wide(update.getType()));
  Value* const terms = builder.CreateSelect(widening.mask, widening.vector(update.getValOperand()), zeros);
  Value* const before =
      builder.CreateAtomicRMW(AtomicRMWInst::Add, widening.scalar(update.getPointerOperand()),
                              builder.CreateAddReduce(terms), update.getAlign(), update.getOrdering());
  Value* sums = terms;
  for (unsigned distance = 1; distance != builder.lanes(); distance *= 2) {
    const auto from_earlier_lanes = createSequentialMask(builder.lanes() - distance, builder.lanes(), 0);
    sums = builder.CreateAdd(sums, builder.CreateShuffleVector(zeros, sums, from_earlier_lanes));
  }
  return builder.CreateAdd(builder.splat(before), builder.CreateSub(sums, terms));
}

Value* widen_atomic_update(Widening& widening, Instruction& atomic) {
  Value* const address = atomic.getOperand(0);
  if (is_in_local_memory(*address, widening.work_item))
    return widening.replicate(atomic, [&](Instruction& own) { return without_lock(widening.builder, own); });
  auto* const update = dyn_cast<AtomicRMWInst>(&atomic);
  if (!update || widening.divergence.varies(address) || update->getType()->isPointerTy())
    return widening.replicate(atomic);
  return update->getOperation() == AtomicRMWInst::Add ? add_together(widening, *update)
                                                      : update_together(widening, *update);
}

}  // namespace

Value* widen_access(Widening& widening, Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return widen_atomic_update(widening, instruction);
  const Value* const address = getLoadStorePointerOperand(&instruction);
  if (!address || !VectorBuilder::is_plain(*getLoadStoreType(&instruction)))
    return widening.replicate(instruction);
  const bool others_watch = (instruction.isAtomic() || instruction.isVolatile()) &&
                            !is_in_local_memory(*address, widening.work_item);
  return others_watch ? widening.replicate(instruction) : PlainAccess(widening, instruction).emit();
}

}  // namespace sluice::compiler::vectorizer
