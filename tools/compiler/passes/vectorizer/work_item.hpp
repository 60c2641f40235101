#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <vector>

namespace sluice::compiler::vectorizer {

/// One value for each axis. Axis 0 varies fastest, and is the one along which vectors lie.
using Axes = std::array<llvm::Value*, 3>;

/// The operands of a call of `__sluice_work_items`.
struct WorkItemLoop {
  explicit WorkItemLoop(llvm::CallInst& call);

  llvm::CallInst& call;
  llvm::Function& body;
  llvm::Value* kernel;
  llvm::Value* context;
  Axes size;
  Axes origin;
};

/// The parameters of a work-item function, or the arguments of a call of one. Such a function starts as the
/// code of one work-item, and the passes turn it in place into that of one vector of them. Its ids are then
/// those of the first lane.
struct WorkItem {
  static WorkItem parameters_of(llvm::Function& function);
  llvm::SmallVector<llvm::Value*, 20> as_arguments() const;

  /// Objects that do not change while work-items run.
  llvm::Value* kernel;
  llvm::Value* context;
  llvm::Value* local_memory;
  Axes size;
  Axes local_id;
  Axes global_id;
  /// Callers pass zero.
  llvm::Value* lane;
  /// How many lanes, from the first, hold a work-item.
  llvm::Value* active_lanes;
  /// See guards.hpp.
  llvm::Value* turned_away;

  // The rest is for functions with barriers: see regions.hpp.
  llvm::Value* region;
  llvm::Value* frame;
  llvm::Value* shared_before;
  llvm::Value* shared_after;
};

/// How work-items are dealt to vectors.
enum class Layout {
  /// Each row starts a new vector, so the lanes differ on axis 0 alone.
  rows,
  /// By linear id, as sub-groups need. The function's `local_id` is that id and two zeros, and its
  /// `global_id` is the origin plus that.
  linear,
};

/// A work-item function with the loop's body in it, whose own calls must all have been inlined. It has
/// parameters in place of the builtins for ids and sizes.
llvm::Function& make_work_item(const WorkItemLoop& loop, Layout layout);

/// Lets the optimizer assume that global ids are below 2^31, so that an `int` holds them.
void assume_small_ids(llvm::Function& work_item);

/// The function's allocas, all of which have a fixed size.
std::vector<llvm::AllocaInst*> variables_of(llvm::Function& work_item);

/// Whether the pointer is known to point into the work-group's local memory.
bool is_in_local_memory(const llvm::Value& pointer, llvm::Function& work_item);

}  // namespace sluice::compiler::vectorizer
