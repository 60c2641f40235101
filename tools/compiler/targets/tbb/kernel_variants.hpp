#pragma once

#include <vector>

#include "tools/compiler/passes/annotations.hpp"
#include "tools/compiler/targets/tbb/admission.hpp"
#include "tools/compiler/targets/tbb/code_table.hpp"

namespace sluice::compiler {

struct CompiledKernels {
  std::vector<CodeRow> rows;
  /// What `-Rpass=sluice` prints: how each kernel was compiled, a line for each.
  std::vector<std::string> remarks;
};

/// Makes the functions with which the TBB device runs the module's entry points. A kernel that gets none runs
/// as the host pass compiled it.
CompiledKernels make_kernel_variants(llvm::Module& module, const Functions& entry_points,
                                     WorkItems work_items);

/// Notes on an entry point, so that it lasts until the link step, the size that its attributes ask for.
void require_sub_group_size(llvm::Function& entry_point, std::uint64_t size);

}  // namespace sluice::compiler
