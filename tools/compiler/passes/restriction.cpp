#include "tools/compiler/passes/restriction.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

#include <optional>

namespace sluice::compiler {
namespace {

/// Where in the closure the pointer is that the address derives from.
std::optional<std::int64_t> capture_behind(const llvm::Value& address, const llvm::Value& closure) {
  const auto* pointer = llvm::dyn_cast<llvm::LoadInst>(llvm::getUnderlyingObject(&address, 0));
  if (pointer == nullptr) return std::nullopt;
  llvm::APInt offset(64, 0);
  const llvm::Value* const object =
      pointer->getPointerOperand()->stripAndAccumulateConstantOffsets(pointer->getDataLayout(), offset, true);
  return object == &closure ? std::optional(offset.getSExtValue()) : std::nullopt;
}

}  // namespace

void restrict_captured_pointers(llvm::Function& function, const llvm::Value& closure) {
  llvm::MapVector<std::int64_t, std::vector<llvm::Instruction*>> accesses;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const llvm::Value* const address = llvm::getLoadStorePointerOperand(instruction);
    if (const auto capture = address != nullptr ? capture_behind(*address, closure) : std::nullopt)
      accesses[*capture].push_back(instruction);
  }

  llvm::LLVMContext& context = function.getContext();
  llvm::MDBuilder metadata(context);
  llvm::MDNode* const domain = metadata.createAnonymousAliasScopeDomain();
  llvm::SmallVector<llvm::Metadata*> scopes(accesses.size());
  for (llvm::Metadata*& scope : scopes) scope = metadata.createAnonymousAliasScope(domain);
  for (const auto& [index, capture] : llvm::enumerate(accesses)) {
    llvm::SmallVector<llvm::Metadata*> others = scopes;
    others.erase(others.begin() + index);
    for (llvm::Instruction* access : capture.second) {
      access->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(context, scopes[index]));
      access->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context, others));
    }
  }
}

}  // namespace sluice::compiler
