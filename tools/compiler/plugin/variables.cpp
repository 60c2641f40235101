#include "tools/compiler/plugin/variables.hpp"

#include <clang/AST/Attr.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {
namespace {

constexpr llvm::StringRef global_class_tag = "sluice_global";
constexpr llvm::StringRef local_class_tag = "sluice_local";

bool has_abi_tag(const clang::TagDecl* type, llvm::StringRef tag) {
  const auto* tags = type != nullptr ? type->getAttr<clang::AbiTagAttr>() : nullptr;
  return tags != nullptr && llvm::is_contained(tags->tags(), tag);
}

/// The TBB device's code has brought its own definition of each variable that is not external.
void merge_twins(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!is_device_global(variable) || symbol_of(variable) == variable.getName()) continue;
    llvm::GlobalVariable* const twin = module.getNamedGlobal(symbol_of(variable));
    if (twin == nullptr) continue;
    variable.replaceAllUsesWith(twin);
    variable.eraseFromParent();
  }
}

struct RegisterDeviceGlobals : llvm::PassInfoMixin<RegisterDeviceGlobals> {
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    merge_twins(module);
    std::vector<llvm::GlobalVariable*> defined;
    for (llvm::GlobalVariable& variable : module.globals()) {
      if (is_device_global(variable) && !variable.isDeclarationForLinker()) defined.push_back(&variable);
    }
    if (defined.empty()) return llvm::PreservedAnalyses::all();

    llvm::IRBuilder<> at(module.getContext());
    llvm::Function* const constructor =
        llvm::Function::Create(llvm::FunctionType::get(at.getVoidTy(), false),
                               llvm::GlobalValue::InternalLinkage, "register_device_globals", module);
    at.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
    // sycl::detail::register_device_global, in <sycl/detail/kernel_launch.hpp>.
    const llvm::FunctionCallee tell_runtime =
        module.getOrInsertFunction("_ZN4sycl6detail22register_device_globalEPKcPKvmS4_", at.getVoidTy(),
                                   at.getPtrTy(), at.getPtrTy(), at.getInt64Ty(), at.getPtrTy());
    for (llvm::GlobalVariable* variable : defined) {
      // The link step's code for the TBB device refers to it.
      if (variable->hasLocalLinkage()) {
        variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
        variable->setVisibility(llvm::GlobalValue::HiddenVisibility);
      }
      llvm::Constant* initial = llvm::Constant::getNullValue(at.getPtrTy());
      if (llvm::Constant* value = variable->getInitializer(); !value->isNullValue())
        initial = new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                           value);
      at.CreateCall(
          tell_runtime,
          {at.CreateGlobalString(symbol_of(*variable)), variable,
           at.getInt64(module.getDataLayout().getTypeAllocSize(variable->getValueType())), initial});
    }
    at.CreateRetVoid();
    // With the kernels, before the program's own static objects.
    llvm::appendToGlobalCtors(module, constructor, 101);
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

bool is_variable_class(const clang::TagDecl& type) {
  return has_abi_tag(&type, global_class_tag) || has_abi_tag(&type, local_class_tag);
}

void adjust_variables(clang::Decl& declaration, llvm::StringRef unit) {
  if (declaration.isTemplated()) return;
  if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* inner : scope->decls()) adjust_variables(*inner, unit);
  }
  auto* const variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr) return;
  const clang::TagDecl* const type = variable->getType()->getAsTagDecl();
  if (has_abi_tag(type, local_class_tag) && variable->isLocalVarDecl() && variable->hasLocalStorage())
    variable->setStorageClass(clang::SC_Static);
  if (has_abi_tag(type, global_class_tag) && !variable->isExternallyVisible() &&
      !variable->hasAttr<clang::AbiTagAttr>())
    variable->addAttr(clang::AbiTagAttr::CreateImplicit(variable->getASTContext(), &unit, 1));
}

void register_device_globals(clang::CodeGenOptions& options) {
  options.PassBuilderCallbacks.emplace_back([](llvm::PassBuilder& builder) {
    builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
      passes.addPass(RegisterDeviceGlobals());
    });
  });
}

}  // namespace sluice::compiler
