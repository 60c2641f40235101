#include "tools/compiler/passes/library_calls.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace sluice::compiler {
namespace {

/// Replaces an instruction by a call that has the same result.
void call_instead(llvm::Instruction& instruction, const std::string& name,
                  const llvm::SmallVector<llvm::Value*>& arguments, llvm::CallingConv::ID convention) {
  llvm::IRBuilder<> at(&instruction);
  replace_instruction(instruction, call_function(at, name, instruction.getType(), arguments, convention));
}

/// The C function that does what this intrinsic does for doubles, if the back ends need it.
std::string library_function_for(llvm::Intrinsic::ID intrinsic) {
  using enum llvm::Intrinsic::IndependentIntrinsics;
  if (intrinsic == powi) return "sluice_powi";
  const bool is_needed = llvm::is_contained(
      {acos, asin,  atan, atan2, cos,    cosh,      exp, exp10, exp2, ldexp, llrint, llround,
       log,  log10, log2, lrint, lround, nearbyint, pow, sin,   sinh, tan,   tanh},
      intrinsic);
  return is_needed ? llvm::Intrinsic::getBaseName(intrinsic).substr(std::string_view("llvm.").size()).str()
                   : "";
}

/// What C appends to a function's name for this argument.
const char* suffix_for(const llvm::Value* argument) { return argument->getType()->isDoubleTy() ? "" : "f"; }

}  // namespace

void lower_to_library_calls(llvm::Module& module, llvm::CallingConv::ID convention) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructions_of(function)) {
      if (instruction->getOpcode() == llvm::Instruction::FRem) {
        call_instead(*instruction, std::string("fmod") + suffix_for(instruction),
                     llvm::SmallVector<llvm::Value*>(instruction->operands()), convention);
      } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
        if (const std::string name = library_function_for(call->getIntrinsicID()); !name.empty()) {
          call_instead(*call, name + suffix_for(call->getArgOperand(0)),
                       llvm::SmallVector<llvm::Value*>(call->args()), convention);
        }
      }
    }
  }
}

}  // namespace sluice::compiler
