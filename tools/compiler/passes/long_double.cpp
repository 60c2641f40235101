#include "tools/compiler/passes/long_double.hpp"

#include <fmt/core.h>

#include <set>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/type_replacement.hpp"

namespace sluice::compiler {
namespace {

/// The x87 format is a sign, 15 bits of exponent, and 64 of significand with the leading one written out.
class LongDoubleNarrower final : public TypeReplacement {
 public:
  std::set<std::string> locations;

 private:
  using Value = llvm::Value;
  static constexpr int bias = 16383;
  static constexpr int not_finite = 0x7fff;

  Types part_types(llvm::Type* type) const override {
    return {type->isX86_FP80Ty() ? llvm::Type::getIntNTy(type->getContext(), 80) : type};
  }

  Parts constant_parts(FoldingBuilder& at, llvm::Constant& constant) override {
    return {at.CreateBitCast(&constant, at.getIntNTy(80))};
  }

  Parts rewrite(FoldingBuilder& at, llvm::Instruction& old) override {
    llvm::Type* const type = part_types(old.getType())[0];
    if (llvm::isa<llvm::BitCastInst>(old)) return {at.CreateBitCast(parts(at, old.getOperand(0))[0], type)};
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(old)) {
      llvm::Instruction* access = at.Insert(old.clone());
      access->mutateType(type);
      access->setOperand(0, parts(at, old.getOperand(0))[0]);
      return {access};
    }

    if (is_written_by_user(old)) locations.insert(location_of(old));
    llvm::SmallVector<Value*> operands;
    for (Value* operand : old.operands()) operands.push_back(narrowed(at, operand));
    Value* result = in_double(at, old, operands, old.getType() == type ? type : at.getDoubleTy());
    return {old.getType() == type ? result : bits_of(at, result)};
  }

  static Value* in_double(FoldingBuilder& at, llvm::Instruction& old, llvm::ArrayRef<Value*> operands,
                          llvm::Type* type) {
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(old)) return at.CreateFPCast(operands[0], type);
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&old)) {
      operands = operands.drop_back();
      if (call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
        return at.CreateIntrinsic(type, call->getIntrinsicID(), operands);
      // The C library's `sinl` becomes `sin`. `modfl` would write through a pointer.
      llvm::StringRef name = callee_name(old);
      const bool is_library = !name.starts_with("_Z") && name != "modfl" && name.consume_back("l");
      if (name.starts_with("nexttoward"))
        return call_function(at, "sluice_" + name.str(), type, operands, call->getCallingConv());
      if (!is_library) {
        fmt::print(stderr, "{}: error: a device cannot call '{}' with a 'long double'\n", location_of(old),
                   demangle(name));
        throw Failure("");
      }
      return call_function(at, name, type, operands, call->getCallingConv());
    }
    if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::CastInst>(old))
      refuse(old);
    llvm::Instruction* copy = at.Insert(old.clone());
    copy->mutateType(type);
    for (const auto [index, operand] : llvm::enumerate(operands)) copy->setOperand(index, operand);
    return copy;
  }

  Value* narrowed(FoldingBuilder& at, Value* value) {
    if (stays(value->getType())) return value;
    if (llvm::isa<llvm::Constant>(value)) return at.CreateFPTrunc(value, at.getDoubleTy());
    Value* bits = parts(at, value)[0];
    if (Value* source = sources_.lookup(bits)) return source;

    Value* significand = at.CreateTrunc(bits, at.getInt64Ty());
    Value* top = at.CreateTrunc(at.CreateLShr(bits, 64), at.getInt32Ty());
    Value* exponent = at.CreateAnd(top, not_finite);
    Value* magnitude = at.CreateLdexp(at.CreateUIToFP(significand, at.getDoubleTy()),
                                      at.CreateSub(exponent, at.getInt32(bias + 63)));
    Value* is_nan = at.CreateAnd(at.CreateICmpEQ(exponent, at.getInt32(not_finite)),
                                 at.CreateIsNotNull(at.CreateShl(significand, 1)));
    magnitude = at.CreateSelect(is_nan, llvm::ConstantFP::getQNaN(at.getDoubleTy()), magnitude);
    return at.CreateSelect(at.CreateICmpEQ(top, exponent), magnitude, at.CreateFNeg(magnitude));
  }

  Value* bits_of(FoldingBuilder& at, Value* real) {
    Value* bits = at.CreateBitCast(real, at.getInt64Ty());
    Value* exponent = at.CreateAnd(at.CreateLShr(bits, 52), 0x7ff);
    Value* fraction = at.CreateShl(bits, 12);
    Value* zeros = at.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, fraction, at.getFalse());
    Value* is_tiny = at.CreateIsNull(exponent);
    Value* significand = at.CreateSelect(is_tiny, at.CreateShl(fraction, at.CreateAnd(zeros, 63)),
                                         at.CreateOr(at.CreateLShr(fraction, 1), std::uint64_t{1} << 63));
    Value* top =
        at.CreateAdd(at.CreateSelect(is_tiny, at.CreateNeg(zeros), exponent), at.getInt64(bias - 1023));
    top = at.CreateSelect(at.CreateICmpEQ(exponent, at.getInt64(0x7ff)), at.getInt64(not_finite), top);
    top = at.CreateSelect(at.CreateIsNull(significand), at.getInt64(0), top);
    top = at.CreateOr(top, at.CreateShl(at.CreateLShr(bits, 63), 15));
    llvm::Type* type = at.getIntNTy(80);
    Value* result = at.CreateOr(at.CreateShl(at.CreateZExt(top, type), 64), at.CreateZExt(significand, type));
    sources_[result] = real;
    return result;
  }

  /// The double that some bits were made from.
  llvm::DenseMap<Value*, Value*> sources_;
};

}  // namespace

bool narrow_long_double(llvm::Function& kernel) {
  LongDoubleNarrower narrower;
  const bool changed = narrower.run(kernel);
  for (const std::string& location : narrower.locations)
    fmt::print(stderr, "{}: warning: a device computes this 'long double' as a 'double'\n", location);
  return changed;
}

}  // namespace sluice::compiler
