// Instructions that neither call nor touch memory.

#include "tools/compiler/passes/vectorizer/widening.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// For at most 32 bits, where the quotient of two doubles, cut to an integer, is exact.
Value* divide_as_doubles(VectorBuilder& builder, Value* dividend, Value* divisor, const Division& division) {
  Type* const doubles = builder.wide(builder.getDoubleTy());
  const auto to_double = division.is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Value* const exact = builder.CreateFDiv(builder.CreateCast(to_double, dividend, doubles),
                                          builder.CreateCast(to_double, divisor, doubles));
  Value* const quotient = builder.CreateCast(division.is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                             exact, dividend->getType());
  return division.gives_remainder ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor))
                                  : quotient;
}

/// Vector units do not divide integers, though LLVM multiplies in place of most divisions by a constant.
Value* divide_lanes(Widening& widening, Instruction& instruction) {
  VectorBuilder& builder = widening.builder;
  const Division division = *Division::of(instruction);
  const auto* constant = dyn_cast<ConstantInt>(division.divisor);
  const bool multiplies = constant && constant->getValue().sgt(0);
  const auto divide = [&](Value* dividend, Value* divisor, const Division& how) {
    if (multiplies) {
      if (how.is_signed)
        return how.gives_remainder ? builder.CreateSRem(dividend, divisor)
                                   : builder.CreateSDiv(dividend, divisor);
      return how.gives_remainder ? builder.CreateURem(dividend, divisor)
                                 : builder.CreateUDiv(dividend, divisor);
    }
    // An inactive lane may divide by zero, which would raise the floating-point exception.
    if (widening.divergence.varies(division.divisor))
      divisor = builder.CreateSelect(widening.mask, divisor, ConstantInt::get(divisor->getType(), 1));
    return divide_as_doubles(builder, dividend, divisor, how);
  };

  Value* const dividend = widening.vector(instruction.getOperand(0));
  Value* const divisor = widening.vector(division.divisor);
  if (instruction.getType()->getIntegerBitWidth() <= 32 || (multiplies && constant->getValue().isPowerOf2()))
    return divide(dividend, divisor, division);
  // Most 64-bit operands are indices, and small.
  Value* const large = builder.CreateICmpUGT(builder.CreateOr(dividend, divisor),
                                             ConstantInt::get(dividend->getType(), INT32_MAX));
  return builder.choose(
      builder.CreateFreeze(
          builder.CreateNot(builder.any(builder.both(widening.mask, builder.CreateFreeze(large))))),
      [&] {
        Type* const words = builder.wide(builder.getInt32Ty());
        Value* const narrow =
            divide(builder.CreateTrunc(dividend, words), builder.CreateTrunc(divisor, words),
                   {division.divisor, division.gives_remainder, !multiplies});
        return builder.CreateZExt(narrow, dividend->getType());
      },
      [&] { return widening.replicate(instruction); });
}

Value* widen_division(Widening& widening, Instruction& instruction) {
  const auto in_full = [&] { return divide_lanes(widening, instruction); };
  const std::optional<Stride> stride = widening.strides.of(&instruction);
  if (!stride) return in_full();
  const Base base = widening.base(&instruction);
  return widening.builder.choose(
      base.guard, [&] { return widening.builder.sequence(base.value, stride->step); }, in_full);
}

/// Between a short vector and a scalar, or two short vectors, through an integer of their size.
Value* widen_repacking(Widening& widening, BitCastInst& cast) {
  VectorBuilder& builder = widening.builder;
  Type* const whole = builder.wide(builder.getIntNTy(cast.getType()->getPrimitiveSizeInBits()));
  const auto integers_for = [&](Type* type) {
    return builder.wide(builder.getIntNTy(type->getScalarSizeInBits()));
  };
  Value* const source = widening.vector(cast.getOperand(0));

  Value* bits = Constant::getNullValue(whole);
  if (const auto* from = dyn_cast<FixedVectorType>(cast.getSrcTy())) {
    for (unsigned i = 0; i != from->getNumElements(); ++i) {
      // A part that was never set must not spoil the others.
      Value* const part = builder.CreateFreeze(builder.CreateExtractValue(source, i));
      Value* const low =
          builder.CreateZExt(builder.CreateBitCast(part, integers_for(cast.getSrcTy())), whole);
      bits = builder.CreateOr(bits, builder.CreateShl(low, std::uint64_t{i} * from->getScalarSizeInBits()));
    }
  } else {
    bits = builder.CreateBitCast(source, whole);
  }

  const auto* to = dyn_cast<FixedVectorType>(cast.getDestTy());
  if (!to) return builder.CreateBitCast(bits, builder.wide(cast.getDestTy()));
  Value* parts = PoisonValue::get(builder.wide(cast.getDestTy()));
  for (unsigned i = 0; i != to->getNumElements(); ++i) {
    Value* const low = builder.CreateLShr(bits, std::uint64_t{i} * to->getScalarSizeInBits());
    Value* const part = builder.CreateTrunc(low, integers_for(cast.getDestTy()));
    parts =
        builder.CreateInsertValue(parts, builder.CreateBitCast(part, builder.wide(to->getElementType())), i);
  }
  return parts;
}

