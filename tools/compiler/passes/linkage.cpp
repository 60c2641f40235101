#include "tools/compiler/passes/linkage.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {

void keep_only(llvm::Module& module, const Functions& roots) {
  for (const char* list : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (llvm::GlobalVariable* global = module.getNamedGlobal(list)) global->eraseFromParent();
  }
  for (llvm::GlobalValue& global : module.global_values()) {
    if (global.isDeclaration()) continue;
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global)) object->setComdat(nullptr);
    global.setVisibility(llvm::GlobalValue::DefaultVisibility);
    // Functions from other files must find the same variable.
    const bool is_shared = is_group_variable(global) && !global.hasLocalLinkage();
    global.setLinkage(is_shared ? llvm::GlobalValue::LinkOnceODRLinkage : llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::Function* root : roots) root->setLinkage(llvm::GlobalValue::ExternalLinkage);
  run_passes(module, "globaldce");
}

std::unique_ptr<llvm::Module> extract(const llvm::Module& module, const std::vector<std::string>& functions) {
  auto copy = llvm::CloneModule(module);
  Functions roots;
  for (const std::string& name : functions) roots.push_back(copy->getFunction(name));
  keep_only(*copy, roots);
  return copy;
}

void keep_variables_opaque(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.isConstant() && variable.getAddressSpace() != local_address_space &&
        !is_inside_libdevice(variable.getName())) {
      variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

void mark_for_inlining(llvm::Module& module, const Functions& kernels) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    if (llvm::is_contained(kernels, &function) || is_inside_libdevice(function.getName())) continue;
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

std::vector<std::string> exported_functions(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    if (is_external(function) && !function.isDeclaration() &&
        (function.hasExternalLinkage() || function.hasWeakLinkage())) {
      names.push_back(function.getName().str());
    }
  }
  return names;
}

void link_external_functions(llvm::Module& module, const std::vector<std::string_view>& libraries) {
  const auto undefined = [&] {
    std::set<std::string> names;
    for (const llvm::Function& function : module) {
      if (function.isDeclaration() && is_external(function)) names.insert(function.getName().str());
    }
    return names;
  };
  for (std::set<std::string> before; before != undefined();) {
    before = undefined();
    for (const std::string_view library : libraries) link_needed(module, library);
  }
}

}  // namespace sluice::compiler
