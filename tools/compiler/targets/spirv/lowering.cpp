#include "tools/compiler/targets/spirv/lowering.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "tools/compiler/passes/constants.hpp"
#include "tools/compiler/passes/operations.hpp"
#include "tools/compiler/targets/spirv/atomics.hpp"
#include "tools/compiler/targets/spirv/block_moves.hpp"
#include "tools/compiler/targets/spirv/composites.hpp"
#include "tools/compiler/targets/spirv/integer_widths.hpp"
#include "tools/compiler/targets/spirv/negations.hpp"
#include "tools/compiler/targets/spirv/printing.hpp"
#include "tools/compiler/targets/spirv/tuning.hpp"

namespace sluice::compiler {
namespace {

/// After the closure and the launch: see sycl::detail::device_entry.
constexpr unsigned local_memory_parameter = 2;

bool only_informs_the_optimizer(llvm::StringRef intrinsic) {
  return std::ranges::any_of(
      std::array{"llvm.assume", "llvm.lifetime.", "llvm.experimental.noalias.", "llvm.prefetch",
                 "llvm.invariant.", "llvm.var.annotation", "llvm.sideeffect", "llvm.stack"},
      [&](const char* start) { return intrinsic.starts_with(start); });
}

/// PoCL gives each work-item its own copy of a private array only if the array itself, not just a pointer
/// into it, is used beyond a barrier. With fewer than two stores to it, PoCL tries to recompute it instead.
void touch_private_arrays_at_the_end(llvm::Function& kernel) {
  const auto instructions = instructions_of(kernel);
  if (llvm::none_of(instructions, [](const llvm::Instruction* instruction) {
        return callee_name(*instruction).contains("__spirv_ControlBarrier");
      }))
    return;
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
        // As bytes, since SPIR-V may lack its type.
        const llvm::DataLayout& layout = kernel.getDataLayout();
        llvm::Type* const bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(kernel.getContext()),
                                                       layout.getTypeAllocSize(shared->getValueType()));
        copy = new llvm::GlobalVariable(*kernel.getParent(), bytes, false, llvm::GlobalValue::InternalLinkage,
                                        llvm::UndefValue::get(bytes),
                                        kernel.getName() + ".local" + llvm::Twine(copies.size()), nullptr,
                                        llvm::GlobalValue::NotThreadLocal, local_address_space);
        copy->setAlignment(layout.getPreferredAlign(shared));
      }
      operand = copy;
    }
  }
}

/// Also for the expressions inside them.
void turn_constant_expressions_into_instructions(llvm::Function& kernel) {
  for (auto pending = instructions_of(kernel); !pending.empty();) {
    llvm::Instruction* user = pending.back();
    pending.pop_back();
    auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    for (llvm::Use& operand : user->operands()) {
      const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(operand);
      if (expression == nullptr) continue;
      llvm::Instruction* made = pending.emplace_back(expression->getAsInstruction());
      if (phi != nullptr) {
        made->insertBefore(phi->getIncomingBlock(operand)->getTerminator()->getIterator());
        phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), made);
      } else {
        made->insertBefore(user->getIterator());
        operand = made;
      }
    }
  }
}

/// SPIR-V cannot say that the operands of an `or` share no bit, and a driver sees a stride only in a sum.
void turn_disjoint_ors_into_sums(llvm::Function& kernel) {
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    const auto* const join = llvm::dyn_cast<llvm::PossiblyDisjointInst>(instruction);
    if (join == nullptr || !join->isDisjoint() || join->getType()->isIntegerTy(1)) continue;
    replace_instruction(*instruction, llvm::IRBuilder<>(instruction)
                                          .CreateAdd(join->getOperand(0), join->getOperand(1), "",
                                                     /*HasNUW=*/true, /*HasNSW=*/true));
  }
}

/// What overflowed before a `freeze` would be poison after it.
void forget_that_nothing_wraps(llvm::Instruction& freeze) {
  llvm::SetVector<llvm::Value*> sources;
  sources.insert(freeze.getOperand(0));
  for (std::size_t i = 0; i != sources.size(); ++i) {
    auto* const source = llvm::dyn_cast<llvm::Instruction>(sources[i]);
    if (source == nullptr || llvm::isa<llvm::LoadInst>(source)) continue;
    if (llvm::isa<llvm::OverflowingBinaryOperator>(source)) source->dropPoisonGeneratingFlags();
    sources.insert_range(source->operand_values());
  }
}

void remove_what_spirv_lacks(llvm::Function& kernel) {
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    const llvm::StringRef callee = callee_name(*instruction);
    if (callee == "__sluice_local_memory") {
      replace_instruction(*instruction, kernel.getArg(local_memory_parameter));
    } else if (only_informs_the_optimizer(callee)) {
      replace_instruction(*instruction, llvm::PoisonValue::get(instruction->getType()));
    } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
      replace_instruction(*instruction, llvm::IRBuilder<>(instruction).CreateRetVoid());
    } else if (llvm::isa<llvm::FreezeInst>(instruction)) {
      forget_that_nothing_wraps(*instruction);
      replace_instruction(*instruction, instruction->getOperand(0));
    } else if (instruction->use_empty() &&
               (callee.contains("__spirv_Group") || callee.contains("__spirv_BuiltIn"))) {
      instruction->eraseFromParent();
    }
  }
}

}  // namespace

void lower_for_spirv(llvm::Module& module, llvm::TargetMachine* machine) {
  run_passes(module, "function(lower-switch,expand-reductions,scalarizer)", machine);
  for (llvm::Function* kernel : kernels_of(module)) lower_printf(*kernel);
  flatten_constants(module);
  for (llvm::Function* kernel : kernels_of(module)) {
    lower_atomics(*kernel);
    expand_block_moves(*kernel);
    expand_operations(*kernel);
    split_composites(*kernel);
    turn_constant_expressions_into_instructions(*kernel);
    legalize_integers(*kernel);
    // The parts of a wide integer at a constant address have such addresses too.
    turn_constant_expressions_into_instructions(*kernel);
    if (is_tuned(*kernel)) turn_disjoint_ors_into_sums(*kernel);
    remove_what_spirv_lacks(*kernel);
    hide_negations_before_barriers(*kernel);
    own_local_variables(*kernel);
    if (!is_tuned(*kernel)) touch_private_arrays_at_the_end(*kernel);
  }
  run_passes(module, "function(dce)", machine);
}

}  // namespace sluice::compiler
