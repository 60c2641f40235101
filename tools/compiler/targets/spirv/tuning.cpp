#include "tools/compiler/targets/spirv/tuning.hpp"

#include <llvm/IR/Constants.h>

#include "tools/compiler/passes/conventions.hpp"
#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/linkage.hpp"
#include "tools/compiler/passes/pipeline.hpp"

namespace sluice::compiler {
namespace {

bool is_sub_group_choice(const llvm::Instruction* instruction) {
  return callee_name(*instruction) == llvm::StringRef(sub_group_choice);
}

void choose_sub_groups(llvm::Function& kernel, bool answer) {
  const auto instructions = instructions_of(kernel);
  if (llvm::none_of(instructions, is_sub_group_choice)) return;
  for (llvm::Instruction* call : llvm::make_filter_range(instructions, is_sub_group_choice))
    replace_instruction(*call, llvm::ConstantInt::getBool(kernel.getContext(), answer));
  run_passes(kernel, "sccp,simplifycfg,instsimplify,adce");
  // The queries of the sub-group are not known to be free of effects.
  for (llvm::Instruction* call : instructions_of(kernel)) {
    if (call->use_empty() && callee_name(*call).contains("__spirv_BuiltIn")) call->eraseFromParent();
  }
}

}  // namespace

bool has_arrays_and_barriers(llvm::Function& kernel) {
  const auto instructions = instructions_of(kernel);
  return llvm::any_of(instructions, llvm::IsaPred<llvm::AllocaInst>) &&
         llvm::any_of(instructions, [](const llvm::Instruction* instruction) {
           return callee_name(*instruction).contains("__spirv_ControlBarrier");
         });
}

std::unique_ptr<llvm::Module> split_off_tuned_spirv(llvm::Module& module) {
  std::vector<std::string> names;
  for (llvm::Function* kernel : kernels_of(module)) {
    if (has_arrays_and_barriers(*kernel) || llvm::any_of(instructions_of(*kernel), is_sub_group_choice))
      names.push_back(kernel->getName().str());
  }
  if (names.empty()) return nullptr;
  std::unique_ptr<llvm::Module> tuned = extract(module, names);
  for (llvm::Function* kernel : kernels_of(*tuned)) {
    choose_sub_groups(*kernel, true);
    add_convention(*kernel, sycl::detail::tuned_for_speed);
  }
  for (llvm::Function* kernel : kernels_of(module)) choose_sub_groups(*kernel, false);
  return tuned;
}

}  // namespace sluice::compiler
