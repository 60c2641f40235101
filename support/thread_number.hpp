#pragma once

#include <atomic>

namespace sluice {

/// 1 for the first thread that asks, 2 for the next: spreads threads evenly over sharded state.
inline unsigned thread_number() {
  static std::atomic<unsigned> threads{0};
  static thread_local unsigned number = 0;
  if (number == 0) number = threads.fetch_add(1, std::memory_order_relaxed) + 1;
  return number;
}

}  // namespace sluice
