#include "graph/node_pool.hpp"

#include "graph/flow_node.hpp"
#include "support/per_process.hpp"

namespace sluice::graph {
namespace {

constexpr std::size_t batch_size = 64;
constexpr std::size_t depot_size = 128 * batch_size;

struct Depot {
  tbb::spin_mutex lock;
  std::vector<Command*> nodes;
};

/// Moves nodes from the end of one list to another, while that has fewer than `most`.
[[gnu::noinline]] void trade(std::vector<Command*>& from, std::vector<Command*>& to, std::size_t most) {
  const std::lock_guard lock(per_process<Depot>().lock);
  for (std::size_t moved = 0; moved < batch_size && !from.empty() && to.size() < most; ++moved) {
    to.push_back(from.back());
    from.pop_back();
  }
}

struct NodeCache {
  /// Null once the thread's destructors have run, after which static objects still use commands.
  static NodeCache* of_this_thread() {
    if (closed) return nullptr;
    static thread_local NodeCache cache;
    return &cache;
  }

  ~NodeCache() {
    closed = true;
    while (!nodes.empty()) cut_to(nodes.size() - std::min(nodes.size(), batch_size));
  }

  void cut_to(std::size_t kept) {
    trade(nodes, per_process<Depot>().nodes, depot_size);
    for (; nodes.size() > kept; nodes.pop_back()) delete_flow_node(*nodes.back());
  }

  static inline thread_local bool closed = false;
  std::vector<Command*> nodes;
};

}  // namespace

TakenNode take_node() {
  NodeCache* cache = NodeCache::of_this_thread();
  if (cache && cache->nodes.empty()) trade(per_process<Depot>().nodes, cache->nodes, batch_size);
  if (!cache || cache->nodes.empty()) return {new_flow_node(), nullptr};
  std::vector<Command*>& nodes = cache->nodes;
  Command& taken = *nodes.back();
  nodes.pop_back();
  if (nodes.size() > 1) prefetch_node(*nodes.end()[-2], nodes.end()[-2] + 1);
  return {taken, nodes.empty() ? nullptr : nodes.back()};
}

void give_back_node(Command& command) {
  NodeCache* cache = NodeCache::of_this_thread();
  if (!cache) return delete_flow_node(command);
  if (cache->nodes.size() == 2 * batch_size) cache->cut_to(batch_size);
  cache->nodes.push_back(&command);
}

}  // namespace sluice::graph
