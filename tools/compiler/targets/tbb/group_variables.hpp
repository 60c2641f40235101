#pragma once

#include <cstdint>
#include <map>

#include "tools/compiler/passes/ir.hpp"

namespace sluice::compiler {

/// Puts the variables of which each work-group has an instance just below its local accessors. Returns how
/// many bytes each entry point needs there.
std::map<const llvm::Function*, std::uint32_t> place_group_variables(llvm::Module& module,
                                                                     const Functions& entry_points);

}  // namespace sluice::compiler
