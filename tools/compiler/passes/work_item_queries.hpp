#pragma once

#include "tools/compiler/passes/ir.hpp"

/// The builtins of <sycl/detail/this_work_item.hpp> and <sycl/ext/oneapi/group_local_memory.hpp>, which mean
/// something only once a kernel's calls have been inlined.
namespace sluice::compiler {

inline constexpr llvm::StringLiteral work_item_entry = "__sluice_enter_work_item";

/// Whether the module has a call whose result depends, or may depend, on the kernel that it ends up in.
bool asks_of_its_kernel(const llvm::Module& module);

/// Answers each query for the work-item with the item that its function has entered, and gives each request
/// for a work-group's memory a variable. A function that still calls other files stays ready for theirs.
void answer_kernel_queries(llvm::Module& module);

}  // namespace sluice::compiler
