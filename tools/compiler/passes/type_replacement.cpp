#include "tools/compiler/passes/type_replacement.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {

bool TypeReplacement::run(llvm::Function& function) {
  llvm::EliminateUnreachableBlocks(function);
  const auto is_replaced = [&](const llvm::Value* value) { return !stays(value->getType()); };
  // In this order only a phi comes before its operands.
  std::vector<llvm::Instruction*> affected;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (llvm::Instruction& instruction : *block) {
      if (is_replaced(&instruction) || llvm::any_of(instruction.operands(), is_replaced))
        affected.push_back(&instruction);
    }
  }

  rewritten_.clear();
  for (llvm::Instruction* old : affected) {
    Parts result = rewrite_any(*old);
    if (is_replaced(old)) {
      rewritten_[old] = std::move(result);
    } else if (!old->getType()->isVoidTy()) {
      old->replaceAllUsesWith(result.front());
    }
  }
  std::vector<std::pair<llvm::Instruction*, llvm::PHINode*>> phis;
  for (llvm::Instruction* old : affected) {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(old);
    if (phi == nullptr) continue;
    const std::size_t first = phis.size();
    for (llvm::Value* placeholder : rewritten_[phi]) {
      phis.emplace_back(llvm::cast<llvm::Instruction>(placeholder),
                        llvm::PHINode::Create(placeholder->getType(), 2, "", phi->getParent()->begin()));
    }
    for (const auto [incoming, from] : llvm::zip(phi->incoming_values(), phi->blocks())) {
      FoldingBuilder at(from->getTerminator());
      const Parts values = parts(at, incoming);
      for (const auto [i, value] : llvm::enumerate(values)) phis[first + i].second->addIncoming(value, from);
    }
  }
  for (const auto& [placeholder, phi] : phis) replace_instruction(*placeholder, phi);
  for (llvm::Instruction* old : affected) old->dropAllReferences();
  for (llvm::Instruction* old : affected) old->eraseFromParent();
  return !affected.empty();
}

TypeReplacement::Parts TypeReplacement::rewrite_any(llvm::Instruction& instruction) {
  FoldingBuilder at(&instruction);
  Parts result;
  auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
  if (llvm::isa<llvm::PHINode>(instruction)) {
    // Placeholders, because the folder takes anything to hold of a phi that has no values yet.
    for (llvm::Type* type : part_types(instruction.getType()))
      result.push_back(at.CreateLoad(type, llvm::PoisonValue::get(at.getPtrTy())));
  } else if (llvm::isa<llvm::FreezeInst>(instruction)) {
    for (llvm::Value* part : parts(at, instruction.getOperand(0))) result.push_back(at.CreateFreeze(part));
  } else if (select != nullptr && stays(select->getCondition()->getType())) {
    const Parts first = parts(at, select->getTrueValue());
    const Parts second = parts(at, select->getFalseValue());
    for (const auto [a, b] : llvm::zip_equal(first, second))
      result.push_back(at.CreateSelect(select->getCondition(), a, b));
  } else {
    result = rewrite(at, instruction);
  }
  return result;
}

TypeReplacement::Parts TypeReplacement::parts(FoldingBuilder& at, llvm::Value* value) {
  if (stays(value->getType())) return {value};
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return constant_parts(at, *constant);
  return rewritten_.at(value);
}

void TypeReplacement::refuse(const llvm::Instruction& instruction) { throw untranslatable(instruction); }

}  // namespace sluice::compiler
