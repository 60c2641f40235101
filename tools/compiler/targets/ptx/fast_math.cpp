#include "tools/compiler/targets/ptx/fast_math.hpp"

#include <llvm/IR/IRBuilder.h>

namespace sluice::compiler {
namespace {

llvm::Value* call_float_function(llvm::IRBuilder<>& at, const llvm::Twine& name,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  return call_function(at, name.str(), at.getFloatTy(), arguments, llvm::CallingConv::C);
}

/// The approximation alone gives no number for a negative base or for pow(0, 0), which programs do rely on.
llvm::Value* approximate_power(llvm::IRBuilder<>& at, llvm::Value* base, llvm::Value* exponent) {
  const auto number = [&](double value) { return llvm::ConstantFP::get(at.getFloatTy(), value); };
  const auto apply = [&](llvm::Intrinsic::ID function, llvm::Value* x) {
    return at.CreateUnaryIntrinsic(function, x);
  };
  llvm::Value* half = at.CreateFMul(exponent, number(0.5));
  llvm::Value* is_odd =
      at.CreateFCmpOEQ(at.CreateFSub(half, apply(llvm::Intrinsic::floor, half)), number(0.5));
  llvm::Value* size =
      call_float_function(at, "__nv_fast_powf", {apply(llvm::Intrinsic::fabs, base), exponent});
  // As bits, so that a loop over bases pays one instruction for the sign.
  const auto bits = [&](llvm::Value* x) { return at.CreateBitCast(x, at.getInt32Ty()); };
  llvm::Value* mask = at.CreateFreeze(at.CreateShl(at.CreateZExt(is_odd, at.getInt32Ty()), 31));
  llvm::Value* power =
      at.CreateBitCast(at.CreateOr(bits(size), at.CreateAnd(bits(base), mask)), at.getFloatTy());
  return at.CreateSelect(at.CreateFCmpOEQ(exponent, number(0)), number(1), power);
}

}  // namespace

void call_approximate_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction* call : instructions_of(function)) {
      llvm::StringRef name = callee_name(*call);
      if (!name.consume_front("__nv_")) continue;
      llvm::IRBuilder<> at(call);
      if (name == "powf") {
        replace_instruction(*call, approximate_power(at, call->getOperand(0), call->getOperand(1)));
      } else if (llvm::is_contained<std::initializer_list<llvm::StringRef>>(
                     {"cosf", "exp10f", "expf", "log10f", "log2f", "logf", "sinf", "tanf"}, name)) {
        replace_instruction(*call, call_float_function(at, "__nv_fast_" + name, {call->getOperand(0)}));
      }
    }
  }
}

void flush_subnormals(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

}  // namespace sluice::compiler
