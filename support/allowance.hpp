#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "support/assert.hpp"

namespace sluice {

/// How many host tasks may be under way: as many as the limit, and more only while some block or none ends.
class Allowance {
 public:
  /// Tasks that compute for this long each, with none ending, may be spinning for one that has not begun.
  static constexpr std::chrono::milliseconds patience{200};

  void set_limit(std::size_t limit) { limit_ = limit; }
  std::size_t under_way() const { return under_way_; }
  bool admits_another() const { return under_way_ < limit_ + extra_; }

  void begin() { ++under_way_; }
  void end() {
    SLUICE_ASSERT(under_way_ > 0);
    --under_way_;
    extra_ -= std::min<std::size_t>(extra_, 1);
    since_change_ = {};
  }

  /// Tasks have been kept waiting for another `elapsed`, and `blocked` of those under way are blocked now.
  void review(std::chrono::nanoseconds elapsed, std::size_t blocked) {
    SLUICE_ASSERT(blocked <= under_way_);
    const std::size_t computing = under_way_ - blocked;
    since_change_ += elapsed;
    if (computing == 0) return allow_more(std::max(limit_, blocked / 2));
    if (computing < limit_) return allow_more(limit_ - computing);
    if (since_change_ * limit_ >= patience * computing) allow_more(computing);
  }

 private:
  void allow_more(std::size_t tasks) {
    extra_ = under_way_ + tasks - limit_;
    since_change_ = {};
  }

  std::size_t limit_ = 1;
  std::size_t extra_ = 0;
  std::size_t under_way_ = 0;
  std::chrono::nanoseconds since_change_{};
};

}  // namespace sluice
