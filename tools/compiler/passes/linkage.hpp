#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/compiler/passes/ir.hpp"

/// Cuts a translation unit down to its kernels.
namespace sluice::compiler {

/// Removes every definition that `roots` do not need, and leaves only them visible.
void keep_only(llvm::Module& module, const Functions& roots);

/// A copy with just these functions and what they need.
std::unique_ptr<llvm::Module> extract(const llvm::Module& module, const std::vector<std::string>& functions);

/// Without this, a variable that only the host writes would become a constant with its initial value.
void keep_variables_opaque(llvm::Module& module);

/// Has the inliner take every function but `kernels`, whatever the user asked for and whichever processor it
/// is for.
void mark_for_inlining(llvm::Module& module, const Functions& kernels);

/// The SYCL_EXTERNAL functions that the module defines for other files.
std::vector<std::string> exported_functions(const llvm::Module& module);

/// Adds the SYCL_EXTERNAL functions that the module calls from `libraries` of bitcode, which may call each
/// other in any order.
void link_external_functions(llvm::Module& module, const std::vector<std::string_view>& libraries);

}  // namespace sluice::compiler
