#include "tools/compiler/targets/spirv/block_moves.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tools/compiler/targets/spirv/address_spaces.hpp"

namespace sluice::compiler {
namespace {

using llvm::Value;

/// Up to this many units need no loop.
constexpr std::uint64_t short_block = 16;

/// Goes through a block in the largest units that its alignment and its length allow.
class BlockMove {
 public:
  explicit BlockMove(llvm::MemIntrinsic& call)
      : call_(call), at_(&call), move_(llvm::dyn_cast<llvm::MemMoveInst>(&call)) {
    const auto length = call.getLengthInBytes();
    unit_ = std::min(llvm::Align(8), call.getDestAlign().valueOrOne());
    if (move_ != nullptr) unit_ = std::min(unit_, move_->getSourceAlign().valueOrOne());
    unit_ = llvm::commonAlignment(unit_, length ? length->getZExtValue() : 1);
    type_ = at_.getIntNTy(8 * unit_.value());

    Value* count = at_.CreateLShr(at_.CreateZExt(call.getLength(), at_.getInt64Ty()), llvm::Log2(unit_));
    if (length && length->getZExtValue() <= short_block * unit_.value()) {
      read_all_then_write(length->getZExtValue() / unit_.value());
    } else {
      loop(count);
    }
  }

 private:
  Value* read(Value* index) {
    if (move_ != nullptr) {
      return at_.CreateAlignedLoad(type_, at_.CreateInBoundsGEP(type_, move_->getRawSource(), index), unit_,
                                   call_.isVolatile());
    }
    return at_.CreateMul(at_.CreateZExt(llvm::cast<llvm::MemSetInst>(call_).getValue(), type_),
                         at_.getInt(llvm::APInt::getSplat(type_->getBitWidth(), llvm::APInt(8, 1))));
  }

  void write(Value* index, Value* value) {
    at_.CreateAlignedStore(value, at_.CreateInBoundsGEP(type_, call_.getRawDest(), index), unit_,
                           call_.isVolatile());
  }

  void read_all_then_write(std::uint64_t count) {
    llvm::SmallVector<Value*, short_block> values;
    while (values.size() < count) values.push_back(read(at_.getInt64(values.size())));
    for (const auto [index, value] : llvm::enumerate(values)) write(at_.getInt64(index), value);
  }

  void loop(Value* count) {
    const auto address = [&](Value* pointer) {
      return at_.CreatePtrToInt(at_.CreateAddrSpaceCast(pointer, at_.getPtrTy(generic_address_space)),
                                at_.getInt64Ty());
    };
    Value* backward = move_ != nullptr
                          ? at_.CreateICmpUGT(address(move_->getRawDest()), address(move_->getRawSource()))
                          : nullptr;
    llvm::Instruction* place = &call_;
    if (!llvm::isa<llvm::Constant>(count))
      place = llvm::SplitBlockAndInsertIfThen(at_.CreateIsNotNull(count), &call_, false);
    auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(count, place->getIterator());
    at_.SetInsertPoint(body);
    if (backward != nullptr)
      index = at_.CreateSelect(backward, at_.CreateAdd(count, at_.CreateNot(index)), index);
    write(index, read(index));
  }

  llvm::MemIntrinsic& call_;
  llvm::IRBuilder<> at_;
  /// Null for a `memset`.
  llvm::MemMoveInst* move_;
  llvm::Align unit_;
  llvm::IntegerType* type_;
};

}  // namespace

void expand_block_moves(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (!llvm::isa<llvm::MemMoveInst, llvm::MemSetInst>(instruction)) continue;
    const BlockMove move(llvm::cast<llvm::MemIntrinsic>(*instruction));
    instruction->eraseFromParent();
  }
}

}  // namespace sluice::compiler
