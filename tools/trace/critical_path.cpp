#include "critical_path.hpp"

#include <algorithm>

namespace sluice::tool {
namespace {

/// Its nodes are the process's commands and then its waits, which take no time.
class Dependencies {
 public:
  explicit Dependencies(const Process& process)
      : process_(process), successors_(process.commands.size() + process.waits.size()) {
    for (const Edge& edge : process.edges) successors_[edge.source].push_back(edge.target);

    struct Step {
      Time time;
      Index node;
    };
    std::map<std::uint32_t, std::vector<Step>> threads;
    Index node = 0;
    for (const Command& command : process.commands)
      threads[command.thread].push_back({command.submitted, node++});
    for (const Wait& wait : process.waits) threads[wait.thread].push_back({wait.end, node++});
    for (auto& [thread, steps] : threads) {
      std::ranges::stable_sort(steps, {}, &Step::time);
      ThreadState state;
      for (const Step& step : steps) follow(step.node, state);
    }
  }

  std::size_t size() const { return successors_.size(); }
  const std::vector<Index>& successors_of(Index node) const { return successors_[node]; }
  bool is_command(Index node) const { return node < process_.commands.size(); }
  Time weight_of(Index node) const { return is_command(node) ? process_.commands[node].duration() : 0; }

 private:
  struct ThreadState {
    std::optional<Index> last_wait;
    /// What the thread submitted that no wait for a queue has seen complete, by when it ended.
    std::multimap<Time, Index> submitted;
  };

  void follow(Index node, ThreadState& state) {
    if (state.last_wait) successors_[*state.last_wait].push_back(node);
    if (is_command(node)) {
      const Command& command = process_.commands[node];
      if (command.finished() && !command.is_host_accessor()) state.submitted.emplace(command.end, node);
      return;
    }
    const Wait& wait = process_.waits[node - process_.commands.size()];
    if (!wait.finished) return;
    state.last_wait = node;
    if (const auto awaited = process_.find(wait.command)) {
      add_awaited(*awaited, node);
      return;
    }
    // The trace does not know queues: take all of this thread's work that was over when the wait returned.
    const auto over = state.submitted.upper_bound(wait.end);
    for (auto entry = state.submitted.begin(); entry != over; ++entry)
      successors_[entry->second].push_back(node);
    state.submitted.erase(state.submitted.begin(), over);
  }

  /// The wait for a host accessor is over when its command begins.
  void add_awaited(Index awaited, Index wait) {
    if (!process_.commands[awaited].is_host_accessor()) return successors_[awaited].push_back(wait);
    for (const Edge& edge : process_.edges_into(awaited)) successors_[edge.source].push_back(wait);
  }

  const Process& process_;
  std::vector<std::vector<Index>> successors_;
};

}  // namespace

CriticalPath critical_path(const Process& process) {
  const Dependencies graph(process);
  struct Chain {
    Time length = 0;
    std::optional<Index> previous;
    std::size_t unvisited_predecessors = 0;
  };
  std::vector<Chain> chains(graph.size());
  for (Index node = 0; node < graph.size(); ++node) {
    for (const Index successor : graph.successors_of(node)) ++chains[successor].unvisited_predecessors;
  }
  std::vector<Index> ready;
  for (Index node = 0; node < graph.size(); ++node) {
    if (chains[node].unvisited_predecessors == 0) ready.push_back(node);
  }

  CriticalPath path;
  std::optional<Index> last;
  while (!ready.empty()) {
    const Index node = ready.back();
    ready.pop_back();
    const Time length = chains[node].length += graph.weight_of(node);
    if (length > path.length) {
      path.length = length;
      last = node;
    }
    for (const Index successor : graph.successors_of(node)) {
      Chain& chain = chains[successor];
      if (!chain.previous || length > chain.length) {
        chain.length = length;
        chain.previous = node;
      }
      if (--chain.unvisited_predecessors == 0) ready.push_back(successor);
    }
  }
  for (; last; last = chains[*last].previous) {
    if (graph.is_command(*last)) path.commands.push_back(*last);
  }
  std::ranges::reverse(path.commands);
  return path;
}

}  // namespace sluice::tool
