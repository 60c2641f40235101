#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// All of a SPIR-V module that precedes its functions, as assembly. Each function gives an id, and declares
/// it when it is first asked for; each throws for what lies outside the subset of assembly.hpp.
class Declarations {
 public:
  explicit Declarations(const llvm::DataLayout& layout) : layout_(layout) {}

  /// A pointer points to bytes.
  std::string type(llvm::Type* type);
  std::string pointer_type(llvm::Type* pointee, unsigned address_space);
  std::string function_type(const std::string& result_and_parameters);
  /// An undefined value is zero. A variable is a pointer to its own type, unlike any other pointer.
  std::string constant(const llvm::Constant& constant);
  /// The input variable for SPIR-V's BuiltIn of that name.
  std::string builtin(std::string_view name, llvm::Type* type);
  std::string new_id() { return "%" + std::to_string(++last_id_); }

  void require(std::string_view capability) { capabilities_.emplace(capability); }
  void use_extension(std::string_view extension) { extensions_.emplace(extension); }
  void decorate(std::string_view id, std::string_view decoration);
  /// `inputs` are the builtins that the kernel reads.
  void add_entry_point(std::string_view id, const llvm::Function& kernel,
                       const std::set<std::string>& inputs);

  std::string text() const;

 private:
  /// The same id for the same instruction.
  std::string declare(const std::string& instruction);
  std::string new_constant(const llvm::Constant& constant);
  std::string variable(const llvm::GlobalVariable& variable);
  std::string address(const llvm::Constant& pointer);

  const llvm::DataLayout& layout_;
  unsigned last_id_ = 0;
  std::map<std::string, std::string> ids_;
  llvm::DenseMap<const llvm::Type*, std::string> types_;
  llvm::DenseMap<const llvm::Constant*, std::string> constants_;
  std::set<std::string> capabilities_{"Addresses", "Kernel"};
  std::set<std::string> extensions_;
  std::string entry_points_;
  std::string modes_;
  std::string names_;
  std::string decorations_;
  std::string definitions_;
};

}  // namespace sluice::compiler
