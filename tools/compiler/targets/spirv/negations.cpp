#include "tools/compiler/targets/spirv/negations.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

#include <sycl/detail/kernel_launch.hpp>

#include "tools/compiler/passes/kernel_analysis.hpp"

namespace sluice::compiler {
namespace {

/// An offset into local memory never has its top bit set.
llvm::Value* create_hidden_sign_bit(llvm::Function& kernel) {
  llvm::IRBuilder<> at(&kernel.getEntryBlock(), kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  // After the closure: see sycl::detail::device_entry.
  llvm::Value* const launch = kernel.getArg(1);
  llvm::Value* const address =
      at.CreateInBoundsPtrAdd(launch, at.getInt64(offsetof(sycl::detail::device_launch, private_begin)));
  return at.CreateAnd(at.CreateNot(at.CreateLoad(at.getInt64Ty(), address)), llvm::APInt::getSignMask(64));
}

}  // namespace

void hide_negations_before_barriers(llvm::Function& kernel) {
  llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
  std::vector<llvm::Instruction*> negations;
  for (llvm::Instruction* barrier : instructions_of(kernel)) {
    if (!is_spirv_collective(callee_name(*barrier))) continue;
    for (llvm::BasicBlock* block : llvm::inverse_depth_first_ext(barrier->getParent(), seen)) {
      for (llvm::Instruction& instruction : *block) {
        if (instruction.getOpcode() == llvm::Instruction::FNeg) negations.push_back(&instruction);
      }
    }
  }
  llvm::Value* const sign = negations.empty() ? nullptr : create_hidden_sign_bit(kernel);
  for (llvm::Instruction* negation : negations) {
    llvm::IRBuilder<> at(negation);
    llvm::IntegerType* const bits = at.getIntNTy(negation->getType()->getScalarSizeInBits());
    llvm::Value* const flipped =
        at.CreateXor(at.CreateBitCast(negation->getOperand(0), bits),
                     at.CreateTrunc(at.CreateLShr(sign, 64 - bits->getBitWidth()), bits));
    replace_instruction(*negation, at.CreateBitCast(flipped, negation->getType()));
  }
}

}  // namespace sluice::compiler
