#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "graph/failure.hpp"
#include "graph/observer.hpp"
#include "graph/origin.hpp"
#include "graph/work.hpp"
#include "support/prefetch.hpp"
#include "support/spin_lock.hpp"

namespace sluice::graph {

class Cascade;
class Command;
class Executor;
class Lane;
class LaneSet;

/// Whether a reference's holder is likely to ask when the command ended. A device records a marker only
/// after a command that has such a holder. The values are the weights in a command's reference count.
enum class Interest : std::uint64_t { watching = 1, passive = std::uint64_t{1} << 32 };

template <Interest interest>
class Reference {
 public:
  Reference() = default;
  explicit Reference(Command& command);
  Reference(const Reference& other) : Reference() {
    if (other) *this = Reference(*other);
  }
  Reference(Reference&& other) noexcept : command_(other.detach()) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(command_, other.command_);
    return *this;
  }
  ~Reference();

  /// Hand the count to a raw pointer, and take it back.
  Command* detach() { return std::exchange(command_, nullptr); }
  static Reference adopt(Command* command) {
    Reference reference;
    reference.command_ = command;
    return reference;
  }

  Command* get() const { return command_; }
  Command* operator->() const { return command_; }
  Command& operator*() const { return *command_; }
  explicit operator bool() const { return command_ != nullptr; }

 private:
  Command* command_ = nullptr;
};

using CommandRef = Reference<Interest::watching>;
using PassiveRef = Reference<Interest::passive>;

/// Which thread takes a command once its dependencies are met.
enum class Route : std::uint8_t {
  /// The thread that met the last of them. The work is brief.
  in_place,
  /// A thread in an executor's arena.
  worker,
  /// A thread that may block for ever.
  own_thread,
  /// As in_place, to enqueue on a lane. It is then begun, and ends when the device is done.
  device,
  /// As in_place. It is then begun, and ends on release_hold().
  held,
};

enum class Phase : std::uint8_t { waiting, running, begun, ended };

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

/// A one-shot node of the flow graph. One thread makes it, gives it work and a route, announces it, adds
/// its dependencies and arms it, in that order. A command that has a dependency or a dependent must be armed.
class Command {
 public:
  static CommandRef create(CommandKind kind, SourceLocation where, Origin* origin);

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

  void run_on(Executor& executor);
  void run_on(std::shared_ptr<LaneSet> lanes, Traffic traffic);
  void run_on_own_thread() { route_ = Route::own_thread; }
  /// The caller then waits for it to begin, or releases it. That wait is what watches its predecessors on
  /// devices, which spares a thread of the pool.
  void hold();
  void enable_profiling();

  /// Instead of the rest: the command is never armed, and only keeps its work for replays to run.
  void keep_as_recording() { recorded_ = true; }
  bool recorded() const { return recorded_; }
  Work* work() const { return work_; }

  /// Gives the command its id and shows it to the observer. The runtime's own listeners skip this.
  void announce();

  /// Waits for `predecessor` to end, or only to begin if both run in one native context.
  void depend_on(Command& predecessor, const EdgeReason& reason, OnFailure on_failure);
  /// Waits for one port, whatever the outcome, unseen by the observer.
  void listen_to(Command& predecessor, Port port);

  /// Lets the command run. May run brief work on this thread, so the caller holds no lock.
  void arm() { arm(PassiveRef(*this)); }
  /// The reference becomes the graph's, until the command ends.
  static void arm(PassiveRef command);

  /// Once, for a held command, before or after it has begun.
  void release_hold();

  CommandId id() const { return id_; }
  CommandKind kind() const { return kind_; }
  Route route() const { return route_; }
  SourceLocation where() const { return where_; }
  Origin* origin() const { return origin_.get(); }
  Phase phase() const { return phase_.load(std::memory_order_acquire); }
  bool ended() const { return phase() == Phase::ended; }
  bool reached(Port port) const { return phase() >= (port == Port::begun ? Phase::begun : Phase::ended); }

  /// Like ended(), but first asks the device.
  bool poll();
  /// Makes sure that a device command is seen to end, though nobody waits for it.
  void watch();

  /// Null unless the command failed or was skipped. Final once it has ended, or begun if it is held.
  const FailureRef& failure() const { return failure_; }
  bool succeeded() const { return ended() && !failure_; }

  /// Null without profiling. `ran` is set once the command has ended.
  const Profile* profile() const { return profiled_ ? &extras_->profile : nullptr; }

  /// For a device command that has begun: its lane, and a marker that is reached no sooner than it ends.
  /// Null if it never got to a device.
  Lane* lane() const { return extras_ ? extras_->lane.get() : nullptr; }
  std::shared_ptr<backend::Marker> marker();

  /// The arena in which this command or one before it runs; null if none.
  Executor* executor() const { return executor_; }

  /// The thread_number() of the thread that sent the command to an executor.
  unsigned submitter() const { return submitter_; }

