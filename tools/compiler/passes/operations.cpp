#include "tools/compiler/passes/operations.hpp"

#include <llvm/ADT/APSInt.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

#include <bit>
#include <cmath>

#include "tools/compiler/passes/type_replacement.hpp"

namespace sluice::compiler {
namespace {

using llvm::APInt;
using llvm::Instruction;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

/// Builds what stands for one instruction. Each formula may use intrinsics that a later round expands.
class Expansion {
 public:
  explicit Expansion(Instruction& old) : old_(old), at_(&old), type_(old.getType()) {}

  /// Null if the instruction may stay.
  Value* build() {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&old_)) return of_intrinsic(*call);
    return wide_conversion();
  }

  Value* wide_conversion() {
    if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(old_) && bits_in(&old_) > 64) return to_wide_integer();
    if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(old_) && bits_in(operand(0)) > 64)
      return from_wide_integer();
    return nullptr;
  }

 private:
  static unsigned bits_in(const Value* value) { return value->getType()->getScalarSizeInBits(); }
  static Value* like(const Value* model, const APInt& value) {
    return llvm::ConstantInt::get(model->getType(), value);
  }
  static Value* like(const Value* model, std::uint64_t value) {
    return like(model, APInt(64, value).zextOrTrunc(bits_in(model)));
  }
  Value* operand(unsigned index) const { return old_.getOperand(index); }
  Value* pair(Value* first, Value* second) {
    return at_.CreateInsertValue(at_.CreateInsertValue(llvm::PoisonValue::get(type_), first, 0), second, 1);
  }
  Value* leading_zeros(Value* x) {
    return at_.CreateIntrinsic(x->getType(), intrinsic::ctlz, {x, at_.getFalse()});
  }
  Value* ones(Value* x) { return at_.CreateIntrinsic(x->getType(), intrinsic::ctpop, {x}); }

  Value* of_intrinsic(llvm::IntrinsicInst& call) {
    if (call.arg_empty()) return nullptr;
    Value* const x = operand(0);
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
      return at_.CreateSelect(at_.CreateICmp(extreme->getPredicate(), x, operand(1)), x, operand(1));
    if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) {
      return at_.CreateSub(at_.CreateZExt(at_.CreateICmp(order->getGTPredicate(), x, operand(1)), type_),
                           at_.CreateZExt(at_.CreateICmp(order->getLTPredicate(), x, operand(1)), type_));
    }
    if (const auto* arithmetic = llvm::dyn_cast<llvm::BinaryOpIntrinsic>(&call)) return checked(*arithmetic);
    const bool is_word = bits_in(x) == 32 || bits_in(x) == 64;
    switch (call.getIntrinsicID()) {
      case intrinsic::abs: return at_.CreateSelect(at_.CreateIsNeg(x), at_.CreateNeg(x), x);
      case intrinsic::fshl: return funnel_shift(Instruction::Shl);
      case intrinsic::fshr: return funnel_shift(Instruction::LShr);
      case intrinsic::bswap: return reversed(x, 8);
      case intrinsic::bitreverse: return reversed(x, 1);
      case intrinsic::cttz: return ones(at_.CreateAnd(at_.CreateNot(x), at_.CreateSub(x, like(x, 1))));
      case intrinsic::ctpop: return is_word ? nullptr : ones_by_words(x);
      case intrinsic::ctlz: return is_word ? nullptr : leading_zeros_by_words(x);
      case intrinsic::is_fpclass:
        return is_in_class(x, llvm::cast<llvm::ConstantInt>(operand(1))->getZExtValue());
      case intrinsic::fptosi_sat: return saturated_conversion(x, true);
      case intrinsic::fptoui_sat: return saturated_conversion(x, false);
      case intrinsic::ptrmask: {
        Value* excess = at_.CreateAnd(at_.CreatePtrToInt(x, at_.getInt64Ty()), at_.CreateNot(operand(1)));
        return at_.CreatePtrAdd(x, at_.CreateNeg(excess));
      }
      case intrinsic::canonicalize:
      case intrinsic::arithmetic_fence:
      case intrinsic::launder_invariant_group:
      case intrinsic::strip_invariant_group:
      case intrinsic::ptr_annotation: return x;
      default: return nullptr;
    }
  }

  /// Arithmetic that reports overflow, or saturates.
  Value* checked(const llvm::BinaryOpIntrinsic& call) {
    Value* const a = call.getLHS();
    Value* const b = call.getRHS();
    const auto opcode = call.getBinaryOp();
    const unsigned width = bits_in(a);
    Value* result = at_.CreateBinOp(opcode, a, b);
    Value* overflows = nullptr;
    if (opcode == Instruction::Mul) {
      const auto wide = [&](Value* x) {
        return at_.CreateIntCast(x, at_.getIntNTy(2 * width), call.isSigned());
      };
      overflows = at_.CreateICmpNE(at_.CreateMul(wide(a), wide(b)), wide(result));
    } else if (!call.isSigned()) {
      overflows = opcode == Instruction::Add ? at_.CreateICmpULT(result, a) : at_.CreateICmpULT(a, b);
    } else {
      // The result lies on the other side of `a` than the sign of `b` says.
      overflows =
          at_.CreateXor(at_.CreateIsNeg(b), opcode == Instruction::Add ? at_.CreateICmpSLT(result, a)
                                                                       : at_.CreateICmpSGT(result, a));
    }
    if (llvm::isa<llvm::WithOverflowInst>(call)) return pair(result, overflows);
    Value* limit =
        call.isSigned()
            ? at_.CreateXor(at_.CreateAShr(a, width - 1), APInt::getSignedMaxValue(width))
            : like(a, opcode == Instruction::Add ? APInt::getMaxValue(width) : APInt::getZero(width));
    return at_.CreateSelect(overflows, limit, result);
  }

  Value* funnel_shift(Instruction::BinaryOps direction) {
    const unsigned width = bits_in(&old_);
    const bool is_left = direction == Instruction::Shl;
    if (width == 1) return operand(is_left ? 0 : 1);
    Value* distance = at_.CreateURem(operand(2), like(&old_, width));
    const auto backward = is_left ? Instruction::LShr : Instruction::Shl;
    // In two steps, because a shift by the whole width is undefined.
    Value* entering =
        at_.CreateBinOp(backward, at_.CreateBinOp(backward, operand(is_left ? 1 : 0), like(&old_, 1)),
                        at_.CreateSub(like(&old_, width - 1), distance));
    return at_.CreateOr(at_.CreateBinOp(direction, operand(is_left ? 0 : 1), distance), entering);
  }

  /// With its groups of `unit` bits in reverse order.
  Value* reversed(Value* x, unsigned unit) {
    const unsigned width = std::bit_ceil(bits_in(x));
    Value* bits = at_.CreateZExt(x, at_.getIntNTy(width));
    for (; unit < width; unit *= 2) {
      const APInt lower = APInt::getSplat(width, APInt::getLowBitsSet(2 * unit, unit));
      bits = at_.CreateOr(at_.CreateShl(at_.CreateAnd(bits, lower), unit),
                          at_.CreateAnd(at_.CreateLShr(bits, unit), lower));
    }
    return at_.CreateTrunc(at_.CreateLShr(bits, width - bits_in(x)), type_);
  }

  Value* word_at(Value* x, unsigned bit) {
    return at_.CreateZExtOrTrunc(at_.CreateLShr(x, bit), at_.getIntNTy(bits_in(x) < 32 ? 32 : 64));
  }

  Value* ones_by_words(Value* x) {
    Value* count = ones(word_at(x, 0));
    for (unsigned bit = 64; bit < bits_in(x); bit += 64) count = at_.CreateAdd(count, ones(word_at(x, bit)));
    return at_.CreateZExtOrTrunc(count, type_);
  }

  Value* leading_zeros_by_words(Value* x) {
    Value* count = like(word_at(x, 0), bits_in(x));
    for (unsigned bit = 0; bit < bits_in(x); bit += 64) {
      Value* word = word_at(x, bit);
      Value* above = like(word, std::uint64_t{bits_in(x)} - bit - bits_in(word));
      count = at_.CreateSelect(at_.CreateIsNull(word), count, at_.CreateAdd(leading_zeros(word), above));
    }
    return at_.CreateZExtOrTrunc(count, type_);
  }

  /// The magnitudes of a class of numbers are a range of bit patterns.
  Value* is_in_class(Value* x, std::uint64_t classes) {
    const llvm::fltSemantics& format = x->getType()->getFltSemantics();
    const unsigned width = bits_in(x);
    const APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
    const APInt sign = APInt::getSignMask(width);
    struct Class {
      std::uint64_t positive;
      std::uint64_t negative;
      APInt end;
    };
    Value* bits = at_.CreateBitCast(x, at_.getIntNTy(width));
    Value* result = at_.getFalse();
    APInt begin(width, 0);
    for (const Class& each : {Class{llvm::fcPosZero, llvm::fcNegZero, APInt(width, 1)},
                              {llvm::fcPosSubnormal, llvm::fcNegSubnormal,
                               llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt()},
                              {llvm::fcPosNormal, llvm::fcNegNormal, infinity},
                              {llvm::fcPosInf, llvm::fcNegInf, infinity + 1},
                              {llvm::fcSNan, llvm::fcSNan, llvm::APFloat::getQNaN(format).bitcastToAPInt()},
                              {llvm::fcQNan, llvm::fcQNan, sign}}) {
      const auto include = [&](const APInt& first) {
        result = at_.CreateOr(
            result, at_.CreateICmpULT(at_.CreateSub(bits, like(bits, first)), like(bits, each.end - begin)));
      };
      if ((classes & each.positive) != 0) include(begin);
      if ((classes & each.negative) != 0) include(begin | sign);
      begin = each.end;
    }
    return result;
  }

  Value* saturated_conversion(Value* x, bool is_signed) {
    const unsigned width = bits_in(&old_);
    const double end = std::ldexp(1.0, static_cast<int>(is_signed ? width - 1 : width));
    Value* result = is_signed ? at_.CreateFPToSI(x, type_) : at_.CreateFPToUI(x, type_);
    result = at_.CreateSelect(at_.CreateFCmpOLE(x, llvm::ConstantFP::get(x->getType(), is_signed ? -end : 0)),
                              like(&old_, llvm::APSInt::getMinValue(width, !is_signed)), result);
    result = at_.CreateSelect(at_.CreateFCmpOGE(x, llvm::ConstantFP::get(x->getType(), end)),
                              like(&old_, llvm::APSInt::getMaxValue(width, !is_signed)), result);
    return at_.CreateSelect(at_.CreateFCmpUNO(x, x), like(&old_, 0), result);
  }

  /// The significand, moved by the exponent.
  Value* to_wide_integer() {
    const llvm::fltSemantics& format = operand(0)->getType()->getFltSemantics();
    const unsigned fraction = llvm::APFloat::semanticsPrecision(format) - 1;
    const unsigned width = bits_in(operand(0));
    Value* bits = at_.CreateBitCast(operand(0), at_.getIntNTy(width));
    Value* exponent = at_.CreateLShr(at_.CreateShl(bits, 1), fraction + 1);
    Value* significand = at_.CreateOr(at_.CreateAnd(bits, APInt::getLowBitsSet(width, fraction)),
                                      APInt::getOneBitSet(width, fraction));
    Value* distance =
        at_.CreateSub(exponent, like(bits, llvm::APFloat::semanticsMaxExponent(format) + fraction));
    Value* right = at_.CreateBinaryIntrinsic(intrinsic::umin, at_.CreateNeg(distance), like(bits, width - 1));
    Value* magnitude =
        at_.CreateSelect(at_.CreateIsNeg(distance), at_.CreateZExt(at_.CreateLShr(significand, right), type_),
                         at_.CreateShl(at_.CreateZExt(significand, type_), at_.CreateZExt(distance, type_)));
    return at_.CreateSelect(at_.CreateIsNeg(bits), at_.CreateNeg(magnitude), magnitude);
  }

  /// The leading 64 bits round as the whole does, if their last says whether any later one is set.
  Value* from_wide_integer() {
    Value* x = operand(0);
    Value* is_negative = llvm::isa<llvm::SIToFPInst>(old_) ? at_.CreateIsNeg(x) : at_.getFalse();
    x = at_.CreateSelect(is_negative, at_.CreateNeg(x), x);
    Value* dropped =
        at_.CreateBinaryIntrinsic(intrinsic::usub_sat, like(x, bits_in(x) - 64), leading_zeros(x));
    Value* kept = at_.CreateLShr(x, dropped);
    Value* is_inexact = at_.CreateICmpNE(at_.CreateShl(kept, dropped), x);
    Value* word =
        at_.CreateOr(at_.CreateTrunc(kept, at_.getInt64Ty()), at_.CreateZExt(is_inexact, at_.getInt64Ty()));
    const llvm::fltSemantics& format = type_->getFltSemantics();
    Value* exponent = at_.CreateTrunc(dropped, at_.getIntNTy(bits_in(&old_)));
    Value* bias = like(exponent, llvm::APFloat::semanticsMaxExponent(format));
    exponent = at_.CreateAdd(at_.CreateBinaryIntrinsic(intrinsic::umin, exponent, bias), bias);
    Value* scale = at_.CreateShl(exponent, llvm::APFloat::semanticsPrecision(format) - 1);
    Value* magnitude = at_.CreateFMul(at_.CreateUIToFP(word, type_), at_.CreateBitCast(scale, type_));
    return at_.CreateSelect(is_negative, at_.CreateFNeg(magnitude), magnitude);
  }

  Instruction& old_;
  FoldingBuilder at_;
  llvm::Type* type_;
};

}  // namespace

void expand_wide_conversions(llvm::Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (Value* replacement = Expansion(*instruction).wide_conversion())
      replace_instruction(*instruction, replacement);
  }
}

void expand_operations(llvm::Function& function) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Instruction* instruction : instructions_of(function)) {
      if (instruction->isIntDivRem() && instruction->getType()->getScalarSizeInBits() > 64) {
        const bool divides =
            llvm::is_contained({Instruction::SDiv, Instruction::UDiv}, instruction->getOpcode());
        (divides ? llvm::expandDivision
                 : llvm::expandRemainder)(llvm::cast<llvm::BinaryOperator>(instruction));
        changed = true;
      } else if (Value* replacement = Expansion(*instruction).build()) {
        replace_instruction(*instruction, replacement);
        changed = true;
      }
    }
  }
}

}  // namespace sluice::compiler
