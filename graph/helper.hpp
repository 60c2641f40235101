#pragma once

#include <list>
#include <span>

#include "graph/arena_graph.hpp"

namespace sluice::graph {

/// A waiting thread's work on the commands that it needs: those that it waits for, and those before them.
/// It picks them out itself, for in TBB's own wait it would be given any task, and would yield its CPU.
class Helper final : private Runner {
 public:
  /// `awaited`, oldest first, outlives the helper.
  Helper(std::span<const NodeRef> awaited, Port port) : awaited_(awaited), port_(port) {}

  /// Runs the needed kernels that no task has begun, and joins the loops of the others. Returns when the
  /// wait is over, or the thread had better sleep. Stand-ins then go on, for as long as the helper lives.
  void help();

  /// For a ready kernel that a flow graph of the application's waits for, from one of that graph's tasks. The
  /// threads of that arena would sit idle, so the first with nothing else to do comes over and runs it.
  static void enqueue_for(Command& kernel);

  /// Whether the needed commands may have no thread but this one.
  bool is_on_its_own() const;
  /// Then: does whatever they need that can be done now, host tasks included.
  void do_everything();

 private:
  bool keeps(const Command& ready) override;
  void run_awaited_chain();
  void list_needed();
  Command* find_kernel();
  void work_on(Command& kernel);

  /// Those that are not listed as needed yet.
  std::span<const NodeRef> awaited_;
  const Port port_;
  /// Marks the needed commands, once they are listed.
  std::uint64_t number_ = UINT64_MAX;
  /// Roughly in the order in which they can run.
  boost::container::small_vector<NodeRef, 16> needed_;
  /// Those before the first have ended, and no kernel is at the end or after it. The search goes on at the
  /// next.
  std::size_t first_ = 0;
  std::size_t next_ = 0;
  std::size_t kernels_end_ = 0;
  /// When to stop looking. Work puts it off.
  Timestamp deadline_ = 0;
  ArenaGraph* visited_ = nullptr;
  std::list<ArenaGraph::Sleeper> sleeping_on_;
};

}  // namespace sluice::graph
