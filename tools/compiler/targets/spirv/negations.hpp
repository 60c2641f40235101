#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Intel's CPU runtime takes the result of an `fneg` to be the same for all work-items, and keeps one copy of
/// it across a barrier. So a negation that a barrier may follow becomes an exclusive-or, with a sign bit that
/// the driver cannot see to be one. The kernel must have no vectors left.
void hide_negations_before_barriers(llvm::Function& kernel);

}  // namespace sluice::compiler
