#include "tools/compiler/passes/emission.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler {

std::string emit_code(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, out, nullptr, type))
    throw Failure("LLVM cannot write code for " + machine.getTargetTriple().str());
  passes.run(module);
  return std::string(code);
}

}  // namespace sluice::compiler
