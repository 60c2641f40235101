#pragma once

#include <utility>

namespace sluice::graph {

/// Says that the calling thread's next step is to wait for a transfer that it is about to arm. It then makes
/// that transfer itself even if that blocks, which spares two changes of thread.
class AboutToWait {
 public:
  AboutToWait() { is_offered_ = true; }
  AboutToWait(const AboutToWait&) = delete;
  AboutToWait& operator=(const AboutToWait&) = delete;
  ~AboutToWait() { is_offered_ = false; }

  /// True once for each such object.
  static bool take_offer() { return std::exchange(is_offered_, false); }

 private:
  static inline thread_local bool is_offered_ = false;
};

}  // namespace sluice::graph
