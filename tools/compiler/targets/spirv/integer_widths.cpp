#include "tools/compiler/targets/spirv/integer_widths.hpp"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>

#include <algorithm>
#include <bit>
#include <map>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

unsigned width_of(const Value* value) {
  return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 0;
}

bool is_odd(const Value* value) {
  const unsigned width = width_of(value);
  return width > 1 && (width < 8 || width > 64 || !std::has_single_bit(width));
}

/// The type that holds the value.
llvm::Type* wide_type(const Value* value) {
  if (!is_odd(value)) return value->getType();
  if (width_of(value) > 64)
    throw Failure(fmt::format("it computes with integers of {} bits", width_of(value)));
  return llvm::Type::getIntNTy(value->getContext(), std::max(8U, std::bit_ceil(width_of(value))));
}

class Widener {
 public:
  explicit Widener(llvm::Function& function) {
    auto affected = instructions_of(function);
    std::erase_if(affected,
                  [](Instruction* one) { return !is_odd(one) && llvm::none_of(one->operands(), is_odd); });
    for (Instruction* instruction : affected) rewritten(instruction);
    for (Instruction* instruction : affected) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr) continue;
      for (const auto [incoming, from] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        Builder at(from->getTerminator());
        llvm::cast<llvm::PHINode>(rewritten(phi))->addIncoming(wide(at, incoming), from);
      }
    }
    for (Instruction* old : affected)
      replace_instruction(*old, is_odd(old) ? llvm::PoisonValue::get(old->getType()) : rewritten(old));
  }

 private:
  Value* rewritten(Instruction* instruction) {
    if (!done_.contains(instruction)) done_[instruction] = rewrite(instruction);
    return done_[instruction];
  }

  Value* wide(Builder& at, Value* value) {
    if (!is_odd(value)) return value;
    if (auto* instruction = llvm::dyn_cast<Instruction>(value)) return rewritten(instruction);
    return at.CreateZExt(value, wide_type(value));
  }

  /// With the sign in the excess bits.
  Value* wide_signed(Builder& at, Value* value) {
    if (!is_odd(value)) return value;
    const unsigned excess = wide_type(value)->getIntegerBitWidth() - width_of(value);
    return at.CreateAShr(at.CreateShl(wide(at, value), excess), excess);
  }

  static Value* masked(Builder& at, Value* value, Value* original) {
    return is_odd(original) ? at.CreateAnd(value, (1ULL << width_of(original)) - 1) : value;
  }

  static Value* load(Builder& at, Value* original, Value* pointer) {
    llvm::Type* type = wide_type(original);
    Value* value = llvm::Constant::getNullValue(type);
    for (unsigned bit = 0; bit < width_of(original); bit += 8) {
      Value* byte = at.CreateLoad(at.getInt8Ty(), at.CreatePtrAdd(pointer, at.getInt64(bit / 8)));
      value = at.CreateOr(at.CreateShl(at.CreateZExt(byte, type), bit), value);
    }
    return masked(at, value, original);
  }

  Value* store(Builder& at, Value* value, Value* pointer) {
    Value* last = nullptr;
    for (unsigned bit = 0; bit < width_of(value); bit += 8) {
      Value* byte = at.CreateTrunc(at.CreateLShr(wide(at, value), bit), at.getInt8Ty());
      last = at.CreateStore(byte, at.CreatePtrAdd(pointer, at.getInt64(bit / 8)));
    }
    return last;
  }

  Value* rewrite(Instruction* old) {
    Builder at(old);
    const llvm::SmallVector<Value*> in(old->operands());
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(old)) {
      const auto opcode = binary->getOpcode();
      const bool is_signed =
          llvm::is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, opcode);
      const auto extend = is_signed ? &Widener::wide_signed : &Widener::wide;
      return masked(at, at.CreateBinOp(opcode, (this->*extend)(at, in[0]), (this->*extend)(at, in[1])), old);
    }
    switch (old->getOpcode()) {
      case Instruction::PHI: return at.CreatePHI(wide_type(old), old->getNumOperands());
      case Instruction::Load: return load(at, old, in[0]);
      case Instruction::Store: return store(at, in[0], in[1]);
      case Instruction::Select: return at.CreateSelect(in[0], wide(at, in[1]), wide(at, in[2]));
      case Instruction::Trunc:
      case Instruction::ZExt: return masked(at, at.CreateZExtOrTrunc(wide(at, in[0]), wide_type(old)), old);
      case Instruction::SExt: return masked(at, at.CreateSExt(wide_signed(at, in[0]), wide_type(old)), old);
      case Instruction::UIToFP: return at.CreateUIToFP(wide(at, in[0]), old->getType());
      case Instruction::SIToFP: return at.CreateSIToFP(wide_signed(at, in[0]), old->getType());
      case Instruction::ICmp: {
        const auto* comparison = llvm::cast<llvm::ICmpInst>(old);
        const auto extend = comparison->isSigned() ? &Widener::wide_signed : &Widener::wide;
        return at.CreateICmp(comparison->getPredicate(), (this->*extend)(at, in[0]),
                             (this->*extend)(at, in[1]));
      }
      default: throw Failure("it uses an integer of a width that SPIR-V lacks");
    }
  }

  std::map<Value*, Value*> done_;
};

}  // namespace

void widen_odd_integers(llvm::Function& function) { const Widener widener(function); }

}  // namespace sluice::compiler
