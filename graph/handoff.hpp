#pragma once

#include <atomic>
#include <utility>

#include "backends/support/clock.hpp"
#include "graph/command.hpp"

namespace sluice::graph {

/// Lets a worker that has run out of chain wait a moment for the next link.
///
/// A worker is quicker at a small command than a thread is at submitting one. Left alone it would end each
/// command before the next exists, and every link would be a TBB task of its own, on any core. So one worker
/// lingers, looks only now and then, and finds several links joined up.
class Handoff {
 public:
  /// False if no worker lingers.
  bool offer(Command& ready) {
    ready.next_ = offered_.load(std::memory_order_relaxed);
    while (ready.next_) {
      if (offered_.compare_exchange_weak(ready.next_, &ready, std::memory_order_release,
                                         std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  /// Makes the worker look at once. False if nothing is on offer.
  bool hurry() {
    const Command* offered = offered_.load(std::memory_order_relaxed);
    if (!offered || offered == none()) return false;
    hurried_.store(true, std::memory_order_relaxed);
    return true;
  }

  /// Returns the oldest command that was offered, and gives the others to `pass_on`. Null if there was none,
  /// another worker lingers already, or `work_elsewhere` says so.
  template <class WorkElsewhere, class PassOn>
  Command* linger(WorkElsewhere work_elsewhere, PassOn pass_on) {
    Command* nobody = nullptr;
    if (offered_.load(std::memory_order_relaxed) || work_elsewhere() ||
        !offered_.compare_exchange_strong(nobody, none(), std::memory_order_relaxed)) {
      return nullptr;
    }
    for (int look = 0; look < looks; ++look) {
      for (const Timestamp next = now() + look_interval_ns;
           !hurried_.load(std::memory_order_relaxed) && now() < next;) {
        cpu_pause();
      }
      hurried_.store(false, std::memory_order_relaxed);
      if (offered_.load(std::memory_order_relaxed) != none() || work_elsewhere()) break;
    }
    Command* command = offered_.exchange(nullptr, std::memory_order_acquire);
    if (command == none()) return nullptr;
    while (command->next_ != none()) pass_on(*std::exchange(command, command->next_));
    return command;
  }

 private:
  static constexpr int looks = 3;
  static constexpr Timestamp look_interval_ns = 4000;

  /// Ends the list of offers, and is never read through.
  Command* none() { return reinterpret_cast<Command*>(this); }

  /// The newest first. Null while no worker lingers.
  alignas(64) std::atomic<Command*> offered_{nullptr};
  alignas(64) std::atomic<bool> hurried_{false};
};

}  // namespace sluice::graph
