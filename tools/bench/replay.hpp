#pragma once

#include "sycl_support.hpp"
#include "workloads.hpp"

namespace bench {

/// Microseconds per command of a recorded chain; submit_step(cell, i) must apply step i through the queue.
#ifdef SYCL_EXT_ONEAPI_GRAPH
template <class F>
double replay_chain(sycl::queue& q, size_t n, F submit_step) {
  namespace graphs = sycl::ext::oneapi::experimental;
  Cell cell{sycl::range<1>{1}};
  graphs::command_graph recording{
      q.get_context(), q.get_device(), {graphs::property::graph::assume_buffer_outlives_graph{}}};
  recording.begin_recording(q);
  for (size_t i = 0; i < Replay::length; ++i) submit_step(cell, i);
  recording.end_recording();
  auto graph = recording.finalize();

  zero(q, cell);
  q.ext_oneapi_graph(graph).wait();
  const size_t rounds = Replay::rounds(n);
  const Timer timer;
  for (size_t round = 0; round < rounds; ++round) q.ext_oneapi_graph(graph);
  q.wait_and_throw();
  const double us = timer.us_per(rounds * Replay::length);
  check(value_of(cell) == Replay::after(1 + rounds));
  return us;
}
#else
template <class F>
double replay_chain(sycl::queue&, size_t, F) {
  throw Unsupported{};
}
#endif

}  // namespace bench
