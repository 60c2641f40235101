#include "support/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace sluice {

[[gnu::noinline, gnu::cold]] void report_broken_invariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "[sluice] a bug in the runtime: %s does not hold at %s:%d\n", condition, file, line);
  std::abort();
}

}  // namespace sluice
