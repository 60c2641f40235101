#pragma once

#include <llvm/IR/PassManager.h>

namespace sluice::compiler {

/// Turns marks into calls of the checker's library, each with its line. Also tells the library from which
/// line a call comes, and of all that may synchronize two threads.
struct LowerMarks : llvm::PassInfoMixin<LowerMarks> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
};

}  // namespace sluice::compiler
