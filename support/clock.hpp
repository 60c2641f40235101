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

struct Interval {
  Timestamp start = 0;
  Timestamp end = 0;
};

}  // namespace sluice
