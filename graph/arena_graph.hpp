#pragma once

#include <oneapi/tbb/flow_graph.h>

#include <functional>
#include <memory>

#include "graph/placement.hpp"
#include "graph/ready_list.hpp"
#include "graph/worklist.hpp"

namespace sluice::graph {

/// The flow graph of one arena, whose tasks run the commands of the TBB device.
///
/// The arena keeps one slot from TBB's workers. A waiting thread takes it to run what it waits for. While
/// that thread sleeps, or if no worker comes, a thread of the pool stands in for it in wait_for_all.
class ArenaGraph final : public std::enable_shared_from_this<ArenaGraph>, private Runner {
 public:
  using Source = ReadyList::Source;

  /// Tells the graph, for as long as it lives, that a thread which needs its commands has stopped helping.
  class Sleeper {
   public:
    explicit Sleeper(ArenaGraph& graph) : graph_(graph) { ++graph_.sleepers_; }
    Sleeper(const Sleeper&) = delete;
    ~Sleeper() { --graph_.sleepers_; }
    ArenaGraph& graph() const { return graph_; }

   private:
    ArenaGraph& graph_;
  };

  explicit ArenaGraph(Placement placement);
  ArenaGraph(const ArenaGraph&) = delete;
  ~ArenaGraph();

  /// Makes it the graph of an arena of the application's, before any other use.
  void attach(std::unique_ptr<tbb::task_arena> arena);
  tbb::flow::graph& flow_graph();

  /// Has a task run a ready command.
  void put(Command& command, Source source);
  /// Takes it back, for the caller to run in a visit. False if another thread has it.
  bool take(Command& command);

  /// Calls `work` on this thread in the arena. False if there is no free slot.
  bool visit(const std::function<void()>& work);
  /// Whether this thread has a slot of the arena, which nobody can stand in for.
  bool has_calling_thread();
  bool has_sleepers() const { return sleepers_.load(std::memory_order_relaxed) > 0; }
  void call_stand_in();

  /// While no command is pending: finishes the tasks that are left, and then gives up all that it holds of
  /// TBB. The next command makes an arena again.
  void wait_for_tasks();
  void release_arena();

 private:
  class Arena;

  Arena& arena();
  bool keeps(const Command& ready) override { return ready.graph() == this; }
  void start_tasks(ReadyList::Tasks tasks);
  void run_task(Timestamp not_before);
  bool check_on_workers();

  Placement placement_;
  std::mutex making_arena_;
  std::atomic<Arena*> arena_{nullptr};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> stand_in_called_{false};

  alignas(64) tbb::spin_mutex lock_;
  ReadyList ready_;
};

}  // namespace sluice::graph
