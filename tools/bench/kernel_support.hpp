// What the kernel benchmarks share: device arrays, test data and timing.
#pragma once

#include <cmath>

#include "sycl_support.hpp"

namespace bench {

/// A device allocation and its copy on the host.
template <class T>
struct Array {
  template <class F>
  Array(sycl::queue& q, size_t n, F value) : q(q), host(n), device(sycl::malloc_device<T>(n, q)) {
    for (size_t i = 0; i < n; ++i) host[i] = T(value(i));
    q.copy(host.data(), device, n).wait();
  }
  Array(sycl::queue& q, size_t n) : Array(q, n, [](size_t) { return 0; }) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { sycl::free(device, q); }

  const std::vector<T>& fetch() {
    q.copy(device, host.data(), host.size()).wait();
    return host;
  }

  sycl::queue& q;
  std::vector<T> host;
  T* device;
};

inline unsigned scramble(size_t i) {
  unsigned x = unsigned(i) * 2654435761U;
  x = (x ^ x >> 15) * 2246822519U;
  return x ^ x >> 13;
}

/// In [0, 1).
inline float uniform(size_t i) { return float(scramble(i) >> 8) / (1 << 24); }

inline void check_near(double got, double want) {
  check(std::abs(got - want) <= 1e-3 * (1 + std::abs(want)));
}

/// The median of the milliseconds for a launch and its wait.
template <class F>
double timed(sycl::queue& q, F launch) {
  return median([&](size_t) {
    const Timer timer;
    launch();
    q.wait_and_throw();
    return timer.seconds() * 1e3;
  });
}

template <double (*Run)(sycl::queue&)>
double in_order() {
  sycl::queue q(default_queue().get_device(), sycl::property::queue::in_order());
  return Run(q);
}

}  // namespace bench
