#pragma once

#include <string>
#include <vector>

#include "tools/compiler/passes/ir.hpp"

/// A work-item fails where an assertion does not hold, and where the library would throw or abort.
namespace sluice::compiler {

/// For code that runs on the host: each failure becomes a call of `thrower` with its message. Where the
/// library throws, it still does.
void throw_failures(llvm::Module& module, llvm::StringRef thrower);

/// The function that stands for a failure between mark_failures and report_failures.
inline constexpr std::string_view failure_mark = "__sluice_fail";

/// Marks each such place with its message. For a module that no pass has changed.
void mark_failures(llvm::Module& module);

/// Whether the kernel, with all its calls inlined, has a mark.
bool can_fail(llvm::Function& kernel);

/// Gives each kernel that can fail a last parameter, the 64-bit address of a 32-bit word. A work-item that
/// fails stores there the number of its message, which counts from one in the list that is returned, and
/// ends.
///
/// After an assertion it goes on instead if a barrier or a shuffle may follow, since the others of its group
/// would wait for it.
std::vector<std::string> report_failures(llvm::Module& module);

}  // namespace sluice::compiler
