#include "tools/compiler/targets/spirv/integer_widths.hpp"

#include <algorithm>
#include <bit>

#include "tools/compiler/passes/type_replacement.hpp"

namespace sluice::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Zero unless it is an integer.
unsigned width_of(const llvm::Type* type) { return type->isIntegerTy() ? type->getIntegerBitWidth() : 0; }
unsigned width_of(const Value* value) { return width_of(value->getType()); }

/// Loads or stores one piece of what `access` does.
Value* access_piece(llvm::IRBuilderBase& at, Instruction& access, unsigned offset, llvm::Type* type,
                    Value* stored) {
  Value* pointer = at.CreateInBoundsPtrAdd(llvm::getLoadStorePointerOperand(&access), at.getInt64(offset));
  const llvm::Align alignment = llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset);
  if (stored != nullptr) return at.CreateAlignedStore(stored, pointer, alignment, access.isVolatile());
  return at.CreateAlignedLoad(type, pointer, alignment, access.isVolatile());
}

/// Holds an integer in the next power of two, with the excess bits zero.
class Widener final : public TypeReplacement {
  Types part_types(llvm::Type* type) const override {
    if (width_of(type) <= 1) return {type};
    return {llvm::Type::getIntNTy(type->getContext(), std::max(8U, std::bit_ceil(width_of(type))))};
  }

  Parts constant_parts(FoldingBuilder& at, llvm::Constant& constant) override {
    return {at.CreateZExt(&constant, part_types(constant.getType())[0])};
  }

  Value* extended(FoldingBuilder& at, Value* value, bool is_signed) {
    Value* wide = parts(at, value)[0];
    const unsigned excess = width_of(wide) - width_of(value);
    return is_signed && excess != 0 ? at.CreateAShr(at.CreateShl(wide, excess), excess) : wide;
  }

  /// In the largest pieces that stay within the integer's bytes.
  Value* access(FoldingBuilder& at, Instruction& old) {
    llvm::Type* type = llvm::getLoadStoreType(&old);
    Value* stored = llvm::isa<llvm::StoreInst>(old) ? parts(at, old.getOperand(0))[0] : nullptr;
    Value* loaded = llvm::Constant::getNullValue(part_types(type)[0]);
    const unsigned bytes = llvm::divideCeil(width_of(type), 8);
    for (unsigned offset = 0; offset < bytes; offset += std::bit_floor(bytes - offset)) {
      llvm::Type* piece = at.getIntNTy(8 * std::bit_floor(bytes - offset));
      const unsigned shift = 8 * offset;
      if (stored != nullptr) {
        access_piece(at, old, offset, piece, at.CreateTrunc(at.CreateLShr(stored, shift), piece));
      } else {
        Value* bits = at.CreateZExt(access_piece(at, old, offset, piece, nullptr), loaded->getType());
        loaded = at.CreateOr(loaded, at.CreateShl(bits, shift));
      }
    }
    return loaded;
  }

  /// The excess bits may be anything.
  Value* compute(FoldingBuilder& at, Instruction& old) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(old)) return access(at, old);
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&old);
    const bool is_signed =
        (comparison != nullptr && comparison->isSigned()) ||
        llvm::is_contained<unsigned>(
            {Instruction::SDiv, Instruction::SRem, Instruction::AShr, Instruction::SExt, Instruction::SIToFP},
            old.getOpcode());
    Value* first = extended(at, old.getOperand(0), is_signed);
    llvm::Type* type = part_types(old.getType())[0];
    if (comparison != nullptr)
      return at.CreateICmp(comparison->getPredicate(), first, extended(at, old.getOperand(1), is_signed));
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&old)) {
      return at.CreateBinOp(binary->getOpcode(), first,
                            extended(at, old.getOperand(1), is_signed && !old.isShift()));
    }
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(old))
      return at.CreateIntCast(first, type, is_signed);
    if (old.isCast() && !llvm::isa<llvm::BitCastInst>(old))
      return at.CreateCast(llvm::cast<llvm::CastInst>(old).getOpcode(), first, type);
    refuse(old);
  }

  Parts rewrite(FoldingBuilder& at, Instruction& old) override {
    Value* result = compute(at, old);
    if (stays(old.getType())) return {result};
    return {at.CreateAnd(result, llvm::APInt::getLowBitsSet(width_of(result), width_of(&old)))};
  }
};

