#pragma once

#include <chrono>
#include <cstdint>

namespace sluice {

/// Nanoseconds on the host's steady clock, the time base of profiling and traces.
using Timestamp = std::uint64_t;

inline Timestamp now() {
  return static_cast<Timestamp>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

/// Keeps the CPU: on a busy machine a yield would give it away for a whole time slice.
inline void spin_until(Timestamp end) {
  while (now() < end) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
}

struct Interval {
  Timestamp start = 0;
  Timestamp end = 0;
};

}  // namespace sluice
