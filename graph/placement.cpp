#include "graph/placement.hpp"

#include <oneapi/tbb/global_control.h>

#include <deque>

#include "graph/arena_graph.hpp"
#include "graph/tbb_arena.hpp"
#include "support/per_process.hpp"
#include "support/thread_pool.hpp"

namespace sluice::graph {
namespace {

struct Graphs {
  struct InApplicationsArena {
    /// Null once the graph has released it.
    const void* arena;
    std::weak_ptr<ArenaGraph> graph;
  };

  std::mutex mutex;
  std::vector<std::pair<Placement, std::shared_ptr<ArenaGraph>>> own;
  std::vector<InApplicationsArena> attached;

  std::mutex unused_mutex;
  /// A job of the pool is at work on these while there are any.
  std::deque<std::unique_ptr<ArenaGraph>> unused;
};

// The last reference may go in one of the graph's own tasks, which its destructor waits for. One job deletes
// them all, since the pool would grow for a job each.
void delete_on_pool(ArenaGraph* graph) {
  Graphs& graphs = per_process<Graphs>();
  const std::lock_guard lock(graphs.unused_mutex);
  graphs.unused.emplace_back(graph);
  if (graphs.unused.size() > 1) return;
  ThreadPool::instance().post({[&graphs] {
    for (std::unique_lock held(graphs.unused_mutex); !graphs.unused.empty(); graphs.unused.pop_front()) {
      std::unique_ptr<ArenaGraph> oldest = std::move(graphs.unused.front());
      held.unlock();
      oldest.reset();
      held.lock();
    }
  }});
}

}  // namespace

std::shared_ptr<ArenaGraph> graph_for(Placement placement) {
  const auto limit = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const int wanted = std::exchange(placement.concurrency, -1);
  const int available = tbb::info::default_concurrency(constraints_of(placement));
  placement.concurrency = static_cast<int>(std::min<std::size_t>(limit, available));
  if (wanted > 0) placement.concurrency = std::min(placement.concurrency, wanted);

  Graphs& graphs = per_process<Graphs>();
  const std::lock_guard lock(graphs.mutex);
  for (const auto& [known, graph] : graphs.own) {
    if (known == placement) return graph;
  }
  return graphs.own.emplace_back(placement, std::make_shared<ArenaGraph>(placement)).second;
}

std::shared_ptr<ArenaGraph> graph_in(const std::function<void(const std::function<void()>&)>& enter) {
  std::shared_ptr<ArenaGraph> graph;
  enter([&] {
    auto arena = std::make_unique<tbb::task_arena>(tbb::task_arena::attach{});
    Graphs& graphs = per_process<Graphs>();
    const std::lock_guard lock(graphs.mutex);
    std::erase_if(graphs.attached, [](const auto& each) { return each.graph.expired(); });
    for (const auto& each : graphs.attached) {
      if (each.arena == identity_of(*arena)) graph = each.graph.lock();
      if (graph) return;
    }
    graph.reset(new ArenaGraph({.concurrency = arena->max_concurrency()}), delete_on_pool);
    graphs.attached.push_back({identity_of(*arena), graph});
    graph->attach(std::move(arena));
  });
  return graph;
}

void release_arenas() {
  std::vector<std::shared_ptr<ArenaGraph>> all;
  {
    Graphs& graphs = per_process<Graphs>();
    const std::lock_guard lock(graphs.mutex);
    for (const auto& each : graphs.own) all.push_back(each.second);
    for (auto& each : graphs.attached) {
      each.arena = nullptr;
      if (auto graph = each.graph.lock()) all.push_back(std::move(graph));
    }
  }
  // A task of one may still be returning from a put to another.
  for (const auto& graph : all) graph->wait_for_tasks();
  for (const auto& graph : all) graph->release_arena();
}

}  // namespace sluice::graph
