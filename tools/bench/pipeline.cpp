// The example pipeline with its SYCL stage and in plain TBB, in microseconds per frame.

#include "../../examples/pipeline/pipeline.hpp"
#include "harness.hpp"

namespace {

using pipeline::Pipeline;

enum class Kernels { in_the_graphs_arena, in_the_runtimes_arena };

template <auto Measured, auto Reference, Kernels where = Kernels::in_the_graphs_arena>
double per_frame() {
  tbb::task_arena arena;
  Pipeline stages{where == Kernels::in_the_graphs_arena ? pipeline::queue_in(arena) : sycl::queue{}};
  std::vector<unsigned> checksums;
  const double us = bench::median([&](std::size_t frames) {
    const bench::Timer timer;
    checksums = arena.execute([&] { return (stages.*Measured)(frames); });
    return timer.us_per(frames);
  });
  bench::check(checksums == (stages.*Reference)(checksums.size()));
  return us;
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run_cases(
      argc, argv,
      {{"pipeline", "us", per_frame<&Pipeline::run_with_sycl, &Pipeline::run_with_tbb>, 1024},
       {"pipeline_two_arenas", "us",
        per_frame<&Pipeline::run_with_sycl, &Pipeline::run_with_tbb, Kernels::in_the_runtimes_arena>, 1024},
       {"pipeline_tbb", "us", per_frame<&Pipeline::run_with_tbb, &Pipeline::run_with_sycl>, 1024}});
}
