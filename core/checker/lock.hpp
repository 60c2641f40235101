#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace sluice::check {

/// The one lock over all that threads share, apart from shadow cells. It nests. While a thread holds it, the
/// thread's accesses are the checker's own, as in an `operator new` of the program's.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  ~Lock();

  static bool is_held() { return depth_ != 0; }

  /// For the outermost: lets go until notify_all() or the time is up.
  void wait_for(std::chrono::milliseconds time);
  static void notify_all();

  /// Makes fork wait for the lock, so that the child finds the checker whole.
  static void hold_across_fork();

 private:
  static inline constinit thread_local int depth_ = 0;
};

/// Counts the changes that outdate what the host's threads have cached.
using Epoch = std::uint64_t;
inline constinit std::atomic<Epoch> host_epoch{1};

/// Returns an epoch that nobody has had, for a kernel's caches.
inline Epoch outdate_caches() { return host_epoch.fetch_add(2) + 1; }

}  // namespace sluice::check
