#include "tools/compiler/passes/vectorizer/vector_builder.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

constexpr StringRef temporary_mark = "sluice.temporary";

bool has_parts(const Type& type) { return type.isAggregateType() || type.isVectorTy(); }

unsigned part_count(const Type& type) {
  if (type.isStructTy()) return type.getStructNumElements();
  return type.isArrayTy() ? type.getArrayNumElements() : cast<FixedVectorType>(type).getNumElements();
}

Type* part_type(const Type& type, unsigned index) {
  return type.getContainedType(type.isStructTy() ? index : 0);
}

}  // namespace

Type* VectorBuilder::wide(Type* type) const {
  if (!has_parts(*type)) return FixedVectorType::get(type, lanes_);
  if (!type->isStructTy()) return ArrayType::get(wide(part_type(*type, 0)), part_count(*type));
  return StructType::get(type->getContext(),
                         map_to_vector(type->subtypes(), [&](Type* t) { return wide(t); }));
}

Value* VectorBuilder::part_of(Value* scalar, unsigned index) {
  return scalar->getType()->isVectorTy() ? CreateExtractElement(scalar, index)
                                         : CreateExtractValue(scalar, index);
}

Value* VectorBuilder::splat(Value* scalar) {
  Type* const type = scalar->getType();
  if (!has_parts(*type)) return CreateVectorSplat(lanes_, scalar);
  Value* whole = PoisonValue::get(wide(type));
  for (unsigned i = 0; i != part_count(*type); ++i)
    whole = CreateInsertValue(whole, splat(part_of(scalar, i)), i);
  return whole;
}

Value* VectorBuilder::sequence(Value* base, std::int64_t step) {
  if (step == 0) return splat(base);
  const bool is_pointer = base->getType()->isPointerTy();
  SmallVector<Constant*> offsets;
  for (std::int64_t lane = 0; lane != lanes_; ++lane)
    offsets.push_back(ConstantInt::getSigned(is_pointer ? getInt64Ty() : base->getType(), lane * step));
  return is_pointer ? CreatePtrAdd(base, ConstantVector::get(offsets))
                    : CreateAdd(splat(base), ConstantVector::get(offsets));
}

Value* VectorBuilder::blend(Value* condition, Value* if_true, Value* if_false) {
  Type* const type = if_true->getType();
  if (type->isVectorTy()) return CreateSelect(condition, if_true, if_false);
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i != part_count(*type); ++i)
    whole = CreateInsertValue(whole, blend(condition, part_of(if_true, i), part_of(if_false, i)), i);
  return whole;
}

Value* VectorBuilder::slice(Value* vector, unsigned first, unsigned count) {
  return CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* VectorBuilder::both(Value* first, Value* second) {
  const auto is_true = [](Value* value) {
    return isa<Constant>(value) && cast<Constant>(value)->isAllOnesValue();
  };
  if (is_true(first) || first == second) return second;
  return is_true(second) ? first : CreateLogicalAnd(first, second);
}

Value* VectorBuilder::last_active(Value* mask) {
  Value* const above =
      CreateBinaryIntrinsic(Intrinsic::ctlz, CreateZExt(bits_of(mask), getInt64Ty()), getTrue());
  return CreateSub(getInt64(63), above);
}

BasicBlock* VectorBuilder::new_block(const Twine& name) {
  return BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

Value* VectorBuilder::choose(Value* condition, Emitter likely, Emitter otherwise) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? likely() : otherwise();
  BasicBlock* const first = new_block();
  BasicBlock* const second = new_block();
  BasicBlock* const after = new_block();
  CreateCondBr(condition, first, second, MDBuilder(getContext()).createBranchWeights(200, 1));
  const auto emit = [&](BasicBlock* block, Emitter emitter) {
    SetInsertPoint(block);
    Value* const value = emitter();
    return std::pair(value, CreateBr(after)->getParent());
  };
  const std::array arms{emit(first, likely), emit(second, otherwise)};
  SetInsertPoint(after);
  if (!arms[0].first) return nullptr;
  PHINode* const chosen = CreatePHI(arms[0].first->getType(), 2);
  for (const auto& [value, block] : arms) chosen->addIncoming(value, block);
  return chosen;
}

void VectorBuilder::for_each_lane(Value* mask, function_ref<void(Value*)> body) {
  Value* const active = CreateZExt(bits_of(mask), getInt64Ty());
  BasicBlock* const loop = new_block("lane");
  BasicBlock* const before = CreateBr(loop)->getParent();
  SetInsertPoint(loop);
  PHINode* const left = CreatePHI(getInt64Ty(), 2);
  left->addIncoming(active, before);
  body(CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue()));
  Value* const rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(rest, GetInsertBlock());
  BasicBlock* const after = new_block();
  CreateCondBr(CreateIsNotNull(rest), loop, after);
  SetInsertPoint(after);
}

AllocaInst* VectorBuilder::temporary(Type* type) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* const variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  variable->setMetadata(temporary_mark, MDNode::get(getContext(), {}));
  return variable;
}

bool VectorBuilder::is_temporary(const AllocaInst& variable) { return variable.hasMetadata(temporary_mark); }

bool VectorBuilder::is_plain(const Type& type) {
  if (type.isPointerTy()) return true;
  const std::uint64_t bits = has_parts(type) ? 0 : type.getPrimitiveSizeInBits().getFixedValue();
  return is_contained({8U, 16U, 32U, 64U}, bits);
}

Value* VectorBuilder::load_lane(Type* type, Value* address, Value* lane) {
  if (is_plain(*type)) return CreateLoad(type, CreateInBoundsGEP(type, address, lane));
  if (!has_parts(*type)) return CreateExtractElement(CreateLoad(wide(type), address), lane);
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i != part_count(*type); ++i) {
    Value* const part = load_lane(part_type(*type, i), CreateConstGEP2_32(wide(type), address, 0, i), lane);
    whole = type->isVectorTy() ? CreateInsertElement(whole, part, i) : CreateInsertValue(whole, part, i);
  }
  return whole;
}

void VectorBuilder::store_lane(Value* scalar, Value* address, Value* lane) {
  Type* const type = scalar->getType();
  if (is_plain(*type)) {
    CreateStore(scalar, CreateInBoundsGEP(type, address, lane));
  } else if (!has_parts(*type)) {
    CreateStore(CreateInsertElement(CreateLoad(wide(type), address), scalar, lane), address);
  } else {
    for (unsigned i = 0; i != part_count(*type); ++i)
      store_lane(part_of(scalar, i), CreateConstGEP2_32(wide(type), address, 0, i), lane);
  }
}

}  // namespace sluice::compiler::vectorizer
