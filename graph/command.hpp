#pragma once

#include <oneapi/tbb/spin_mutex.h>

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "graph/checker.hpp"
#include "graph/origin.hpp"
#include "graph/reference.hpp"
#include "graph/work.hpp"
#include "support/assert.hpp"
#include "support/team.hpp"

namespace sluice::graph {

class ArenaGraph;
class Lane;
class LaneSet;

/// Which thread takes a command once it is ready.
enum class Route : std::uint8_t {
  /// The thread that made it ready. The work is brief.
  in_place,
  /// A task of its ArenaGraph, or a thread that waits for it.
  arena,
  /// A thread of the pool, which may block for ever.
  pool,
  /// As in_place, to enqueue on a lane. It is then begun, and ends when the device is done.
  device,
  /// As in_place. It is then begun, and ends on release_hold().
  held,
};

enum class Phase : std::uint8_t { waiting, ready, running, begun, ended };

/// A command's two outputs. Each fires once, and signals an edge made later at once.
enum class Port : std::uint8_t { begun, ended };

/// What a command does when a predecessor has failed, from the most lenient to the strictest.
enum class OnFailure : std::uint8_t { run, skip_unless_acknowledged, skip };

/// Lets large transfers run beside kernels. The application's native commands go to the queue's home lane.
enum class Traffic : std::uint8_t { compute, upload, download, native };

struct Predecessor {
  CommandRef command;
  MemoryId memory;
  EdgeReason::Cause cause;
  AccessMode mode;
  OnFailure on_failure;
};

using Predecessors = boost::container::small_vector<Predecessor, 2>;

struct Profile {
  Timestamp submitted = 0;
  Interval ran;
};

/// Where a device command is to go, and where it has gone.
struct Launch {
  const backend::Context* context = nullptr;
  Traffic traffic = Traffic::compute;
  std::shared_ptr<LaneSet> lanes;
  std::shared_ptr<Lane> lane;
  std::uint64_t ticket = 0;
  bool timed = false;
  std::optional<Interval> device_time;
  /// After the lane, which keeps its context alive.
  std::shared_ptr<backend::Marker> marker;
};

using ListHook = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>>;

/// A one-shot node of the flow graph. One thread makes it, gives it work and a route, announces it, adds
/// its dependencies and arms it, in that order. A command that has a dependency or a dependent must be armed.
class Command : public ListHook, public Team {
 public:
  static CommandRef create(CommandKind kind, SourceLocation where, Origin* origin);
  /// The one whose work the calling thread is in, or null.
  static Command* current() { return static_cast<Command*>(Team::current()); }

  // For the thread that makes it.

  /// Room for the work and what it owns, valid until the command is freed. Recycled with the node, so that
  /// the steady state allocates nothing.
  void* reserve(std::size_t bytes, std::size_t alignment);
  /// `work` was constructed in the reserved room.
  void set_work(Work& work) { work_ = &work; }
  template <class W, class... Args>
  W& emplace_work(Args&&... args) {
    auto* work = new (reserve(sizeof(W), alignof(W))) W(std::forward<Args>(args)...);
    set_work(*work);
    return *work;
  }

  /// The command's origin keeps the graph alive.
  void run_on(ArenaGraph& graph);
  void run_on(std::shared_ptr<LaneSet> lanes, Traffic traffic);
  void run_on_pool() { route_ = Route::pool; }
  /// The caller then waits for it to begin, or releases it. That wait is what watches its predecessors on
  /// devices, which spares a thread of the pool.
  void hold();
  void enable_profiling();
  /// Instead of the rest: the command is never armed, and only keeps its work for replays to run.
  void keep_as_recording() { recorded_ = true; }
  void set_notes(std::shared_ptr<Checker::Notes> notes) { extras().notes = std::move(notes); }

  /// Gives the command its id and shows it to the observer. The runtime's own listeners skip this.
  void announce();
  /// Waits for `predecessor` to end, or only to begin if both run in one native context.
  void depend_on(Command& predecessor, const EdgeReason& reason, OnFailure on_failure);
  /// Waits for one port, whatever the outcome, unseen by the observer.
  void listen_to(Command& predecessor, Port port);

  /// Lets the command run. May run brief work on this thread, so the caller holds no lock.
  void arm() { arm(NodeRef(*this)); }
  /// The reference becomes the graph's, until the command ends.
  static void arm(NodeRef command);

  // For any thread.

  CommandId id() const { return id_; }
  CommandKind kind() const { return kind_; }
  Route route() const { return route_; }
  SourceLocation where() const { return where_; }
  Origin* origin() const { return origin_.get(); }
  bool recorded() const { return recorded_; }
  /// Null off the arena route.
  ArenaGraph* graph() const { return graph_; }
  Phase phase() const { return phase_.load(std::memory_order_acquire); }
  bool ended() const { return phase() == Phase::ended; }
  bool reached(Port port) const { return phase() >= (port == Port::begun ? Phase::begun : Phase::ended); }

  /// Null unless the command failed or was skipped. Final once it has ended, or begun if it is held.
  const FailureRef& failure() const { return failure_; }
  bool succeeded() const { return ended() && !failure_; }
  /// Null without profiling. `ran` is set once the command has ended.
  const Profile* profile() const { return profiled_ ? &extras_->profile : nullptr; }

