#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compiler/support/failure.hpp"

namespace llvm {
class IRBuilderBase;
}

/// Reading, writing and walking LLVM's IR. Lists are snapshots: their elements may be erased.
namespace sluice::compiler {

using Functions = std::vector<llvm::Function*>;

inline constexpr unsigned global_address_space = 1;
/// The memory of a work-group, in SPIR-V and in PTX.
inline constexpr unsigned local_address_space = 3;

/// From bitcode or text. All modules of a process share one context.
std::unique_ptr<llvm::Module> parse_module(std::string_view ir);
/// From the text that clang writes in a device pass, without the constructors of static objects, which are
/// the host's to run.
std::unique_ptr<llvm::Module> parse_device_pass(std::string_view text);
std::string bitcode_of(const llvm::Module& module);
/// Adds the definitions that `module` needs from the bitcode `library`.
void link_needed(llvm::Module& module, std::string_view library);

/// A C++ symbol as the user would write it; any other as it is.
std::string demangle(std::string_view symbol);
/// Whether the function was declared SYCL_EXTERNAL.
bool is_external(const llvm::Function& function);
/// The name of the function that the instruction calls directly; empty if there is none.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

/// The functions that have a kernel's calling convention.
Functions kernels_of(llvm::Module& module);
std::vector<llvm::Instruction*> instructions_of(llvm::Function& function);

/// Declares the function, if the module lacks it.
llvm::CallInst* call_function(llvm::IRBuilderBase& at, llvm::StringRef name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments, llvm::CallingConv::ID convention);
/// The error for IR that a target has no translation of.
Untranslatable untranslatable(const llvm::Value& value);

/// A function that takes the place of the kernel, which is erased.
llvm::Function& with_last_parameter(llvm::Function& kernel, llvm::Type* type);

void replace_instruction(llvm::Instruction& instruction, llvm::Value* replacement);

}  // namespace sluice::compiler
