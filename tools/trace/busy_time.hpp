#pragma once

#include <functional>

#include "trace.hpp"

namespace sluice::tool {

/// When at least one of some commands was running.
class BusyTime {
 public:
  BusyTime(const Process& process, Text device, const std::function<bool(const Command&)>& counts);

  Time total() const { return spans_.empty() ? 0 : before(spans_.back().end); }
  /// How much of the time before that moment was busy.
  Time before(Time moment) const;
  Time idle_within(Time from, Time to) const {
    return to > from ? to - from - (before(to) - before(from)) : 0;
  }

 private:
  struct Span {
    Time start, end, busy_before;
  };
  std::vector<Span> spans_;
};

}  // namespace sluice::tool
