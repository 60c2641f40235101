#pragma once

#include "trace.hpp"

namespace sluice::tool {

struct Advice {
  /// The line to look at.
  Site where;
  std::string text;
  /// The time that following it could save, over all processes.
  Time at_stake = 0;
  /// It rests on what an accessor really does, which a trace cannot see.
  bool is_a_guess = false;
};

/// What is known comes before guesses; then the largest stake comes first.
std::vector<Advice> advise(const Trace& trace);

}  // namespace sluice::tool
