#pragma once

#include <sycl/sycl.hpp>

extern SYCL_EXTERNAL int twice(int value);
SYCL_EXTERNAL int doubled_successor(int value);

/// In a shared library, which has a kernel of its own.
int square_on(sycl::queue& queue, int value);
/// In an object from the project's own compiler.
int negate_on(sycl::queue& queue, int value);

/// What one work-item computes.
template <typename Function>
int compute_on(sycl::queue& queue, Function function) {
  sycl::buffer<int> result(1);
  queue.submit([&](sycl::handler& h) {
    const sycl::accessor out(result, h, sycl::write_only);
    h.single_task([=] { out[0] = function(); });
  });
  return sycl::host_accessor(result)[0];
}
