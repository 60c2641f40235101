#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "graph/command.hpp"

namespace sluice::graph {

/// A native stream and the commands in flight on it, numbered by tickets in the stream's order.
///
/// A lane learns that commands have ended only at markers, and records a marker only where somebody may
/// ask: after a watched command, on demand, and now and then to keep the list short.
class Lane : public std::enable_shared_from_this<Lane> {
 public:
  using Ticket = std::uint64_t;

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
  /// holds a reference to it.
  void issue(Command& command, Cascade& cascade, Bursts bursts);

  /// Ends the commands up to `command`, which has begun here, waiting for the device on this thread.
  void wait(const Command& command) { advance_to(command.extras_->ticket, Patience::wait); }
  /// Ends the commands up to `ticket` if the device is done with them.
  void poll(Ticket ticket) { advance_to(ticket, Patience::poll); }
  /// Has a thread of the pool end the commands up to `ticket`.
  void watch(Ticket ticket);

  /// Null if the lane has failed to record one.
  std::shared_ptr<backend::Marker> marker_of(Command& command);

  bool idle() const { return issued_.load() == retired_.load() && !stream_taken_.load(); }
  bool ends_with(const Command& command) const { return command.extras_->ticket == issued_.load(); }

 private:
  /// Covers the commands after the checkpoint before it, up to `ticket`.
  struct Checkpoint {
    Ticket ticket = 0;
    std::shared_ptr<backend::Marker> marker;
    /// Why there is no marker.
    std::exception_ptr error;
  };
  enum class Patience { poll, wait };

  void enqueue(Command& command, Cascade& cascade);
  FailureRef order_after_predecessors(Command& command);
  FailureRef failure_for(const std::exception_ptr& error, Command& culprit);
  bool full() const { return issued_.load() - retired_.load() >= depth_; }
  bool might_block(const Command& command) const;
  void issue_deferred();
  /// Needs the lock. False if another thread has the stream.
  bool take_stream();
  void return_stream();

  void record_checkpoint();
  std::optional<Checkpoint> checkpoint_covering(Ticket ticket);
  void advance_to(Ticket ticket, Patience patience);
  bool advance(const Checkpoint& goal, Patience patience, Cascade& cascade);
  void advance_oldest(Cascade& cascade);
  void retire(const Checkpoint& checkpoint, const std::exception_ptr& error, Cascade& cascade);

  std::shared_ptr<backend::Context> context_;
  std::unique_ptr<backend::Stream> stream_;
  const backend::StreamTiming timing_;
  const std::size_t depth_;
  /// Since the last housekeeping.
  std::atomic<bool> waited_for_{true};

  /// Never held across a backend call.
  SpinLock lock_;
  /// Whoever sets this is the one thread that may call the stream.
  std::atomic<bool> stream_taken_{false};
  std::deque<Command*> deferred_;
  std::deque<Command*> in_flight_;
  std::deque<Checkpoint> checkpoints_;
  std::atomic<Ticket> issued_{0};
  std::atomic<Ticket> retired_{0};
  /// The stream's holder writes these two, and so may read them without the lock.
  Ticket marked_ = 0;
  Command* newest_ = nullptr;
  /// Somebody is waiting for the stream's holder to record a marker.
  std::atomic<bool> marker_wanted_{false};
  /// How far the watcher is to go.
  Ticket wanted_ = 0;
  bool watching_ = false;
  FailureRef last_failure_;
};

}  // namespace sluice::graph
