#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "graph/command_list.hpp"
#include "support/clock.hpp"

namespace sluice::graph {

/// Takes small commands from a submitting thread to a worker without a TBB task for each.
///
/// A worker is quicker at a small command than a thread is at submitting one. Left alone it would end each
/// command before the next exists, and every one would be a task of its own, on any core. So a worker opens a
/// handoff and lingers, looks only now and then, and finds several commands.
///
/// A worker that stays open while it runs what it found is *serving*. It may meet a long command, so another
/// thread has to watch it, and close the handoff when it stalls.
class Handoff {
 public:
  /// One worker's time at the handoff, from open() until anybody closes it.
  enum class Shift : std::uint64_t {};

  static constexpr Timestamp look_interval_ns = 4000;

  // For the submitting thread.

  /// False if the handoff is closed.
  bool offer(Command& ready);
  /// Makes the worker look at once.
  void hurry();
  /// For a thread that is about to wait, and has the commands in its cache.
  CommandList take_back();

  // For the worker.

  /// Nothing if another worker has it open.
  std::optional<Shift> open();
  /// Waits for the time of the next look, and returns what is on offer then.
  CommandList look();
  /// Whether anything was taken back since the last call, which shows that the submitter is still at it.
  bool saw_take_back() { return taken_back_.exchange(false, std::memory_order_relaxed); }
  /// Starts serving, and queues the commands for next(). Gives them back if the shift is over.
  CommandList keep(Shift shift, CommandList commands);
  /// Null if nothing is queued, or the shift is over.
  Command* next(Shift shift);
  bool lasts(Shift shift) const { return shift_.load(std::memory_order_relaxed) == shift; }
  /// Returns what is queued or on offer, unless the shift is over already.
  CommandList close(Shift shift);

  // For the thread that watches.

  bool is_served() const { return served_.load(); }
  /// Stands still while the worker is stalled.
  std::uint32_t looks() const { return looks_.load(std::memory_order_relaxed); }
  /// Ends the shift of a worker that is serving, and returns what is queued or on offer.
  CommandList relieve();

 private:
  /// Ends the stack of offers, and is never read through.
  Command* none() { return reinterpret_cast<Command*>(this); }
  bool is_offer(Command* top) { return top && top != none(); }
  CommandList take_offers();
  /// Oldest first.
  CommandList unstack(Command* newest);
  CommandList end_shift();

  /// The newest first. Null while the handoff is closed.
  alignas(64) std::atomic<Command*> offered_{nullptr};
  std::atomic<bool> taken_back_{false};
  alignas(64) std::atomic<bool> hurried_{false};

  /// Guards opening, closing and the queue.
  alignas(64) SpinLock lock_;
  std::atomic<Shift> shift_{};
  std::atomic<bool> served_{false};
  std::atomic<std::uint32_t> looks_{0};
  std::atomic<Timestamp> next_look_{0};
  CommandList queued_;
};

}  // namespace sluice::graph
