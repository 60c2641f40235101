#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <variant>

#include "graph/handoff.hpp"
#include "graph/oldest_first.hpp"

namespace sluice::graph {

class Waiter;

/// Which of the application's TBB workers may run a queue's kernels. Negative numbers leave it to TBB.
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

/// Runs ready commands as tasks of a function_node, in a private arena on the application's workers.
///
/// One slot of the arena is kept from the workers. A waiting thread takes it and runs what it waits for.
/// When work is ready and nobody comes, as with a limit of one thread, the executor's stand-in takes it.
/// Executors are never destroyed: stop() gives up what they hold of TBB.
class Executor {
 public:
  /// Shared by all queues with this placement, capped by the global_control limit now in force.
  static Executor& shared(Placement placement);

  /// In an arena of the application's. `enter` runs its argument inside that arena. The executor stops
  /// once the last copy of the result is gone.
  using ArenaEntry = std::function<void(const std::function<void()>&)>;
  static std::shared_ptr<Executor> dedicated(const ArenaEntry& enter);

  /// Only while no command is pending. Shared executors start again when they are next used.
  static void stop_all();

  /// From a thread that is running a chain, and has kept another successor for itself.
  void pass_on(Command& command);

  enum class Urgency { more_may_follow, at_once };
  /// From outside the arena: to a lingering worker if there is one.
  void hand_over(Command& command, Urgency urgency);

  /// Runs the commands that `waiter` needs, never the application's tasks, until its wait is over or it
  /// had better sleep.
  void help(Waiter& waiter);

  /// Says that a thread is about to sleep on work of this arena, so nothing should wait for a helper.
  void summon_stand_in();

 private:
  class Arena;

  explicit Executor(Placement placement);
  ~Executor() = default;

  /// What a worker knows of the commands that it ran last.
  struct Stint {
    std::size_t commands = 0;
    /// They were so short that a task for each would have cost more.
    bool brief = false;
    unsigned submitter = 0;
  };
  class Demand;
  /// A task runs the command, or the one that is oldest in the heap by then.
  using Task = std::variant<Command*, OldestFirst*>;

  /// Threads beyond this many share a handoff and a heap.
  static constexpr std::size_t most_submitters = 16;
  using Looks = std::array<std::uint32_t, most_submitters>;

  // In executor.cpp: the arena, and who is in it.
  Arena& arena();
  void stop();
  void spawn(Task task);
  void spawn(CommandList commands);
  void post_lookout();
  void rouse_stand_in();
  bool take_slot();
  void leave_slot() { guests_.fetch_sub(1, std::memory_order_release); }
  bool has_queued() const { return spawned_.load() != started_.load(); }
  void stand_in();

  // In executor_tasks.cpp: what a thread does in the arena.
  void run_task(Task task);
  void run_as_guest(Command& first, Waiter& waiter);
  Stint run_chain(Command& first);
  Stint linger(const Stint& last, Timestamp deadline);
  CommandList await_offers(Handoff& handoff, Handoff::Shift shift, Demand& demand);
  Stint serve(Handoff& handoff, Handoff::Shift shift, CommandList found);
  void look_out();
  void dismiss_lookout();
  bool relieve_stalled(Looks& seen);
  bool has_servers();
  std::span<Handoff> handoffs();
  Handoff& handoff_of(unsigned submitter);

  const Placement placement_;
  std::atomic<Arena*> arena_{nullptr};
  std::atomic<bool> dormant_{true};
  std::atomic<int> slots_{0};
  /// A task to watch the workers that serve handoffs is queued or running.
  std::atomic<bool> lookout_posted_{false};
  /// These count the tasks that run commands.
  alignas(64) std::atomic<std::uint64_t> spawned_{0};
  alignas(64) std::atomic<std::uint64_t> started_{0};
  std::atomic<std::uint64_t> finished_{0};
  alignas(64) std::atomic<int> guests_{0};
  std::atomic<int> workers_{0};

  std::array<Handoff, most_submitters> handoffs_;
  std::array<OldestFirst, most_submitters> released_;

  std::mutex mutex_;
  std::condition_variable call_;
  std::thread stand_in_;
  bool summoned_ = false;
  bool stopping_ = false;
};

}  // namespace sluice::graph
