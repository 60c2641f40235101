#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Folds as it builds, so that a formula for any operands comes out short for constant ones.
class FoldingBuilder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
 public:
  explicit FoldingBuilder(llvm::Instruction* before)
      : IRBuilder(before->getContext(), llvm::InstSimplifyFolder(before->getDataLayout())) {
    SetInsertPoint(before);
  }
};

/// Rewrites a function so that each value of some types is held in parts of other types. Phis, selects and
/// freezes are handled here, and all else by the derived class.
class TypeReplacement {
 public:
  virtual ~TypeReplacement() = default;

  /// Whether the function had any such value. Throws for an instruction that cannot be rewritten.
  bool run(llvm::Function& function);

 protected:
  using Types = llvm::SmallVector<llvm::Type*, 2>;
  using Parts = llvm::SmallVector<llvm::Value*, 2>;

  /// Just `type`, if it stays.
  virtual Types part_types(llvm::Type* type) const = 0;
  /// Called only for a type that does not stay.
  virtual Parts constant_parts(FoldingBuilder& at, llvm::Constant& constant) = 0;
  /// The parts of the result of an instruction that has or uses such a value. Nothing for `void`.
  virtual Parts rewrite(FoldingBuilder& at, llvm::Instruction& instruction) = 0;

  bool stays(llvm::Type* type) const { return part_types(type) == Types{type}; }
  /// Just `value`, if its type stays.
  Parts parts(FoldingBuilder& at, llvm::Value* value);
  [[noreturn]] static void refuse(const llvm::Instruction& instruction);

 private:
  Parts rewrite_any(llvm::Instruction& instruction);

  llvm::DenseMap<llvm::Value*, Parts> rewritten_;
};

}  // namespace sluice::compiler
