// The command line and output that every benchmark program shares.
//
//   program [case ...] [--n N] [--repeats R]
//
// Prints "name value unit" for each case (all cases if none is named): the median of R repeats (default 5)
// after a warm-up. "us" is microseconds per command, from the first submit to the end of the last wait, over
// N commands (each case has a default; some have a fixed size). A case that needs a missing feature prints
// "name nan unsupported". Every result is checked: a wrong one or an error prints "name nan failed" and makes
// the exit status 1. Bad usage makes it 2.
#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

using std::size_t;

inline size_t commands = 0;
inline size_t repeats = 5;

struct Unsupported {};

struct Timer {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start).count(); }
  double us_per(size_t n) const { return seconds() * 1e6 / double(n); }
};

inline void check(bool ok) {
  if (!ok) throw std::runtime_error("wrong result");
}

inline size_t cpu_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? size_t(CPU_COUNT(&cpus)) : 1;
}

/// The median of run(N), after one short warm-up run.
template <class F>
double median(F run) {
  run(std::min<size_t>(commands, 1024));
  std::vector<double> values(repeats);
  for (double& value : values) value = run(commands);
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <double (*Run)(size_t)>
double repeated() {
  return median(Run);
}

/// Steps do not commute, so a lost, repeated or reordered command shows.
inline unsigned step(unsigned x, size_t i) { return x * 31u + unsigned(i) + 1u; }

inline unsigned after_steps(size_t n, size_t first = 0, size_t stride = 1) {
  unsigned x = 0;
  for (size_t i = first; i < n; i += stride) x = step(x, i);
  return x;
}

struct Case {
  const char* name;
  const char* unit;
  double (*run)();
  size_t default_n = 4096;
};

inline bool report(const Case& c) {
  bool passed = true;
  try {
    std::printf("%s %.3f %s\n", c.name, c.run(), c.unit);
  } catch (const Unsupported&) {
    std::printf("%s nan unsupported\n", c.name);
  } catch (const std::exception& error) {
    std::printf("%s nan failed\n", c.name);
    std::fprintf(stderr, "%s: %s\n", c.name, error.what());
    passed = false;
  }
  std::fflush(stdout);
  return passed;
}

/// The whole of a benchmark's main.
inline int run_cases(int argc, char** argv, const std::vector<Case>& cases) {
  auto usage = [&] {
    const std::string path = argv[0];
    std::fprintf(stderr,
                 "usage: %s [case ...] [--n N] [--repeats R]\ncases:", argv[0] + (path.rfind('/') + 1));
    for (const Case& c : cases) std::fprintf(stderr, " %s", c.name);
    std::fputs("\n", stderr);
    return 2;
  };

  std::vector<Case> chosen;
  size_t n = 0;
  for (int i = 1; i < argc; ++i) {
    const std::string arg = argv[i];
    if (arg == "--n" || arg == "--repeats") {
      if (++i == argc) return usage();
      char* end = nullptr;
      const long long value = std::strtoll(argv[i], &end, 10);
      if (value < 1 || *end) return usage();
      (arg == "--n" ? n : repeats) = size_t(value);
    } else {
      const auto c = std::find_if(cases.begin(), cases.end(), [&](const Case& x) { return arg == x.name; });
      if (c == cases.end()) return usage();
      chosen.push_back(*c);
    }
  }

  int status = 0;
  for (const Case& c : chosen.empty() ? cases : chosen) {
    commands = n ? n : c.default_n;
    if (!report(c)) status = 1;
  }
  return status;
}

}  // namespace bench