/// Holds each integer of one width, a power of two, in its low and its high half.
class Halver final : public TypeReplacement {
 public:
  explicit Halver(unsigned width) : half_(width / 2) {}

 private:
  Types part_types(llvm::Type* type) const override {
    if (width_of(type) != 2 * half_) return {type};
    return Types(2, llvm::Type::getIntNTy(type->getContext(), half_));
  }

  Parts constant_parts(FoldingBuilder& at, llvm::Constant& constant) override {
    llvm::Type* type = at.getIntNTy(half_);
    return {at.CreateTrunc(&constant, type), at.CreateTrunc(at.CreateLShr(&constant, half_), type)};
  }

  /// Of two unsigned halves, from the products of their quarters.
  Value* high_product(FoldingBuilder& at, Value* a, Value* b) const {
    const auto low = [&](Value* x) { return at.CreateAnd(x, llvm::APInt::getLowBitsSet(half_, half_ / 2)); };
    const auto high = [&](Value* x) { return at.CreateLShr(x, half_ / 2); };
    Value* first = at.CreateAdd(at.CreateMul(high(a), low(b)), high(at.CreateMul(low(a), low(b))));
    Value* second = at.CreateAdd(at.CreateMul(low(a), high(b)), low(first));
    return at.CreateAdd(at.CreateAdd(at.CreateMul(high(a), high(b)), high(first)), high(second));
  }

  Parts shift(FoldingBuilder& at, Instruction::BinaryOps opcode, const Parts& value, Value* distance) const {
    const bool is_left = opcode == Instruction::Shl;
    // Bits move from the source half into the other.
    Value* source = value[is_left ? 0 : 1];
    Value* other = value[is_left ? 1 : 0];
    Value* within = at.CreateAnd(distance, half_ - 1);
    Value* is_far = at.CreateIsNotNull(at.CreateAnd(distance, half_));
    const auto backward = is_left ? Instruction::LShr : Instruction::Shl;
    // In two steps, because a shift by the whole width is undefined.
    Value* crossing = at.CreateBinOp(backward, at.CreateBinOp(backward, source, at.getIntN(half_, 1)),
                                     at.CreateXor(within, half_ - 1));
    Value* merged =
        at.CreateOr(at.CreateBinOp(is_left ? opcode : Instruction::LShr, other, within), crossing);
    Value* shifted = at.CreateBinOp(opcode, source, within);
    Value* filling = opcode == Instruction::AShr ? at.CreateAShr(source, half_ - 1) : at.getIntN(half_, 0);
    source = at.CreateSelect(is_far, filling, shifted);
    other = at.CreateSelect(is_far, shifted, merged);
    return is_left ? Parts{source, other} : Parts{other, source};
  }

