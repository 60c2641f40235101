#pragma once

namespace sluice {

/// Names the invariant and its place on standard error, and aborts.
[[noreturn]] void report_broken_invariant(const char* condition, const char* file, int line);

}  // namespace sluice

/// Checks an invariant of the runtime's own, in every build. The condition is cheap and has no side effect.
#define SLUICE_ASSERT(condition)                                                                         \
  (__builtin_expect(!(condition), 0) ? ::sluice::report_broken_invariant(#condition, __FILE__, __LINE__) \
                                     : void())
