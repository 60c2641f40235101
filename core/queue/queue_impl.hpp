#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include <sycl/event.hpp>

#include "core/queue/queue_errors.hpp"
#include "core/queue/recorder.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/runtime.hpp"
#include "memory/record.hpp"

namespace sycl::detail {

/// What a barrier waits for, besides its own dependencies and the barrier before it.
enum class barrier_scope { nothing_more, earlier_commands };

class queue_impl final : public sluice::CommandSource {
 public:
  /// With `adopted`, all commands go to the application's own native queue.
  queue_impl(std::shared_ptr<context_impl> context, device_impl& device, async_handler handler,
             property_list properties, std::unique_ptr<sluice::backend::Stream> adopted = nullptr);
  queue_impl(const queue_impl&) = delete;
  queue_impl& operator=(const queue_impl&) = delete;
  /// Never blocks: unfinished commands go on.
  ~queue_impl();

  const std::shared_ptr<context_impl>& context() const { return errors_->context(); }
  device_impl& device() const { return device_; }
  const property_list& properties() const { return properties_; }
  bool in_order() const { return in_order_; }
  bool discards_events() const { return discards_events_; }
  queue_errors& errors() const { return *errors_; }

  /// Both null on the TBB device, which works in host memory.
  sluice::memory::Site* site() const;
  const std::shared_ptr<sluice::graph::LaneSet>& lanes() const { return lanes_; }

  /// A command of this queue, to be submitted by the calling thread.
  sluice::graph::CommandRef create(sluice::graph::CommandKind kind, sluice::graph::SourceLocation where);

  /// Sends a command to this queue's device: its arena or its lanes.
  void route(sluice::graph::Command& command,
             sluice::graph::Traffic traffic = sluice::graph::Traffic::compute);

  /// For a command that only stands at a point in the queue. On a device it follows its predecessors without
  /// waiting for them on the host, and so holds nothing up.
  void route_marker(sluice::graph::Command& command);

  /// Puts a command from create() into the graph. If this throws, nothing has changed.
  void submit(sluice::graph::Command& command, std::span<const sluice::memory::Requirement> requirements,
              std::span<const sluice::graph::CommandRef> dependencies);

  /// As submit. The queue's later commands wait for this one.
  void submit_barrier(sluice::graph::Command& command,
                      std::span<const sluice::memory::Requirement> requirements,
                      std::span<const sluice::graph::CommandRef> dependencies, barrier_scope scope);

  /// As submit, but arms it with the rest of `submission`, which was made with origin(). It also waits for
  /// `follows`, whatever the outcome. The caller has told the checker.
  void enter(sluice::graph::Command& command, std::span<const sluice::memory::Requirement> requirements,
             std::span<const sluice::graph::CommandRef> dependencies, sluice::memory::Submission& submission,
             sluice::graph::Command* follows = nullptr);
  /// What the checker must know of one of this queue's commands.
  sluice::Checker::Order order_of(std::span<const sluice::memory::Requirement> requirements,
                                  std::span<const sluice::graph::CommandRef> dependencies) {
    using order = sluice::Checker::QueueOrder;
    return {requirements, dependencies, nullptr, &checker_notes_, in_order_ ? order::leads : order::none};
  }
  sluice::graph::Origin* origin() { return own_shard().origin.get(); }

  /// The graph that takes this queue's commands instead of the device, if any.
  std::shared_ptr<recorder> recording() const {
    if (!may_be_recording_.load(std::memory_order_acquire)) return nullptr;
    const std::lock_guard lock(recording_mutex_);
    return recording_.lock();
  }
  /// False if the queue is recording already.
  bool begin_recording(std::weak_ptr<recorder> graph);
  void end_recording();

  /// Whether every command submitted so far has ended.
  bool is_empty();
  void wait(sluice::graph::SourceLocation where);

  /// Notes that the application has the native queue, and returns once what it puts there follows the
  /// commands submitted so far.
  void give_native_queue();
  /// For a command that has just been submitted: returns once it is on a native queue that the application
  /// has, if it is to go there and only the runtime's own work is in its way.
  void keep_native_order(sluice::graph::Command& command) const {
    if (native_queue_given_.load(std::memory_order_relaxed)) [[unlikely]]
      await_issue(command);
  }

  void collect_unfinished(std::vector<sluice::graph::NodeRef>& commands) override;
  bool has_adopted_context() const override { return context()->is_adopted(); }

 private:
  /// What some of the submitting threads share. An in-order queue has one only.
  struct alignas(64) shard {
    tbb::spin_mutex lock;
    sluice::graph::OriginRef origin;
    sluice::memory::PendingSet pending;
    /// What its next command follows: an in-order queue's newest command, and any other's newest barrier.
    sluice::graph::CommandRef last;
    /// That barrier waits for this one of `pending`, and for all before it.
    sluice::graph::NodeRef behind_barrier;
  };

  shard& own_shard();
  shard& open_shard(std::atomic<shard*>& slot);
  /// Needs the shard's lock.
  void connect(shard& own, sluice::graph::Command& command,
               std::span<const sluice::memory::Requirement> requirements,
               std::span<const sluice::graph::CommandRef> dependencies,
               sluice::memory::Submission& submission, sluice::graph::Command* follows);
  void wait_for_native_work(sluice::graph::SourceLocation where);
  void await_issue(sluice::graph::Command& command) const;

  device_impl& device_;
  const property_list properties_;
  const bool in_order_;
  const bool profiling_;
  const bool discards_events_;
  std::atomic<bool> may_be_recording_{false};
  std::atomic<bool> native_queue_given_{false};
  sluice::graph::ArenaGraph* graph_ = nullptr;
  std::shared_ptr<queue_errors> errors_;
  std::shared_ptr<sluice::memory::Site> site_;
  std::shared_ptr<sluice::graph::LaneSet> lanes_;
  std::array<std::atomic<shard*>, 32> shards_{};
  /// Guards barrier_, and keeps shards from being opened. Taken before their locks.
  std::mutex barrier_mutex_;
  sluice::graph::CommandRef barrier_;
  mutable std::mutex recording_mutex_;
  std::weak_ptr<recorder> recording_;
  std::shared_ptr<sluice::Checker::Notes> checker_notes_;
};

/// errc::invalid for a command that was recorded to a graph, and so never runs itself.
void check_not_recorded(const sluice::graph::Command& command);

/// Wraps a command that has been, or will be, armed.
event event_of(sluice::graph::CommandRef command);

/// Null for a default-constructed event; errc::invalid for one that its queue has discarded.
sluice::graph::Command* command_of(const event& subject);

}  // namespace sycl::detail
