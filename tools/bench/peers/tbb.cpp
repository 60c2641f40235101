// `triad` and `dot` in plain TBB.

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <functional>

#include "../workloads.hpp"
#include "host_arrays.hpp"

namespace bench {
namespace {

using Range = tbb::blocked_range<size_t>;

struct Arrays {
  HostArrays<double> storage;
  double* a = storage.add(Stream::length);
  double* b = storage.add(Stream::length);
  double* c = storage.add(Stream::length);

  Arrays() {
    tbb::parallel_for(size_t{0}, Stream::length, [&](size_t i) {
      a[i] = 0;
      b[i] = double(i % 8);
      c[i] = 2;
    });
  }
};

double triad() {
  const Arrays arrays;
  const double rate = median([&](size_t) {
    const Timer timer;
    tbb::parallel_for(Range{0, Stream::length},
                      [a = arrays.a, b = arrays.b, c = arrays.c](const Range& range) {
                        for (size_t i = range.begin(); i < range.end(); ++i) a[i] = b[i] + 3.0 * c[i];
                      });
    return Stream::gigabytes_per_second(3, timer);
  });
  Stream::check_triad(arrays.a);
  return rate;
}

double dot() {
  const Arrays arrays;
  auto add_range = [b = arrays.b, c = arrays.c](const Range& range, double sum) {
    for (size_t i = range.begin(); i < range.end(); ++i) sum += b[i] * c[i];
    return sum;
  };
  return median([&](size_t) {
    const Timer timer;
    const double sum = tbb::parallel_reduce(Range{0, Stream::length}, 0.0, add_range, std::plus<>{});
    const double rate = Stream::gigabytes_per_second(2, timer);
    Stream::check_dot(sum);
    return rate;
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_cases(argc, argv, {{"triad", "GB/s", bench::triad}, {"dot", "GB/s", bench::dot}});
}
