#include "busy_time.hpp"

#include <algorithm>

namespace sluice::tool {

BusyTime::BusyTime(const Process& process, Text device, const std::function<bool(const Command&)>& counts) {
  std::vector<std::pair<Time, Time>> runs;
  for (const Command& command : process.commands) {
    if (command.device == device && counts(command)) runs.emplace_back(command.start, command.end);
  }
  std::ranges::sort(runs);
  for (const auto& [start, end] : runs) {
    if (spans_.empty()) {
      spans_.push_back({start, end, 0});
    } else if (Span& last = spans_.back(); start <= last.end) {
      last.end = std::max(last.end, end);
    } else {
      spans_.push_back({start, end, last.busy_before + last.end - last.start});
    }
  }
}

Time BusyTime::before(Time moment) const {
  const auto later = std::ranges::upper_bound(spans_, moment, {}, &Span::start);
  if (later == spans_.begin()) return 0;
  const Span& span = *std::prev(later);
  return span.busy_before + std::min(moment, span.end) - span.start;
}

}  // namespace sluice::tool
