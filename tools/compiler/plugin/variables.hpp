#pragma once

#include <clang/AST/Decl.h>
#include <clang/Basic/CodeGenOptions.h>

namespace sluice::compiler {

/// Whether it is an instance of device_global or of work_group_static.
bool is_variable_class(const clang::TagDecl& type);

/// For the variables of those classes in the declaration, before code is made of them. A work_group_static in
/// a block becomes static. A device_global that only this file sees gets `unit` in its symbol.
void adjust_variables(clang::Decl& declaration, llvm::StringRef unit);

/// Makes the host pass tell the runtime of each device_global that it defines.
void register_device_globals(clang::CodeGenOptions& options);

}  // namespace sluice::compiler
