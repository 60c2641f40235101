#include "graph/placement.hpp"

#include <oneapi/tbb/global_control.h>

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
};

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
    // The last reference may go in one of the graph's own tasks, which its destructor waits for.
    graph.reset(new ArenaGraph({.concurrency = arena->max_concurrency()}),
                [](ArenaGraph* unused) { ThreadPool::instance().post({[unused] { delete unused; }}); });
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
