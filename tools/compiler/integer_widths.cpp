#include "integer_widths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "system.hpp"

namespace sluice::compiler {
namespace {

using llvm::Opcode;

unsigned width_of(Value* value) {
  llvm::Type* type = llvm::TypeOf(value);
  return llvm::GetTypeKind(type) == llvm::TypeKind::integer ? llvm::GetIntTypeWidth(type) : 0;
}

bool is_odd(Value* value) {
  const unsigned width = width_of(value);
  return width > 1 && (width < 8 || width > 64 || !std::has_single_bit(width));
}

llvm::Type* integer_type(Value* near, unsigned width) {
  return llvm::IntTypeInContext(llvm::GetTypeContext(llvm::TypeOf(near)), width);
}

/// The type that holds the value.
llvm::Type* wide_type(Value* value) {
  if (!is_odd(value)) return llvm::TypeOf(value);
  if (width_of(value) > 64)
    throw Failure(fmt::format("it computes with integers of {} bits", width_of(value)));
  return integer_type(value, std::max(8U, std::bit_ceil(width_of(value))));
}

class Widener {
 public:
  explicit Widener(Value* function) {
    Values affected = instructions_of(function);
    std::erase_if(affected,
                  [](Value* one) { return !is_odd(one) && std::ranges::none_of(operands_of(one), is_odd); });
    for (Value* instruction : affected) rewritten(instruction);
    for (Value* phi : affected) {
      if (llvm::GetInstructionOpcode(phi) != Opcode::phi) continue;
      for (unsigned i = 0; Value* incoming : operands_of(phi)) {
        llvm::Block* from = llvm::GetIncomingBlock(phi, i++);
        Value* value = wide(Inserter(llvm::GetBasicBlockTerminator(from)), incoming);
        llvm::AddIncoming(rewritten(phi), &value, &from, 1);
      }
    }
    for (Value* old : affected)
      replace_instruction(old, is_odd(old) ? llvm::GetPoison(llvm::TypeOf(old)) : rewritten(old));
  }

 private:
  Value* rewritten(Value* instruction) {
    if (!done_.contains(instruction)) done_[instruction] = rewrite(Inserter(instruction), instruction);
    return done_[instruction];
  }

  Value* wide(const Inserter& at, Value* value) {
    if (!is_odd(value)) return value;
    if (llvm::IsAInstruction(value) != nullptr) return rewritten(value);
    return llvm::BuildIntCast2(at, value, wide_type(value), 0, "");
  }

  /// With the sign in the excess bits.
  Value* wide_signed(const Inserter& at, Value* value) {
    if (!is_odd(value)) return value;
    llvm::Type* type = wide_type(value);
    Value* excess = llvm::ConstInt(type, llvm::GetIntTypeWidth(type) - width_of(value), 0);
    return llvm::BuildBinOp(at, Opcode::ashr, llvm::BuildBinOp(at, Opcode::shl, wide(at, value), excess, ""),
                            excess, "");
  }

  static Value* masked(const Inserter& at, Value* value, Value* original) {
    if (!is_odd(original)) return value;
    return llvm::BuildBinOp(at, Opcode::and_, value,
                            llvm::ConstInt(llvm::TypeOf(value), (1ULL << width_of(original)) - 1, 0), "");
  }

  static Value* byte_address(const Inserter& at, Value* pointer, unsigned byte) {
    Value* offset = llvm::ConstInt(integer_type(pointer, 64), byte, 0);
    return llvm::BuildGEP2(at, integer_type(pointer, 8), pointer, &offset, 1, "");
  }

  static Value* load(const Inserter& at, Value* original, Value* pointer) {
    llvm::Type* type = wide_type(original);
    Value* value = llvm::ConstNull(type);
    for (unsigned bit = 0; bit < width_of(original); bit += 8) {
      Value* byte = llvm::BuildLoad2(at, integer_type(pointer, 8), byte_address(at, pointer, bit / 8), "");
      Value* part = llvm::BuildBinOp(at, Opcode::shl, llvm::BuildIntCast2(at, byte, type, 0, ""),
                                     llvm::ConstInt(type, bit, 0), "");
      value = llvm::BuildBinOp(at, Opcode::or_, part, value, "");
    }
    return masked(at, value, original);
  }

  Value* store(const Inserter& at, Value* value, Value* pointer) {
    Value* last = nullptr;
    for (unsigned bit = 0; bit < width_of(value); bit += 8) {
      Value* part =
          llvm::BuildBinOp(at, Opcode::lshr, wide(at, value), llvm::ConstInt(wide_type(value), bit, 0), "");
      last = llvm::BuildStore(at, llvm::BuildIntCast2(at, part, integer_type(value, 8), 0, ""),
                              byte_address(at, pointer, bit / 8));
    }
    return last;
  }

  Value* rewrite(const Inserter& at, Value* old) {
    const Opcode opcode = llvm::GetInstructionOpcode(old);
    const Values in = operands_of(old);
    switch (opcode) {
      case Opcode::phi: return llvm::BuildPhi(at, wide_type(old), "");
      case Opcode::load: return load(at, old, in[0]);
      case Opcode::store: return store(at, in[0], in[1]);
      case Opcode::select: return llvm::BuildSelect(at, in[0], wide(at, in[1]), wide(at, in[2]), "");
      case Opcode::trunc:
      case Opcode::zext:
        return masked(at, llvm::BuildIntCast2(at, wide(at, in[0]), wide_type(old), 0, ""), old);
      case Opcode::sext:
        return masked(at, llvm::BuildIntCast2(at, wide_signed(at, in[0]), wide_type(old), 1, ""), old);
      case Opcode::uitofp: return llvm::BuildCast(at, opcode, wide(at, in[0]), llvm::TypeOf(old), "");
      case Opcode::sitofp: return llvm::BuildCast(at, opcode, wide_signed(at, in[0]), llvm::TypeOf(old), "");
      case Opcode::icmp: {
        const llvm::Predicate predicate = llvm::GetICmpPredicate(old);
        const auto extend = predicate >= llvm::Predicate::sgt ? &Widener::wide_signed : &Widener::wide;
        return llvm::BuildICmp(at, predicate, (this->*extend)(at, in[0]), (this->*extend)(at, in[1]), "");
      }
      case Opcode::sdiv:
      case Opcode::srem:
      case Opcode::ashr:
        return masked(at, llvm::BuildBinOp(at, opcode, wide_signed(at, in[0]), wide_signed(at, in[1]), ""),
                      old);
      default:
        if (opcode < Opcode::add || opcode > Opcode::xor_)
          throw Failure("it uses an integer of a width that SPIR-V lacks");
        return masked(at, llvm::BuildBinOp(at, opcode, wide(at, in[0]), wide(at, in[1]), ""), old);
    }
  }

  std::map<Value*, Value*> done_;
};

}  // namespace

void widen_odd_integers(Value* function) { const Widener widener(function); }

}  // namespace sluice::compiler
