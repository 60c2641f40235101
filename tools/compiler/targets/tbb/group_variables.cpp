#include "tools/compiler/targets/tbb/group_variables.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/support/variable_tags.hpp"
#include "tools/compiler/targets/tbb/admission.hpp"

namespace sluice::compiler {
namespace {

/// As local memory itself is.
constexpr llvm::Align group_variable_alignment = llvm::Align::Constant<128>();

void place_at(llvm::GlobalVariable& variable, std::uint64_t depth) {
  llvm::convertUsersOfConstantsToInstructions(&variable);
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* const user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) continue;
    llvm::BasicBlock& entry = user->getFunction()->getEntryBlock();
    llvm::IRBuilder<> at(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    use = at.CreatePtrAdd(vectorizer::create_local_memory(at), at.getInt64(-depth));
  }
}

}  // namespace

std::map<const llvm::Function*, std::uint32_t> place_group_variables(llvm::Module& module,
                                                                     const Functions& entry_points) {
  std::map<const llvm::Function*, std::uint32_t> depths;
  if (llvm::none_of(module.globals(), is_group_variable)) return depths;
  std::map<const llvm::GlobalValue*, Functions> users;
  for (llvm::Function* entry_point : entry_points) {
    for (const llvm::GlobalValue* global : reachable_from(*entry_point)) users[global].push_back(entry_point);
  }
  // Kernels may share a function, so a variable has one place in all that use it.
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!is_group_variable(variable)) continue;
    std::uint64_t depth = 0;
    for (const llvm::Function* user : users[&variable]) depth = std::max<std::uint64_t>(depth, depths[user]);
    depth += llvm::alignTo(module.getDataLayout().getTypeAllocSize(variable.getValueType()),
                           group_variable_alignment);
    if (depth > UINT32_MAX) throw Failure("a kernel's variables in local memory take more than 4 GiB");
    for (const llvm::Function* user : users[&variable]) depths[user] = static_cast<std::uint32_t>(depth);
    place_at(variable, depth);
  }
  return depths;
}

}  // namespace sluice::compiler
