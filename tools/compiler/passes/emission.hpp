#pragma once

#include <llvm/Support/CodeGen.h>

#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace sluice::compiler {

/// Runs the machine's back end, which changes the module, and ends the process if it cannot translate it.
std::string emit_code(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type);

}  // namespace sluice::compiler
