#pragma once

#include "tools/compiler/passes/ir.hpp"

/// Hierarchical kernels off the TBB device. They come as code for one work-item, with a call of
/// __sluice_for_each_work_item for each parallel_for_work_item.
namespace sluice::compiler {

/// Has all work-items of a group run a kernel whose other calls are inlined, and sets its conventions.
///
/// All of them compute the work-group's scope alike, and keep their own copies of its variables. Only those
/// variables that a work-item's scope may write move to local memory. What that scope writes to other memory,
/// the first work-item writes alone, between barriers.
///
/// A kernel is left for one work-item if its variables do not fit local memory, or if the work-group's scope
/// calls another file. False if the kernel is not hierarchical.
bool share_work_group(llvm::Function& kernel);

/// Turns whatever calls remain into code for one work-item. False if there are none.
bool run_work_items_in_turn(llvm::Module& module);

}  // namespace sluice::compiler
