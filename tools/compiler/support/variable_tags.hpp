#pragma once

#include <llvm/IR/GlobalVariable.h>

/// Two of SYCL's extensions are classes with an ABI tag, which becomes part of the symbol of each variable.
namespace sluice::compiler {

inline bool is_device_global(const llvm::GlobalValue& value) {
  return llvm::isa<llvm::GlobalVariable>(value) && value.getName().contains("B13sluice_global");
}

inline constexpr llvm::StringLiteral group_variable_tag = "B12sluice_local";

/// Whether each work-group has an instance of its own.
inline bool is_group_variable(const llvm::GlobalValue& value) {
  return llvm::isa<llvm::GlobalVariable>(value) && value.getName().contains(group_variable_tag);
}

/// Without the number that LLVM appends when two modules define the variable.
inline llvm::StringRef symbol_of(const llvm::GlobalVariable& variable) {
  return variable.getName().split('.').first;
}

}  // namespace sluice::compiler
