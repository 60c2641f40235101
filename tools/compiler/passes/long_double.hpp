#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Device passes have the host's `long double`, so that types have the host's layout, but no device computes
/// with it. Keeps such values as their 80 bits, and does each operation in `double`, with a warning at each
/// of the user's lines that has one. False if the kernel has none.
bool narrow_long_double(llvm::Function& kernel);

}  // namespace sluice::compiler
