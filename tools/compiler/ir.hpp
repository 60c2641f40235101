#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "llvm_api.hpp"

/// Conveniences for reading and rewriting LLVM IR. Lists are snapshots: their elements may be erased.
namespace sluice::compiler {

using llvm::Value;
using Values = std::vector<Value*>;

struct ModuleDeleter {
  void operator()(llvm::Module* module) const { llvm::DisposeModule(module); }
};
using Module = std::unique_ptr<llvm::Module, ModuleDeleter>;

/// From bitcode or text.
Module parse_module(std::string_view ir);
std::string bitcode_of(const Module& module);
/// Adds the definitions of `library` that `module` needs.
void link_needed(const Module& module, std::string_view library);
/// Empties and frees the buffer.
std::string take(llvm::Buffer* buffer);

std::string name_of(Value* value);
std::string demangle(const std::string& symbol);
bool is_kernel(Value* function);
/// Whether the function was declared SYCL_EXTERNAL.
bool is_external(Value* function);
/// What a call calls; null for any other instruction.
Value* callee_of(Value* instruction);

Values functions_of(const Module& module);
Values kernels_of(const Module& module);
/// Functions, variables and aliases.
Values globals_of(const Module& module);
Values instructions_of(Value* function);
Values operands_of(Value* user);

void replace_instruction(Value* instruction, Value* replacement);

/// Inserts instructions before a given one.
class Inserter {
 public:
  explicit Inserter(Value* before);
  Inserter(const Inserter&) = delete;
  Inserter& operator=(const Inserter&) = delete;
  ~Inserter() { llvm::DisposeBuilder(builder_); }

  operator llvm::Builder*() const { return builder_; }

 private:
  llvm::Builder* builder_;
};

}  // namespace sluice::compiler
