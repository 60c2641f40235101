#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <sycl/detail/host_code.hpp>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// A row of a `sycl::detail::host_code_table`.
struct CodeRow {
  std::string symbol;
  llvm::Function* run;
  sycl::detail::host_code_traits traits;
};

/// Defines a `host_code_table` and makes it the only function or constant that other modules see. The rows
/// of one kernel stay in their order. `continuation` is the name of a table that may be linked in later, or
/// empty.
void export_code_table(llvm::Module& module, std::string_view name, std::vector<CodeRow> rows,
                       std::string_view continuation);

}  // namespace sluice::compiler
