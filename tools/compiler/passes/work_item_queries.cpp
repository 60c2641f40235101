#include "tools/compiler/passes/work_item_queries.hpp"

#include <llvm/IR/IRBuilder.h>

#include "tools/compiler/support/variable_tags.hpp"

namespace sluice::compiler {
namespace {

constexpr llvm::StringRef work_item_query = "__sluice_this_work_item";
constexpr llvm::StringRef group_memory_request = "__sluice_group_memory";

llvm::Constant* variable_for(llvm::CallInst& request) {
  const auto number = [&](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(request.getArgOperand(index))->getZExtValue();
  };
  llvm::Type* const bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(request.getContext()), number(0));
  auto* const variable =
      new llvm::GlobalVariable(*request.getModule(), bytes, false, llvm::GlobalValue::InternalLinkage,
                               llvm::UndefValue::get(bytes), "group_memory" + group_variable_tag);
  variable->setAlignment(llvm::Align(number(1)));
  return llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, request.getType());
}

bool calls_other_file(const llvm::Instruction* instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() && is_external(*callee);
}

void answer_queries_in(llvm::Function& function) {
  const std::vector<llvm::Instruction*> instructions = instructions_of(function);
  const auto found = llvm::find_if(
      instructions, [](const llvm::Instruction* each) { return callee_name(*each) == work_item_entry; });
  llvm::Instruction* const entry = found == instructions.end() ? nullptr : *found;
  const bool is_complete = llvm::none_of(instructions, calls_other_file);
  for (llvm::Instruction* instruction : instructions) {
    const llvm::StringRef callee = callee_name(*instruction);
    if (callee == work_item_query) {
      const bool fits = entry != nullptr && entry->getOperand(1) == instruction->getOperand(0);
      replace_instruction(*instruction,
                          fits ? entry->getOperand(0) : llvm::Constant::getNullValue(instruction->getType()));
    } else if (callee == group_memory_request) {
      replace_instruction(*instruction, variable_for(*llvm::cast<llvm::CallInst>(instruction)));
    }
  }
  if (entry != nullptr && is_complete) entry->eraseFromParent();
}

}  // namespace

bool asks_of_its_kernel(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.isDeclaration() && !function.use_empty() &&
           (function.getName() == work_item_query || function.getName() == group_memory_request ||
            is_external(function));
  });
}

void answer_kernel_queries(llvm::Module& module) {
  for (llvm::Function& function : module) answer_queries_in(function);
}

}  // namespace sluice::compiler