  /// Null unless the checker follows the command.
  std::shared_ptr<Checker::Notes> notes() const { return extras_ ? extras_->notes : nullptr; }

  /// Once, for a held command, before or after it has begun.
  void release_hold();

  /// Like ended(), but first asks the device.
  bool poll();
  /// Makes sure that a device command is seen to end, though nobody waits for it.
  void watch();
  /// Whether somebody may ask when it ended: it has a CommandRef, or expect_question() has been called.
  bool is_of_interest() const;
  void expect_question() { question_expected_.store(true, std::memory_order_relaxed); }
  /// For a device command that has begun: its lane, and a marker that is reached no sooner than it ends.
  /// Null if it never got to a device.
  Lane* lane() const { return extras_ ? extras_->launch.lane.get() : nullptr; }
  std::shared_ptr<backend::Marker> marker();

  Description describe();
  /// Empty once the command runs.
  Predecessors predecessors();
  /// The same without the copy, under the command's lock.
  template <class Visit>
  void for_each_predecessor(Visit visit) {
    const std::lock_guard lock(lock_);
    if (phase() >= Phase::running) return;
    for (const Predecessor& edge : predecessors_) visit(*edge.command);
  }
  /// Work::holder of a held command that has begun and not been released; otherwise zero.
  unsigned holder();
  /// The held commands that have yet to end, and that it waits for, directly or not. Of many, the latest.
  std::vector<NodeRef> holds_ahead();
  static constexpr std::size_t most_holds_known = 8;
  /// Whether it is such a command, or waits for one.
  bool is_held_up() { return route_ == Route::held ? !ended() : !holds_ahead().empty(); }

  /// Marks it as needed by the wait with this number. False if that wait, or a later one, has done so.
  bool mark_needed(std::uint64_t wait);
  bool is_needed_by(std::uint64_t wait) const { return needed_by_.load(std::memory_order_relaxed) == wait; }
  /// Brings what a thread that runs the command writes into this core's cache.
  void prefetch() const;

  // For the one thread that has the command at each step of its life. It has a Worklist.

  Work* work() const { return work_; }
  const Predecessors& edges() const { return predecessors_; }
  Launch& launch() const { return extras_->launch; }
  /// In its graph's list. Only a hint without that list's lock.
  std::atomic<bool> listed{false};

  /// Is skipped if a predecessor has failed.
  void inherit_failures();
  /// A device command that will never reach its device cannot order itself there, and its dependents rely
  /// on it to end after its predecessors. True if it has gone back to waiting, for their ends.
  bool wait_out_predecessors();
  void make_ready();
  void start();
  void run(backend::Stream* stream);
  FailureRef blame(std::exception_ptr error);
  void fail(FailureRef failure, Outcome outcome);
  /// Ends a held command too, if it has been released.
  void begin();
  /// Destroys the work, fires the outputs and drops the graph's reference.
  void end();
  /// The second of those, early: for a destructor of the work's that has to wait.
  void report_end();

 protected:
  Command() = default;
  ~Command();

  /// Guards the edges, the phase where it fires an output and, for other threads, the work.
  tbb::spin_mutex lock_;
  std::atomic<Phase> phase_{Phase::waiting};
  /// Signals still to come, one of them from arm().
  std::atomic<std::uint32_t> pending_{1};

 private:
  template <Interest>
  friend class Reference;

  /// What only device commands, profiled ones and checked ones need.
  struct Extras {
    Profile profile;
    Launch launch;
    std::shared_ptr<Checker::Notes> notes;
  };
  using Holds = std::shared_ptr<const std::vector<NodeRef>>;

  void recycle();
  void prefetch_work() const;
  Extras& extras();
  void connect(Command& predecessor, Port port, Predecessor edge);
  void inherit_holds(Command& predecessor);
  void drop_hold();

  std::atomic<std::uint64_t> references_{0};
  Route route_ = Route::in_place;
  Outcome outcome_ = Outcome::succeeded;
  bool profiled_ = false;
  std::atomic<bool> has_holds_{false};
  std::uint32_t room_bytes_ = 0;
  Work* work_ = nullptr;
  ArenaGraph* graph_ = nullptr;
  FailureRef failure_;
  Predecessors predecessors_;

  // In a flood no worker touches the rest, which so stays in the cache of the submitting thread.
  CommandId id_{};
  CommandKind kind_ = CommandKind::empty;
  bool recorded_ = false;
  bool watched_ = false;
  std::atomic<bool> question_expected_{false};
  /// A held command ends when the graph and the holder have both let go.
  std::atomic<std::uint8_t> holders_{0};
  Epoch epoch_ = 0;
  std::atomic<std::uint64_t> needed_by_{0};
  Holds holds_;
  SourceLocation where_;
  std::unique_ptr<Extras> extras_;
  std::unique_ptr<std::byte[]> room_;
  OriginRef origin_;
};

/// Commands linked through themselves, so each is in one such list at most.
using CommandList = boost::intrusive::list<Command>;

template <Interest interest>
Reference<interest>::Reference(Command& command) : command_(&command) {
  command.references_.fetch_add(weight, std::memory_order_relaxed);
}

template <Interest interest>
Reference<interest>::~Reference() {
  if (command_ && command_->references_.fetch_sub(weight, std::memory_order_acq_rel) == weight)
    command_->recycle();
}

}  // namespace sluice::graph
