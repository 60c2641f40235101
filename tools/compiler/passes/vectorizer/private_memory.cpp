#include "tools/compiler/passes/vectorizer/private_memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/passes/vectorizer/strides.hpp"
#include "tools/compiler/passes/vectorizer/vector_builder.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

std::uint64_t bytes_of(const AllocaInst& variable) {
  const TypeSize bytes = *variable.getAllocationSize(variable.getDataLayout());
  return alignTo(bytes.getFixedValue(), variable.getAlign());
}

/// All that is done with a variable's address.
struct AddressUses {
  /// Nothing if the address goes out of sight, or an access might straddle two elements.
  static std::optional<AddressUses> of(AllocaInst& variable) {
    AddressUses uses;
    uses.addresses.insert(&variable);
    for (unsigned i = 0; i != uses.addresses.size(); ++i) {
      if (isa<ICmpInst>(uses.addresses[i])) continue;
      if (!all_of(uses.addresses[i]->uses(), [&](Use& use) { return uses.add(use); })) return std::nullopt;
    }
    const auto is_foreign = [&](Value* operand) {
      return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) &&
             !uses.addresses.contains(operand);
    };
    for (Value* address : uses.addresses) {
      if (any_of(cast<User>(address)->operand_values(), is_foreign)) return std::nullopt;
    }
    return uses;
  }

  bool add(Use& use) {
    auto* const user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst, ICmpInst>(user)) {
      addresses.insert(user);
      return true;
    }
    if (auto* transfer = dyn_cast<MemIntrinsic>(user)) {
      transfers.insert(transfer);
      return isa<ConstantInt>(transfer->getLength()) && !isa<MemMoveInst>(transfer);
    }
    if (!isa<LoadInst, StoreInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 0)) return false;
    accesses.push_back(&use);
    element_bytes = std::max<std::uint64_t>(element_bytes, bytes_accessed(*user));
    return VectorBuilder::is_plain(*getLoadStoreType(user)) &&
           getLoadStoreAlignment(user) >= bytes_accessed(*user);
  }

  /// And the comparisons between them.
  SmallSetVector<Value*, 16> addresses;
  SmallVector<Use*> accesses;
  SmallSetVector<MemIntrinsic*, 4> transfers;
  /// Of the widest load or store.
  std::uint64_t element_bytes = 0;
};

/// Turns a `memset` or `memcpy` into loads and stores of at most `widest` bytes.
void expand_transfer(MemIntrinsic& transfer, std::uint64_t widest) {
  const std::uint64_t length = cast<ConstantInt>(transfer.getLength())->getZExtValue();
  auto* const copy = dyn_cast<MemTransferInst>(&transfer);
  Align piece = std::min(commonAlignment(Align(widest), length), transfer.getDestAlign().valueOrOne());
  if (copy) piece = std::min(piece, copy->getSourceAlign().valueOrOne());

  IRBuilder<> builder(&transfer);
  IntegerType* const type = builder.getIntNTy(piece.value() * 8);
  const auto move_piece = [&](Value* index) {
    Value* value = nullptr;
    if (copy) {
      value = builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index), piece);
    } else {
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(transfer).getValue(), type),
                                builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
    }
    builder.CreateAlignedStore(value, builder.CreateGEP(type, transfer.getRawDest(), index), piece);
  };
  constexpr std::uint64_t most_without_loop = 16;
  if (const std::uint64_t count = length / piece.value(); count <= most_without_loop) {
    for (std::uint64_t index = 0; index != count; ++index) move_piece(builder.getInt64(index));
  } else {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), transfer.getIterator());
    builder.SetInsertPoint(body);
    move_piece(index);
  }
  transfer.eraseFromParent();
}

AllocaInst* room_for_lanes(AllocaInst& variable, std::uint64_t bytes) {
  IRBuilder<> builder(&variable);
  AllocaInst* const room = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  room->setAlignment(std::max(variable.getAlign(), Align(64)));
  return room;
}

Value* offset_of_lane(IRBuilderBase& builder, std::uint64_t step) {
  Value* const lane = WorkItem::parameters_of(*builder.GetInsertBlock()->getParent()).lane;
  return builder.CreateNUWMul(builder.CreateZExt(lane, builder.getInt64Ty()), builder.getInt64(step));
}

/// With null in the variable's place, each address is an offset into one work-item's copy.
void interleave(AllocaInst& variable, const AddressUses& uses, unsigned lanes) {
  const std::uint64_t element = std::max<std::uint64_t>(uses.element_bytes, 1);
  AllocaInst* const room = room_for_lanes(variable, alignTo(bytes_of(variable), element) * lanes);
  for (Use* use : uses.accesses) {
    auto& access = *cast<Instruction>(use->getUser());
    IRBuilder<> builder(&access);
    Value* const offset = builder.CreatePtrToInt(use->get(), builder.getInt64Ty());
    Value* const within =
        bytes_accessed(access) == element ? builder.getInt64(0) : builder.CreateAnd(offset, element - 1);
    Value* const row = builder.CreateMul(builder.CreateSub(offset, within), builder.getInt64(lanes));
    use->set(builder.CreatePtrAdd(builder.CreatePtrAdd(room, offset_of_lane(builder, element)),
                                  builder.CreateAdd(row, within)));
    setLoadStoreAlignment(&access, Align(bytes_accessed(access)));
  }
  for (Value* address : uses.addresses) cast<Instruction>(address)->dropPoisonGeneratingFlags();
  replace_instruction(variable, Constant::getNullValue(variable.getType()));
}

void put_side_by_side(AllocaInst& variable, unsigned lanes) {
  AllocaInst* const room = room_for_lanes(variable, bytes_of(variable) * lanes);
  IRBuilder<> builder(&variable);
  replace_instruction(variable, builder.CreatePtrAdd(room, offset_of_lane(builder, bytes_of(variable))));
}

}  // namespace

std::uint64_t private_bytes(Function& work_item) {
  std::uint64_t bytes = 0;
  for (const AllocaInst* variable : variables_of(work_item)) bytes += bytes_of(*variable);
  return bytes;
}

void spread_private_memory(Function& work_item, unsigned lanes) {
  for (AllocaInst* variable : variables_of(work_item)) {
    std::optional<AddressUses> uses = AddressUses::of(*variable);
    if (uses && !uses->transfers.empty()) {
      for (MemIntrinsic* transfer : uses->transfers)
        expand_transfer(*transfer, uses->element_bytes ? uses->element_bytes : 4);
      uses = AddressUses::of(*variable);
    }
    if (uses) {
      interleave(*variable, *uses, lanes);
    } else {
      put_side_by_side(*variable, lanes);
    }
  }
}

}  // namespace sluice::compiler::vectorizer
