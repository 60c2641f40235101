#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Turns each call through a constant table of functions, as `std::visit` makes, into a switch over direct
/// calls. False if the kernel has none.
bool resolve_function_tables(llvm::Function& kernel);

}  // namespace sluice::compiler
