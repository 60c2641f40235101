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

  /// Makes the worker look at once.
  void hurry() {
    if (has_offers()) hurried_.store(true, std::memory_order_relaxed);
  }

  // These two return the oldest command on offer, or null, and give the others to `pass_on`.

  /// For a thread that is about to wait, and has the command in its cache.
  template <class PassOn>
  Command* take_back(PassOn pass_on) {
    Command* newest = offered_.load(std::memory_order_relaxed);
    do {
      if (!newest || newest == none()) return nullptr;
    } while (!offered_.compare_exchange_weak(newest, none(), std::memory_order_acquire,
                                             std::memory_order_relaxed));
    taken_back_.store(true, std::memory_order_relaxed);
    return oldest(newest, pass_on);
  }

  /// Gives up at once if another worker lingers, and soon if `work_elsewhere` says so.
  template <class WorkElsewhere, class PassOn>
  Command* linger(WorkElsewhere work_elsewhere, PassOn pass_on) {
    Command* nobody = nullptr;
    if (offered_.load(std::memory_order_relaxed) || work_elsewhere() ||
        !offered_.compare_exchange_strong(nobody, none(), std::memory_order_relaxed)) {
      return nullptr;
    }
    for (int look = 0, quiet = 0; look < most_looks && quiet < most_quiet_looks; ++look) {
      const Timestamp next = now() + look_interval_ns;
      while (!hurried_.load(std::memory_order_relaxed) && now() < next) cpu_pause();
      hurried_.store(false, std::memory_order_relaxed);
      if (has_offers() || work_elsewhere()) break;
      quiet = taken_back_.exchange(false, std::memory_order_relaxed) ? 0 : quiet + 1;
    }
    return oldest(offered_.exchange(nullptr, std::memory_order_acquire), pass_on);
  }

 private:
  // The application's own tasks may be waiting for this worker.
  static constexpr int most_quiet_looks = 3;
  static constexpr int most_looks = 16;
  static constexpr Timestamp look_interval_ns = 4000;

  /// Ends the list of offers, and is never read through.
  Command* none() { return reinterpret_cast<Command*>(this); }

  bool has_offers() {
    const Command* newest = offered_.load(std::memory_order_relaxed);
    return newest && newest != none();
  }

  template <class PassOn>
  Command* oldest(Command* command, PassOn pass_on) {
    if (command == none()) return nullptr;
    while (command->next_ != none()) pass_on(*std::exchange(command, command->next_));
    return command;
  }

  /// The newest first. Null while no worker lingers.
  alignas(64) std::atomic<Command*> offered_{nullptr};
  std::atomic<bool> taken_back_{false};
  alignas(64) std::atomic<bool> hurried_{false};
};

}  // namespace sluice::graph
