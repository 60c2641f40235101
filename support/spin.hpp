#pragma once

#include <algorithm>
#include <atomic>
#include <thread>

#include "support/clock.hpp"

namespace sluice {

/// Waiting for what another thread is about to do, which is quicker than sleeping and being woken.
///
/// That thread may need this CPU, so a spin yields. But where other threads keep every CPU busy, a yield
/// gives away a whole time slice, whereas a thread that is woken runs at once.
class Spin {
 public:
  /// False if `done` has not come true in that time, or the thread had better not yield.
  template <class Done>
  static bool until(Done done, Timestamp duration_ns) {
    const Timestamp start = now();
    for (Timestamp time = start; !done(); time = now()) {
      if (time < start + without_yield_ns) continue;
      if (time > start + duration_ns || time < no_yields_until_.load(std::memory_order_relaxed)) return false;
      std::this_thread::yield();
    }
    return true;
  }

  /// A spin took this long, and the runtime had no use of that time. If it was a time slice, no thread yields
  /// for many times as long.
  static void note_loss(Timestamp lost_ns) {
    if (lost_ns > time_slice_ns) no_yields_until_ = now() + std::min(32 * lost_ns, longest_without_yields_ns);
  }

 private:
  static constexpr Timestamp without_yield_ns = 1'000;
  static constexpr Timestamp time_slice_ns = 500'000;
  static constexpr Timestamp longest_without_yields_ns = 100'000'000;

  static inline std::atomic<Timestamp> no_yields_until_{0};
};

}  // namespace sluice
