#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

/// A mark is a call that stands for one access of the source. Marks are placed before any optimization and
/// lowered after all of it, so the checker sees what the program says, whatever is hoisted, merged or
/// dropped.
namespace sluice::compiler {

struct Mark {
  /// Nothing unless the instruction is a mark.
  static std::optional<Mark> of(llvm::Instruction& instruction);

  llvm::CallInst& call;
  llvm::Value* address;
  llvm::Value* bytes;
  /// Of sycl::detail::check_operation.
  std::uint32_t operation;
};

struct PlaceMarks : llvm::PassInfoMixin<PlaceMarks> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&);
};

/// After inlining: drops the marks of variables that have turned out to be private, which become registers.
struct DropPrivateMarks : llvm::PassInfoMixin<DropPrivateMarks> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace sluice::compiler
