#include "tools/compiler/targets/spirv/tuning.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tools/compiler/passes/conventions.hpp"
#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/linkage.hpp"
#include "tools/compiler/targets/spirv/barrier_joins.hpp"
#include "tools/compiler/targets/spirv/id_ranges.hpp"

namespace sluice::compiler {
namespace {

void answer_whether_tuned(llvm::Module& module, bool answer) {
  llvm::Function* const question = module.getFunction("__sluice_is_tuned");
  if (question == nullptr) return;
  for (llvm::User* call : llvm::make_early_inc_range(question->users()))
    replace_instruction(*llvm::cast<llvm::Instruction>(call),
                        llvm::ConstantInt::getBool(module.getContext(), answer));
}

}  // namespace

std::unique_ptr<llvm::Module> split_off_tuned_spirv(llvm::Module& module) {
  keep_only(module, kernels_of(module));
  bound_local_ids(module);
  std::unique_ptr<llvm::Module> tuned = llvm::CloneModule(module);
  answer_whether_tuned(module, false);
  keep_barrier_joins(module);

  answer_whether_tuned(*tuned, true);
  bound_global_ids(*tuned);
  for (llvm::Function* kernel : kernels_of(*tuned)) add_convention(*kernel, sycl::detail::tuned_for_speed);
  return tuned;
}

bool spirv_gains_by_tuning(llvm::Function& kernel) {
  if (is_tuned(kernel)) return false;
  return narrows_global_id(kernel) ||
         llvm::any_of(instructions_of(kernel), [](const llvm::Instruction* instruction) {
           return is_spirv_collective(callee_name(*instruction));
         });
}

bool is_tuned(const llvm::Function& kernel) {
  return (conventions_of(kernel) & sycl::detail::tuned_for_speed) != 0;
}

}  // namespace sluice::compiler
