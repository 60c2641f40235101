#pragma once

#include <functional>
#include <memory>

/// Which graph runs a queue's kernels. Queues that ask for the same get the same.
namespace sluice::graph {

class ArenaGraph;

/// Which of the application's TBB workers may run them. Negative numbers leave it to TBB.
struct Placement {
  enum class Priority { low, normal, high };

  int concurrency = -1;
  int numa_node = -1;
  int core_type = -1;
  int threads_per_core = -1;
  Priority priority = Priority::normal;
  /// Tells apart placements that are alike but must not share an arena, as those of two sub-devices.
  const void* owner = nullptr;

  friend bool operator==(const Placement&, const Placement&) = default;
};

/// In an arena of the runtime's, capped by the global_control limit now in force.
std::shared_ptr<ArenaGraph> graph_for(Placement placement);

/// In an arena of the application's, inside which `enter` runs its argument. It goes with its last user.
std::shared_ptr<ArenaGraph> graph_in(const std::function<void(const std::function<void()>&)>& enter);

/// Only while no command is pending.
void release_arenas();

}  // namespace sluice::graph
