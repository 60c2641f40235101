#include "tools/compiler/targets/spirv/lowering.hpp"

#include <llvm/IR/IRBuilder.h>

#include <map>

#include "tools/compiler/targets/spirv/integer_widths.hpp"

namespace sluice::compiler {
namespace {

bool only_informs_the_optimizer(llvm::StringRef intrinsic) {
  return std::ranges::any_of(
      std::array{"llvm.assume", "llvm.lifetime.", "llvm.experimental.noalias.", "llvm.trap", "llvm.prefetch"},
      [&](const char* start) { return intrinsic.starts_with(start); });
}

/// PoCL gives each work-item its own copy of a private array only if the array itself, not just a pointer
/// into it, is used beyond a barrier. With fewer than two stores to it, PoCL tries to recompute it instead.
void touch_private_arrays_at_the_end(llvm::Function& kernel) {
  const auto instructions = instructions_of(kernel);
  const bool has_barrier = std::ranges::any_of(instructions, [](const llvm::Instruction* instruction) {
    return callee_name(*instruction).contains("__spirv_ControlBarrier");
  });
  if (!has_barrier) return;
  for (llvm::Instruction* end : instructions) {
    if (!llvm::isa<llvm::ReturnInst>(end)) continue;
    llvm::IRBuilder<> builder(end);
    for (llvm::Instruction* array : instructions) {
      if (!llvm::isa<llvm::AllocaInst>(array)) continue;
      for (int store = 0; store < 2; ++store)
        builder.CreateStore(builder.getInt8(0), array, /*isVolatile=*/true);
    }
  }
}

/// PoCL knows a variable in local memory by its name, `<kernel>.<anything>`. One that is named otherwise is
/// shared by all work-groups that run at once.
void own_local_variables(llvm::Function& kernel) {
  std::map<llvm::GlobalVariable*, llvm::GlobalVariable*> copies;
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    for (llvm::Use& operand : instruction->operands()) {
      auto* shared = llvm::dyn_cast<llvm::GlobalVariable>(operand);
      if (shared == nullptr || shared->getAddressSpace() != local_address_space) continue;
      llvm::GlobalVariable*& copy = copies[shared];
      if (copy == nullptr) {
        copy = new llvm::GlobalVariable(*kernel.getParent(), shared->getValueType(), false,
                                        llvm::GlobalValue::InternalLinkage, shared->getInitializer(),
                                        kernel.getName() + ".local" + llvm::Twine(copies.size()), nullptr,
                                        llvm::GlobalValue::NotThreadLocal, local_address_space);
        copy->setAlignment(shared->getAlign());
      }
      operand = copy;
    }
  }
}

}  // namespace

void lower_for_spirv(llvm::Module& module) {
  for (llvm::Function* kernel : kernels_of(module)) {
    for (llvm::Instruction* instruction : instructions_of(*kernel)) {
      const llvm::StringRef callee = callee_name(*instruction);
      if (callee == "__sluice_local_memory") {
        replace_instruction(*instruction, std::prev(kernel->arg_end()));
      } else if (only_informs_the_optimizer(callee)) {
        instruction->eraseFromParent();
      } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
        // SPIR-V has no trap, so a work-item that would meet one just ends.
        replace_instruction(*instruction, llvm::IRBuilder<>(instruction).CreateRetVoid());
      } else if (llvm::isa<llvm::FreezeInst>(instruction)) {
        replace_instruction(*instruction, instruction->getOperand(0));
      }
    }
    own_local_variables(*kernel);
    widen_odd_integers(*kernel);
    touch_private_arrays_at_the_end(*kernel);
  }
}

}  // namespace sluice::compiler
