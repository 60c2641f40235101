#include "tools/compiler/passes/function_tables.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace sluice::compiler {
namespace {

/// Those of the table's entries that the call can be made to, by their offsets.
std::map<std::uint64_t, llvm::Function*> entries_of(llvm::GlobalVariable& table, const llvm::CallInst& call) {
  const llvm::DataLayout& layout = call.getDataLayout();
  std::map<std::uint64_t, llvm::Function*> entries;
  for (std::uint64_t offset = 0; offset < layout.getTypeAllocSize(table.getValueType());
       offset += layout.getPointerSize()) {
    llvm::Constant* entry = llvm::ConstantFoldLoadFromConst(
        table.getInitializer(), call.getCalledOperand()->getType(), llvm::APInt(64, offset), layout);
    auto* function = entry != nullptr ? llvm::dyn_cast<llvm::Function>(entry->stripPointerCasts()) : nullptr;
    if (function != nullptr && function->getFunctionType() == call.getFunctionType())
      entries[offset] = function;
  }
  return entries;
}

bool resolve(llvm::CallInst& call) {
  auto* load = llvm::dyn_cast<llvm::LoadInst>(call.getCalledOperand()->stripPointerCasts());
  if (load == nullptr) return false;
  llvm::Value* entry = load->getPointerOperand();
  auto* table = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(entry));
  if (table == nullptr || !table->isConstant() || !table->hasInitializer()) return false;
  const auto entries = entries_of(*table, call);
  if (entries.empty()) return false;

  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> at(&call);
  llvm::PHINode* result = call.getType()->isVoidTy() ? nullptr : at.CreatePHI(call.getType(), entries.size());
  llvm::SwitchInst* choice = nullptr;
  for (const auto& [offset, function] : entries) {
    auto* block = llvm::BasicBlock::Create(call.getContext(), "", before->getParent(), after);
    at.SetInsertPoint(block);
    auto* direct = llvm::cast<llvm::CallInst>(at.Insert(call.clone()));
    direct->setCalledFunction(function);
    at.CreateBr(after);
    if (result != nullptr) result->addIncoming(direct, block);
    at.SetInsertPoint(before);
    if (choice != nullptr) {
      choice->addCase(at.getInt64(offset), block);
    } else {
      choice = at.CreateSwitch(
          at.CreatePtrDiff(at.getInt8Ty(), entry, at.CreateAddrSpaceCast(table, entry->getType())), block);
    }
  }
  if (result != nullptr) call.replaceAllUsesWith(result);
  call.eraseFromParent();
  return true;
}

}  // namespace

bool resolve_function_tables(llvm::Function& kernel) {
  bool changed = false;
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) changed |= resolve(*call);
  }
  return changed;
}

}  // namespace sluice::compiler
