// The scalar code that finds the base of a value with a stride, and its guard. The first lane may be
// inactive, and its value one that no work-item computes, so this code has no flags that would make overflow
// poison.

#include "tools/compiler/passes/vectorizer/widening.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

/// Whether `base + lane * step` stays within its type for every lane.
Value* does_not_wrap(VectorBuilder& builder, Value* base, std::int64_t step, bool is_signed) {
  if (step == 0) return builder.getTrue();
  const unsigned bits = base->getType()->getIntegerBitWidth();
  const APInt span(bits, step * (builder.lanes() - 1), true);
  if (step > 0) {
    const APInt largest = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    return builder.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, base,
                              builder.getInt(largest - span));
  }
  const APInt least = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  return builder.CreateICmp(is_signed ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE, base,
                            builder.getInt(least - span));
}

Value* combine_bases(VectorBuilder& builder, const Instruction& instruction, Value* left, Value* right) {
  // Bits that are disjoint in the active lanes need not be in the first.
  const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction);
  if (either && either->isDisjoint()) return builder.CreateAdd(left, right);
  return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), left, right);
}

Base linear_base(Widening& widening, Instruction& instruction) {
  VectorBuilder& builder = widening.builder;
  Value* guard = builder.getTrue();
  for (Value* operand : instruction.operand_values())
    guard = builder.both(guard, widening.base(operand).guard);
  const auto base_of = [&](Value* operand) { return widening.base(operand).value; };
  if (isa<BinaryOperator>(instruction)) {
    return {combine_bases(builder, instruction, base_of(instruction.getOperand(0)),
                          base_of(instruction.getOperand(1))),
            guard};
  }
  if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    return {builder.CreateCast(conversion->getOpcode(), base_of(conversion->getOperand(0)),
                               conversion->getType()),
            guard};
  Instruction* const same = widening.copy(instruction, base_of);
  same->dropPoisonGeneratingFlags();
  return {same, guard};
}

/// Computes the value in the wider type as far as its arithmetic cannot overflow. Only what is left needs a
/// guard, and many indices then share it.
Base extended_base(Widening& widening, Value* value, Type* type, bool is_signed) {
  VectorBuilder& builder = widening.builder;
  const Stride stride = *widening.strides.of(value);
  if (stride.step != 0 && stride.rule == Stride::Rule::linear && Strides::extends_through(value, is_signed)) {
    auto& instruction = *cast<Instruction>(value);
    if (isa<TruncInst>(instruction)) {
      const Base whole = widening.base(instruction.getOperand(0));
      if (whole.value->getType()->getIntegerBitWidth() >= type->getIntegerBitWidth())
        return {builder.CreateTrunc(whole.value, type), whole.guard};
    } else {
      const Base left = extended_base(widening, instruction.getOperand(0), type, is_signed);
      const Base right = extended_base(widening, instruction.getOperand(1), type, is_signed);
      return {combine_bases(builder, instruction, left.value, right.value),
              builder.both(left.guard, right.guard)};
    }
  }
  const Base narrow = widening.base(value);
  Value* const fits = does_not_wrap(builder, narrow.value, stride.step, is_signed);
  return {builder.CreateIntCast(narrow.value, type, is_signed),
          isa<Constant>(fits) ? builder.both(fits, narrow.guard)
                              : builder.both(narrow.guard, builder.CreateFreeze(fits))};
}

/// For a dividend below 2^31, by a product with 2^63 / divisor, rounded up. Floating point finds that factor,
/// because LLVM moves no integer division out of a loop unless every iteration runs it.
Value* small_quotient(VectorBuilder& builder, Value* dividend, Value* divisor) {
  Type* const real = builder.getDoubleTy();
  Type* const product = builder.getInt128Ty();
  Value* const ratio =
      builder.CreateFDiv(ConstantFP::get(real, 0x1p63 + 0x1p13), builder.CreateUIToFP(divisor, real));
  Value* const factor = builder.CreateAdd(
      builder.CreateFreeze(builder.CreateFPToUI(ratio, builder.getInt64Ty())), builder.getInt64(1));
  Value* const twice = builder.CreateShl(builder.CreateZExt(dividend, builder.getInt64Ty()), 1);
  Value* const scaled =
      builder.CreateMul(builder.CreateZExt(twice, product), builder.CreateZExt(factor, product));
  return builder.CreateTrunc(builder.CreateLShr(scaled, 64), dividend->getType());
}

Base divided_base(Widening& widening, Instruction& instruction) {
  VectorBuilder& builder = widening.builder;
  const Division division = *Division::of(instruction);
  const std::int64_t step = widening.strides.of(instruction.getOperand(0))->step;
  const Base dividend = widening.base(instruction.getOperand(0));
  Value* const second = widening.scalar(instruction.getOperand(1));
  Type* const type = instruction.getType();
  Value* const divisor = division.divisor ? widening.scalar(division.divisor)
                                          : builder.CreateShl(ConstantInt::get(type, 1), second);

  Value* holds = does_not_wrap(builder, dividend.value, step, division.is_signed);
  Value* quotient = nullptr;
  if (instruction.isShift()) {
    quotient = combine_bases(builder, instruction, dividend.value, second);
  } else {
    if (isa<Constant>(divisor) || type->getIntegerBitWidth() < 32) {
      quotient = builder.CreateUDiv(dividend.value, divisor);
    } else {
      quotient = small_quotient(builder, dividend.value, divisor);
      holds = builder.both(holds, builder.CreateICmpULE(dividend.value, ConstantInt::get(type, INT32_MAX)));
    }
    if (division.is_signed)
      holds = builder.both(holds, builder.CreateIsNotNeg(builder.CreateOr(dividend.value, divisor)));
  }
  Value* const remainder = builder.CreateSub(dividend.value, builder.CreateMul(quotient, divisor));
  const auto* constant = dyn_cast<ConstantInt>(divisor);
  if (step != 0 && !(constant && constant->getSExtValue() > 0 && step % constant->getSExtValue() == 0)) {
    Value* const last = builder.CreateAdd(remainder, ConstantInt::get(type, step * (builder.lanes() - 1)));
    holds = builder.both(holds, builder.CreateICmpULT(last, divisor));
  }
  return {division.gives_remainder ? remainder : quotient,
          builder.both(dividend.guard, builder.CreateFreeze(holds))};
}

Base observed_base(Widening& widening, Instruction& instruction, std::int64_t step) {
  VectorBuilder& builder = widening.builder;
  Value* const lanes = builder.CreateFreeze(widening.vector(&instruction));
  Value* const first = builder.CreateExtractElement(lanes, std::uint64_t{0});
  Value* const strays =
      builder.both(widening.mask, builder.CreateICmpNE(lanes, builder.sequence(first, step)));
  return {first, builder.CreateNot(builder.any(strays))};
}

}  // namespace

Base derive_base(Widening& widening, Instruction& instruction, const Stride& stride) {
  Base base;
  switch (stride.rule) {
    case Stride::Rule::linear: base = linear_base(widening, instruction); break;
    case Stride::Rule::extended:
      base = extended_base(widening, instruction.getOperand(0), instruction.getType(),
                           Strides::extends_signed(cast<CastInst>(instruction)));
      break;
    case Stride::Rule::divided: base = divided_base(widening, instruction); break;
    case Stride::Rule::observed: base = observed_base(widening, instruction, stride.step); break;
  }
  if (stride.is_certain) base.guard = widening.builder.getTrue();
  return base;
}

}  // namespace sluice::compiler::vectorizer
