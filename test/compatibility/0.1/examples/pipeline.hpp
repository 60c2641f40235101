// An application's own flow graph with a SYCL kernel as one of its stages:
//
//   acquire (tbb::parallel_for) -> filter (SYCL) -> summarize (serial) -> back to acquire, as the next frame
//
// No thread waits for the kernel, so its queue can share the graph's arena. With an arena of the runtime's
// own, workers would have to move between the two for every frame.
#pragma once

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>
#include <sycl/ext/sluice/tbb.hpp>

#include <cstddef>
#include <vector>

namespace pipeline {

using std::size_t;

constexpr size_t frame_length = size_t{1} << 17, taps = 32;

struct Frame {
  size_t number = 0;
  unsigned* samples = nullptr;   ///< frame_length + taps of them
  unsigned* filtered = nullptr;  ///< frame_length of them
};

inline unsigned sample(size_t frame, size_t i) { return unsigned(frame * 40503 + i) * 2654435761u >> 20; }

// Never inlined, so that both pipelines run the same machine code and differ only in who schedules it.
[[gnu::noinline]] inline void filter_at(const Frame& frame, size_t i) {
  unsigned sum = 0;
  for (unsigned tap = 0; tap < taps; ++tap) sum += frame.samples[i + tap] * (tap * tap + 1);
  frame.filtered[i] = sum;
}

inline unsigned checksum(const Frame& frame) {
  unsigned sum = 0;
  for (size_t i = 0; i < frame_length; ++i) sum += frame.filtered[i] ^ unsigned(i);
  return sum;
}

inline sycl::queue queue_in(tbb::task_arena& arena) {
  return sycl::queue{sycl::cpu_selector_v, sycl::ext::sluice::property::queue::arena{arena}};
}

class Pipeline {
 public:
  explicit Pipeline(const sycl::queue& queue)
      : queue_{queue}, memory_(frames_in_flight_ * frame_size, Allocator{queue}) {}

  /// The checksum of each frame.
  std::vector<unsigned> run_with_sycl(size_t frames) {
    tbb::flow::graph graph;
    sycl::ext::sluice::submit_node<Frame> filter{
        graph, queue_, [](sycl::handler& handler, const Frame& frame) {
          handler.parallel_for(sycl::range<1>{frame_length}, [=](sycl::id<1> i) { filter_at(frame, i[0]); });
        }};
    std::vector<unsigned> checksums = run(graph, filter, frames);
    queue_.throw_asynchronous();
    return checksums;
  }

  /// The same in plain TBB, for comparison.
  std::vector<unsigned> run_with_tbb(size_t frames) {
    tbb::flow::graph graph;
    tbb::flow::function_node<Frame, Frame> filter{graph, tbb::flow::unlimited, [](const Frame& frame) {
                                                    for_each_index(frame_length,
                                                                   [=](size_t i) { filter_at(frame, i); });
                                                    return frame;
                                                  }};
    return run(graph, filter, frames);
  }

 private:
  using Allocator = sycl::usm_allocator<unsigned, sycl::usm::alloc::shared>;
  static constexpr size_t frame_size = 2 * frame_length + taps;

  template <class Body>
  static void for_each_index(size_t count, Body body) {
    tbb::parallel_for(tbb::blocked_range<size_t>{0, count, 4096},
                      [=](const tbb::blocked_range<size_t>& range) {
                        for (size_t i = range.begin(), end = range.end(); i < end; ++i) body(i);
                      });
  }

  template <class Filter>
  std::vector<unsigned> run(tbb::flow::graph& graph, Filter& filter, size_t frames) {
    std::vector<unsigned> checksums(frames);
    tbb::flow::function_node<Frame, Frame> acquire{
        graph, tbb::flow::unlimited, [](const Frame& frame) {
          for_each_index(frame_length + taps, [=](size_t i) { frame.samples[i] = sample(frame.number, i); });
          return frame;
        }};
    tbb::flow::function_node<Frame> summarize{graph, tbb::flow::serial, [&](Frame frame) {
                                                checksums[frame.number] = checksum(frame);
                                                frame.number += frames_in_flight_;
                                                if (frame.number < frames) acquire.try_put(frame);
                                              }};
    tbb::flow::make_edge(acquire, filter);
    tbb::flow::make_edge(filter, summarize);

    for (size_t slot = 0; slot < frames_in_flight_ && slot < frames; ++slot) {
      unsigned* const memory = &memory_[slot * frame_size];
      acquire.try_put({slot, memory + frame_length, memory});
    }
    graph.wait_for_all();
    return checksums;
  }

  sycl::queue queue_;
  const size_t frames_in_flight_ = 2 * size_t(tbb::this_task_arena::max_concurrency());
  std::vector<unsigned, Allocator> memory_;
};

}  // namespace pipeline
