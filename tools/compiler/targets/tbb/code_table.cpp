#include "tools/compiler/targets/tbb/code_table.hpp"

#include <llvm/IR/IRBuilder.h>

#include <algorithm>
#include <array>
#include <bit>

#include "tools/compiler/passes/pipeline.hpp"

namespace sluice::compiler {
namespace {

llvm::GlobalVariable* define_constant(llvm::Module& module, llvm::Constant* value,
                                      std::string_view name = {}) {
  auto* const variable = new llvm::GlobalVariable(module, value->getType(), true,
                                                  llvm::GlobalValue::PrivateLinkage, value, name);
  // Its parts are not typed as the headers type them.
  variable->setAlignment(llvm::Align(alignof(sycl::detail::host_code)));
  return variable;
}

/// The host pass has its own functions of the same names. Variables that can change are shared with it.
void hide_definitions(llvm::Module& module) {
  for (const char* list :
       {"llvm.used", "llvm.compiler.used", "llvm.global.annotations", "llvm.global_dtors"}) {
    if (llvm::GlobalVariable* global = module.getNamedGlobal(list)) global->eraseFromParent();
  }
  module.setModuleInlineAsm("");
  for (llvm::GlobalValue& global : module.global_values()) {
    if (global.isDeclaration() || global.hasPrivateLinkage()) continue;
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    if (variable != nullptr && !variable->isConstant()) continue;
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global)) object->setComdat(nullptr);
    global.setVisibility(llvm::GlobalValue::DefaultVisibility);
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace

void export_code_table(llvm::Module& module, std::string_view name, std::vector<CodeRow> rows,
                       std::string_view continuation) {
  hide_definitions(module);
  llvm::LLVMContext& context = module.getContext();
  llvm::IRBuilder<> builder(context);

  std::ranges::stable_sort(rows, {}, &CodeRow::symbol);
  std::vector<llvm::Constant*> constants;
  llvm::StringMap<llvm::Constant*> symbols;
  for (const CodeRow& row : rows) {
    llvm::Constant*& symbol = symbols[row.symbol];
    if (symbol == nullptr)
      symbol = define_constant(module, llvm::ConstantDataArray::getString(context, row.symbol));
    const auto traits = std::bit_cast<std::array<std::uint32_t, sizeof(row.traits) / 4>>(row.traits);
    constants.push_back(
        llvm::ConstantStruct::getAnon({symbol, row.run, llvm::ConstantDataArray::get(context, traits)}));
  }

  llvm::Constant* rest = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (!continuation.empty()) {
    llvm::GlobalVariable* const later = module.getOrInsertGlobal(continuation, builder.getInt8Ty());
    later->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    later->setVisibility(llvm::GlobalValue::HiddenVisibility);
    rest = later;
  }
  llvm::GlobalVariable* const table =
      define_constant(module,
                      llvm::ConstantStruct::getAnon(
                          {define_constant(module, llvm::ConstantStruct::getAnon(context, constants)),
                           builder.getInt64(rows.size()), rest}),
                      name);
  table->setLinkage(llvm::GlobalValue::WeakODRLinkage);
  table->setVisibility(llvm::GlobalValue::HiddenVisibility);
  run_passes(module, "globaldce");
}

}  // namespace sluice::compiler
