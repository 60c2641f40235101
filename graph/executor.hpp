#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "graph/handoff.hpp"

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

  /// As a task, for any thread of the arena.
  void spawn(Command& command);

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

  Arena& arena();
  void stop();
  void run_chain(Command& first);
  Command* linger();
  bool take_slot();
  void leave_slot() { guests_.fetch_sub(1, std::memory_order_release); }
  bool has_queued() const { return spawned_.load() != started_.load(); }
  void stand_in();

  const Placement placement_;
  std::atomic<Arena*> arena_{nullptr};
  std::atomic<bool> dormant_{true};
  std::atomic<int> slots_{0};
  alignas(64) std::atomic<std::uint64_t> spawned_{0};
  alignas(64) std::atomic<std::uint64_t> started_{0};
  alignas(64) std::atomic<int> guests_{0};
  std::atomic<int> workers_{0};

  Handoff handoff_;

  std::mutex mutex_;
  std::condition_variable call_;
  std::thread stand_in_;
  bool summoned_ = false;
  bool stopping_ = false;
};

}  // namespace sluice::graph
