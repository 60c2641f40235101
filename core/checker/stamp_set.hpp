#pragma once

#include <algorithm>
#include <vector>

#include "core/checker/mark.hpp"

namespace sluice::check {

/// The stamps of one kernel that atomics have put before some point. To stay small it closes its narrowest
/// gaps, so it may hold more than was added.
class StampSet {
 public:
  bool has(Stamp stamp) const {
    return std::ranges::any_of(ranges_, [&](Range range) { return holds(range, stamp); });
  }

  void add(Range added) {
    if (added.empty()) return;
    const auto first = std::ranges::lower_bound(ranges_, added.begin, {}, &Range::end);
    const auto last = std::ranges::upper_bound(ranges_, added.end, {}, &Range::begin);
    if (first != last) added = {std::min(added.begin, first->begin), std::max(added.end, last[-1].end)};
    ranges_.insert(ranges_.erase(first, last), added);
    if (ranges_.size() > most_ranges) close_narrowest_gap();
  }

  void join(const StampSet& other) {
    for (const Range range : other.ranges_) add(range);
  }

 private:
  static constexpr std::size_t most_ranges = 8;

  void close_narrowest_gap() {
    auto best = ranges_.begin();
    for (auto each = best; each + 1 != ranges_.end(); ++each) {
      if (each[1].begin - each->end < best[1].begin - best->end) best = each;
    }
    best->end = best[1].end;
    ranges_.erase(best + 1);
  }

  /// Sorted, with gaps between them.
  std::vector<Range> ranges_;
};

}  // namespace sluice::check