/// Null unless the instruction takes a value apart or puts one together.
Value* widen_parts(Widening& widening, Instruction& instruction) {
  VectorBuilder& builder = widening.builder;
  const auto operand = [&](unsigned index) { return widening.vector(instruction.getOperand(index)); };
  if (const auto* extraction = dyn_cast<ExtractValueInst>(&instruction))
    return builder.CreateExtractValue(operand(0), extraction->getIndices());
  if (const auto* insertion = dyn_cast<InsertValueInst>(&instruction))
    return builder.CreateInsertValue(operand(0), operand(1), insertion->getIndices());
  if (!isa<ExtractElementInst, InsertElementInst>(instruction)) return nullptr;

  const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  if (!index || index->uge(cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements()))
    return nullptr;
  const auto part = static_cast<unsigned>(index->getZExtValue());
  return isa<ExtractElementInst>(instruction) ? builder.CreateExtractValue(operand(0), part)
                                              : builder.CreateInsertValue(operand(0), operand(1), part);
}

/// Null unless LLVM has the same instruction for vectors.
Value* widen_elementwise(Widening& widening, Instruction& instruction) {
  VectorBuilder& builder = widening.builder;
  const auto operand = [&](unsigned index) { return widening.vector(instruction.getOperand(index)); };
  const auto either_form = [&](Value* value) {
    return widening.divergence.varies(value) ? widening.vector(value) : widening.scalar(value);
  };
  if (const auto* binary = dyn_cast<BinaryOperator>(&instruction))
    return builder.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
  if (const auto* comparison = dyn_cast<CmpInst>(&instruction))
    return builder.CreateCmp(comparison->getPredicate(), operand(0), operand(1));
  if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    return builder.CreateCast(conversion->getOpcode(), operand(0), builder.wide(instruction.getType()));
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    return builder.CreateGEP(address->getSourceElementType(), either_form(address->getPointerOperand()),
                             map_to_vector(address->indices(), either_form));
  }
  if (isa<SelectInst>(instruction))
    return builder.blend(either_form(instruction.getOperand(0)), operand(1), operand(2));
  if (isa<FreezeInst>(instruction)) return builder.CreateFreeze(operand(0));
  return instruction.getOpcode() == Instruction::FNeg ? builder.CreateFNeg(operand(0)) : nullptr;
}

}  // namespace

Value* widen_arithmetic(Widening& widening, Instruction& instruction) {
  if (Value* parts = widen_parts(widening, instruction)) return parts;
  const auto is_short_vector = [](const Value* value) { return value->getType()->isVectorTy(); };
  if (is_short_vector(&instruction) || any_of(instruction.operand_values(), is_short_vector)) {
    auto* const repacking = dyn_cast<BitCastInst>(&instruction);
    const bool fits_a_word = repacking && repacking->getType()->getPrimitiveSizeInBits() <= 64;
    return fits_a_word ? widen_repacking(widening, *repacking) : widening.replicate(instruction);
  }
  if (instruction.isIntDivRem()) return widen_division(widening, instruction);

  BasicBlock* const block = widening.builder.GetInsertBlock();
  Value* const wide = widen_elementwise(widening, instruction);
  if (!wide) return widening.replicate(instruction);
  // Where the builder has folded it, the result is an older instruction, which has its own flags.
  if (!block->empty() && wide == &block->back() && block->back().getOpcode() == instruction.getOpcode() &&
      wide->use_empty()) {
    block->back().copyIRFlags(&instruction);
  }
  return wide;
}

}  // namespace sluice::compiler::vectorizer