  // These start to bring parts of the command into this core's cache. All but the first two read
  // the command.
  void prefetch_all() const { prefetch_for_writing(this, sizeof(Command)); }
  void prefetch_for_running() const {
    const auto* start = reinterpret_cast<const char*>(this);
    prefetch_for_writing(start, static_cast<std::size_t>(reinterpret_cast<const char*>(&id_) - start));
  }
  void prefetch_extras() const {
    if (extras_) prefetch_for_writing(extras_.get(), sizeof(Extras));
  }
  void prefetch_room() const {
    prefetch_for_writing(room_.get(), std::min<std::size_t>(room_bytes_, prefetched_room_bytes));
  }
  void prefetch_work() const {
    if (work_) prefetch_for_reading(work_, std::min<std::size_t>(room_bytes_, prefetched_room_bytes));
  }

  // For diagnostics, from any thread.
  Description describe();
  /// Empty once the command runs.
  Predecessors predecessors();
  /// Work::holder of a held command that has begun and not been released; otherwise zero.
  unsigned holder();

  /// Whether `target` is among the nearest dependents of this command, which is ready and has not run.
  bool leads_to(const Command& target);

  /// True while this thread destroys a command's work, which is where captured SYCL objects die.
  static bool tearing_down();

 protected:
  Command() = default;
  ~Command();

 private:
  template <Interest>
  friend class Reference;
  friend class Cascade;
  friend class CommandList;
  friend class FlowNode;
  friend class Handoff;
  friend class Lane;
  friend class LaneSet;
  friend class NodePool;

  static constexpr std::size_t prefetched_room_bytes = 512;

  /// What only device commands and profiled ones need.
  struct Extras {
    Profile profile;
    const backend::Context* context = nullptr;
    Traffic traffic = Traffic::compute;
    std::shared_ptr<LaneSet> lanes;
    std::shared_ptr<Lane> lane;
    std::uint64_t ticket = 0;
    bool timed = false;
    std::shared_ptr<backend::Marker> marker;
  };

  /// A successor, with the port in the pointer's lowest bit.
  class Successor {
   public:
    Successor(Command& command, Port port)
        : bits_(reinterpret_cast<std::uintptr_t>(&command) | static_cast<std::uintptr_t>(port)) {}
    Command& command() const { return *reinterpret_cast<Command*>(bits_ & ~std::uintptr_t{1}); }
    Port port() const { return static_cast<Port>(bits_ & 1); }

   private:
    std::uintptr_t bits_;
  };

  void retain(Interest interest) {
    references_.fetch_add(static_cast<std::uint64_t>(interest), std::memory_order_relaxed);
  }
  void release(Interest interest) {
    const auto weight = static_cast<std::uint64_t>(interest);
    if (references_.fetch_sub(weight, std::memory_order_acq_rel) == weight) recycle();
  }
  bool watched() const {
    return static_cast<std::uint32_t>(references_.load(std::memory_order_relaxed)) != 0;
  }
  void recycle();
  Extras& extras();

  void connect(Command& predecessor, Port port, Predecessor edge);
  /// False if the port has fired.
  bool add_successor(Command& successor, Port port);
  /// Null if there is none. The command has not begun, so the result is waiting.
  Command* first_successor();
  void prefetch_device_chain();

  // The steps of a command's life, in order.
  void inherit_failures();
  void inherit_failure(const Command& predecessor, OnFailure on_failure);
  bool wait_out_predecessors();
  void start();
  void run(backend::Stream* stream);
  void fail(FailureRef failure, Outcome outcome);
  FailureRef blame(std::exception_ptr error);
  void begin(Cascade& cascade);
  void end(Cascade& cascade, std::optional<Interval> device_time = std::nullopt);
  void destroy_work();

  std::atomic<std::uint64_t> references_{0};
  /// Signals still to come, one of them from arm().
  std::atomic<std::uint32_t> pending_{1};
  std::atomic<Phase> phase_{Phase::waiting};
  /// Guards phase changes, both edge lists and, for other threads, work_.
  SpinLock lock_;
  Route route_ = Route::in_place;
  Outcome outcome_ = Outcome::succeeded;
  Work* work_ = nullptr;
  Executor* executor_ = nullptr;
  FailureRef failure_;
  /// Links the command into a CommandList, a handoff's offers, or the pool.
  Command* next_ = nullptr;
  std::uint32_t room_bytes_ = 0;
  std::uint16_t submitter_ = 0;
  bool profiled_ = false;
  bool wanted_ = false;
  boost::container::small_vector<Successor, 2> successors_;
  Predecessors predecessors_;

  // In a flood no worker touches the rest, which so stays in the cache of the submitting thread.
  CommandId id_{};
  CommandKind kind_ = CommandKind::empty;
  bool recorded_ = false;
  /// A held command ends when the graph and the holder have both let go.
  std::atomic<std::uint8_t> holds_{0};
  Epoch epoch_ = 0;
  SourceLocation where_;
  std::unique_ptr<Extras> extras_;
  std::unique_ptr<std::byte[]> room_;
  OriginRef origin_;
};

template <Interest interest>
Reference<interest>::Reference(Command& command) : command_(&command) {
  command.retain(interest);
}

template <Interest interest>
Reference<interest>::~Reference() {
  if (command_) command_->release(interest);
}

}  // namespace sluice::graph
