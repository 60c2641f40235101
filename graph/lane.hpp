#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "graph/command.hpp"
#include "graph/lane_state.hpp"

namespace sluice::graph {

/// A native stream and the commands in flight on it. It makes the driver's calls that its LaneState asks for.
class Lane : public std::enable_shared_from_this<Lane> {
 public:
  /// Who enqueues a long run of commands that nobody waits for.
  enum class Bursts {
    submitting_thread,
    /// A thread of the pool, while the next commands are being submitted.
    pool,
  };

  Lane(std::shared_ptr<backend::Context> context, std::unique_ptr<backend::Stream> stream,
       backend::StreamTiming timing);

  /// For its native handle. Only the lane enqueues.
  backend::Stream& stream() const { return *stream_; }

  /// Enqueues a ready command, without blocking: what might block goes to a thread of the pool. The caller
  /// holds a reference to it, and has a Worklist.
  void issue(Command& command, Bursts bursts);

  /// Ends the commands up to `ticket`, waiting for the device on this thread.
  void wait(Ticket ticket) { advance_to(ticket, Patience::wait); }
  /// Ends them if the device is done with them.
  void poll(Ticket ticket) { advance_to(ticket, Patience::poll); }
  /// Has a thread of the pool end them.
  void watch(Ticket ticket);

  /// Null if the lane has failed to record one.
  std::shared_ptr<backend::Marker> marker_of(Command& command);

  bool is_idle();
  bool ends_with(const Command& command);

 private:
  /// Covers the commands after the checkpoint before it, up to `ticket`.
  struct Checkpoint {
    Ticket ticket = 0;
    std::shared_ptr<backend::Marker> marker;
    /// Why there is no marker.
    std::exception_ptr error;
  };
  enum class Patience { poll, wait };

  bool is_brief(Command& command);

  // For the thread that has the stream.
  void enqueue(Command& command);
  FailureRef order_after_predecessors(Command& command);
  bool may_block(const Command& command) const {
    return command.work() && command.work()->may_block(*stream_);
  }
  void record_checkpoint();
  void issue_deferred();
  void return_stream();

  FailureRef failure_for(const std::exception_ptr& error, Command& culprit);
  std::optional<Checkpoint> checkpoint_covering(Ticket ticket);
  std::optional<Checkpoint> oldest_checkpoint();
  void advance_to(Ticket ticket, Patience patience);
  bool advance(const Checkpoint& goal, Patience patience);
  void retire(const Checkpoint& checkpoint, const std::exception_ptr& error);

  std::shared_ptr<backend::Context> context_;
  std::unique_ptr<backend::Stream> stream_;
  const backend::StreamTiming timing_;

  /// Guards the rest. Never held across a backend call.
  tbb::spin_mutex lock_;
  LaneState state_;
  /// Whoever sets this is the one thread that may call the stream.
  bool stream_taken_ = false;
  std::deque<Command*> deferred_;
  std::deque<Command*> in_flight_;
  std::deque<Checkpoint> checkpoints_;
  FailureRef last_failure_;
};

}  // namespace sluice::graph
