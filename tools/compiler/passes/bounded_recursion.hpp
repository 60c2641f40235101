#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// `std::uniform_int_distribution` calls itself once for each further draw that its range needs. Unrolls that
/// into four draws, which give 64 bits from any engine that has 16; a fifth is a trap. For a module that no
/// pass has changed.
void unroll_bounded_recursion(llvm::Module& module);

}  // namespace sluice::compiler
