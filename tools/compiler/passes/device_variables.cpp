#include "tools/compiler/passes/device_variables.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {

void move_group_variables_to_local_memory(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!is_group_variable(variable) || variable.getAddressSpace() == local_address_space) continue;
    auto* const local =
        new llvm::GlobalVariable(module, variable.getValueType(), false,
                                 variable.hasLocalLinkage() ? llvm::GlobalValue::InternalLinkage
                                                            : llvm::GlobalValue::LinkOnceODRLinkage,
                                 llvm::UndefValue::get(variable.getValueType()), "", &variable,
                                 llvm::GlobalValue::NotThreadLocal, local_address_space);
    local->takeName(&variable);
    local->setAlignment(variable.getAlign());
    for (llvm::User* user : llvm::to_vector(variable.users())) {
      if (llvm::isa<llvm::Constant>(user) && llvm::isa<llvm::AddrSpaceCastOperator>(user))
        user->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(local, user->getType()));
    }
    variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(local, variable.getType()));
    variable.eraseFromParent();
  }
}

KernelWithGlobals pass_device_globals(llvm::Function& original) {
  llvm::Function* kernel = &original;
  std::string symbols;
  for (llvm::GlobalVariable& variable : original.getParent()->globals()) {
    if (!is_device_global(variable)) continue;
    llvm::convertUsersOfConstantsToInstructions(&variable, kernel);
    const auto is_in_kernel = [&](const llvm::Use& use) {
      const auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == kernel;
    };
    if (llvm::none_of(variable.uses(), is_in_kernel)) continue;
    kernel = &with_last_parameter(*kernel, llvm::Type::getInt64Ty(variable.getContext()));
    llvm::IRBuilder<> at(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    llvm::Value* const address =
        at.CreateIntToPtr(std::prev(kernel->arg_end()), at.getPtrTy(global_address_space));
    variable.replaceUsesWithIf(at.CreateAddrSpaceCast(address, variable.getType()), is_in_kernel);
    symbols += symbol_of(variable).str() + '\0';
  }
  return {*kernel, symbols};
}

}  // namespace sluice::compiler
