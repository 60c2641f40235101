#pragma once

#include <functional>
#include <vector>

#include <sycl/event.hpp>
#include <sycl/property_list.hpp>

/// What <sycl/ext/sluice/tbb.hpp> is built on, free of TBB's types.
namespace sycl::detail {

/// A queue's limits on TBB's workers. Negative numbers leave the choice to TBB.
struct worker_constraints : property_base<property_key::queue_constraints, property_owner::queue> {
  using sluice_stored_as = worker_constraints;
  enum class level { low, normal, high };

  int max_concurrency = -1;
  int numa_node = -1;
  int core_type = -1;
  int threads_per_core = -1;
  level priority = level::normal;
};

/// An arena of the application's for a queue's kernels.
struct dedicated_arena : property_base<property_key::queue_arena, property_owner::queue> {
  using sluice_stored_as = dedicated_arena;

  /// Runs its argument inside the arena.
  std::function<void(const std::function<void()>&)> enter;
};

/// An event that is complete once open_gate has been called for it, which must happen exactly once.
event make_gate(source_location where);
void open_gate(const event& gate);

/// An event that is complete when all of these are, whatever their outcome.
event join_events(const std::vector<event>& events);

/// Calls `notify`, which is brief and does not throw, when the event is complete: on the thread that
/// completes it, or at once.
void when_complete(const event& awaited, std::function<void()> notify);

/// From a task of the application's: lets a thread that finds no other work in this arena run the event's
/// kernel.
void help_when_idle(const event& awaited);

void shut_down();

}  // namespace sycl::detail
