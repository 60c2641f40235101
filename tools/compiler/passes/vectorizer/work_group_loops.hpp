#pragma once

#include "tools/compiler/passes/vectorizer/regions.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"

namespace sluice::compiler::vectorizer {

/// Whether the function is short enough to get a second copy, without masks, for the vectors that are full.
bool is_worth_copying(const llvm::Function& work_item);

/// A work-item function that is ready to be called.
struct VectorCode {
  llvm::Function& function;
  Layout layout;
  unsigned lanes;
  Regions regions;
  /// If not null, full vectors try it first: see guards.hpp.
  llvm::Function* behind_guards = nullptr;
  /// Whether LLVM may still unroll and vectorize the loops over the work-items.
  bool leaves_loops_to_llvm = false;
};

/// Replaces the call of `__sluice_work_items` by loops over the vectors of work-items, a nest for each
/// region, with the code inlined. Within a region, vectors run in the order of their linear ids.
void emit_work_group_loops(const WorkItemLoop& loop, const VectorCode& code);

}  // namespace sluice::compiler::vectorizer