  Parts rewrite(FoldingBuilder& at, Instruction& old) override {
    llvm::Type* const type = at.getIntNTy(half_);
    const Parts a = parts(at, old.getOperand(0));
    const Parts b = old.getNumOperands() > 1 ? parts(at, old.getOperand(1)) : Parts();
    const auto opcode = static_cast<Instruction::BinaryOps>(old.getOpcode());
    const auto each = [&](int half) { return at.CreateBinOp(opcode, a[half], b[half]); };
    switch (old.getOpcode()) {
      case Instruction::Load:
        return {access_piece(at, old, 0, type, nullptr), access_piece(at, old, half_ / 8, type, nullptr)};
      case Instruction::Store:
        return {access_piece(at, old, 0, type, a[0]), access_piece(at, old, half_ / 8, type, a[1])};
      case Instruction::Trunc: return {at.CreateTrunc(a[0], old.getType())};
      case Instruction::ZExt: return {at.CreateZExt(a[0], type), at.getIntN(half_, 0)};
      case Instruction::SExt: {
        Value* low = at.CreateSExt(a[0], type);
        return {low, at.CreateAShr(low, half_ - 1)};
      }
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: return {each(0), each(1)};
      case Instruction::Add: {
        Value* low = each(0);
        return {low, at.CreateAdd(each(1), at.CreateZExt(at.CreateICmpULT(low, a[0]), type))};
      }
      case Instruction::Sub:
        return {each(0), at.CreateSub(each(1), at.CreateZExt(at.CreateICmpULT(a[0], b[0]), type))};
      case Instruction::Mul:
        return {each(0), at.CreateAdd(high_product(at, a[0], b[0]),
                                      at.CreateAdd(at.CreateMul(a[0], b[1]), at.CreateMul(a[1], b[0])))};
      case Instruction::Shl:
      case Instruction::LShr:
      case Instruction::AShr: return shift(at, opcode, a, b[0]);
      case Instruction::ICmp: {
        const auto& comparison = llvm::cast<llvm::ICmpInst>(old);
        return {at.CreateSelect(at.CreateICmpEQ(a[1], b[1]),
                                at.CreateICmp(comparison.getUnsignedPredicate(), a[0], b[0]),
                                at.CreateICmp(comparison.getPredicate(), a[1], b[1]))};
      }
      default: refuse(old);
    }
  }

  unsigned half_;
};

/// The same result without an `i1` as a number, or null if the instruction has none.
Value* with_booleans_as_bytes(Instruction& old) {
  llvm::IRBuilder<> at(&old);
  const auto number = [&](Value* truth, llvm::Type* type, bool is_signed) {
    return at.CreateSelect(truth, llvm::ConstantInt::getSigned(type, is_signed ? -1 : 1),
                           llvm::Constant::getNullValue(type));
  };
  const auto byte = [&](unsigned operand, bool is_signed) {
    return number(old.getOperand(operand), at.getInt8Ty(), is_signed);
  };
  const auto truth = [&](Value* value) { return at.CreateIsNotNull(at.CreateAnd(value, 1)); };
  const auto* cast = llvm::dyn_cast<llvm::CastInst>(&old);

  if (old.getNumOperands() != 0 && width_of(old.getOperand(0)) == 1) {
    const bool is_signed = llvm::isa<llvm::SExtInst, llvm::SIToFPInst>(old);
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(old))
      return number(old.getOperand(0), old.getType(), is_signed);
    if (cast != nullptr) return at.CreateCast(cast->getOpcode(), byte(0, is_signed), old.getType());
    if (llvm::isa<llvm::StoreInst>(old)) return access_piece(at, old, 0, at.getInt8Ty(), byte(0, false));
    if (const auto* order = llvm::dyn_cast<llvm::ICmpInst>(&old))
      return at.CreateICmp(order->getPredicate(), byte(0, order->isSigned()), byte(1, order->isSigned()));
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&old); binary && !old.isBitwiseLogicOp())
      return truth(at.CreateBinOp(binary->getOpcode(), byte(0, false), byte(1, false)));
  } else if (width_of(&old) == 1) {
    if (llvm::isa<llvm::TruncInst>(old)) return truth(old.getOperand(0));
    if (cast != nullptr) return truth(at.CreateCast(cast->getOpcode(), old.getOperand(0), at.getInt8Ty()));
    if (llvm::isa<llvm::LoadInst>(old)) return truth(access_piece(at, old, 0, at.getInt8Ty(), nullptr));
  }
  return nullptr;
}

}  // namespace

void legalize_integers(llvm::Function& function) {
  Widener().run(function);
  unsigned widest = 0;
  for (const Instruction* instruction : instructions_of(function)) {
    widest = std::max(widest, width_of(instruction));
    for (const Value* operand : instruction->operands()) widest = std::max(widest, width_of(operand));
  }
  for (; widest > 64; widest /= 2) Halver(widest).run(function);
  for (Instruction* instruction : instructions_of(function)) {
    if (Value* replacement = with_booleans_as_bytes(*instruction))
      replace_instruction(*instruction, replacement);
  }
}

}  // namespace sluice::compiler
