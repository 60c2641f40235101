#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Turns LLVM's atomic instructions and fences into calls named after SPIR-V's, such as `__spirv_AtomicIAdd`.
/// An update that has none becomes a loop of compare-and-exchange.
void lower_atomics(llvm::Function& function);

}  // namespace sluice::compiler
