#include "tools/compiler/passes/line_information.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "tools/compiler/passes/kernel_analysis.hpp"

namespace sluice::compiler {

void keep_line_directives_only(llvm::Module& module) {
  const auto units = module.debug_compile_units();
  if (!llvm::all_of(units, [](const llvm::DICompileUnit* unit) { return unit->isDebugDirectivesOnly(); })) {
    llvm::StripDebugInfo(module);
    return;
  }
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : instructions_of(function)) {
      const llvm::DILocation* at = instruction->getDebugLoc();
      while (at != nullptr && !is_users_file(at->getFilename())) at = at->getInlinedAt();
      if (at != nullptr) instruction->setDebugLoc(at);
    }
  }
}

}  // namespace sluice::compiler
