#pragma once

#include <oneapi/tbb/task_arena.h>

#include "graph/placement.hpp"

/// Arenas in TBB's own terms.
namespace sluice::graph {

inline tbb::task_arena::constraints constraints_of(const Placement& placement) {
  tbb::task_arena::constraints constraints(placement.numa_node, placement.concurrency);
  constraints.core_type = placement.core_type;
  constraints.max_threads_per_core = placement.threads_per_core;
  return constraints;
}

inline tbb::task_arena::priority priority_of(const Placement& placement) {
  switch (placement.priority) {
    case Placement::Priority::low: return tbb::task_arena::priority::low;
    case Placement::Priority::high: return tbb::task_arena::priority::high;
    case Placement::Priority::normal: break;
  }
  return tbb::task_arena::priority::normal;
}

/// The same for all handles of one arena, which TBB has no public way to compare.
inline const void* identity_of(const tbb::task_arena& arena) {
  struct Probe : tbb::task_arena {
    using task_arena::my_arena;
  };
  return (arena.*&Probe::my_arena).load();
}

}  // namespace sluice::graph
