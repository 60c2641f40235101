#pragma once

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Removes debug information, unless all of it is from -gline-directives-only, which costs no optimization.
/// Then code that was inlined from SYCL's and the standard library's headers gets the line that called it.
void keep_line_directives_only(llvm::Module& module);

}  // namespace sluice::compiler
