// Runs the pipeline with its SYCL stage and in plain TBB, and compares the results.

#include "pipeline.hpp"

#include <chrono>
#include <cstdio>

int main() {
  constexpr std::size_t frames = 64;
  tbb::task_arena arena;
  pipeline::Pipeline stages{pipeline::queue_in(arena)};
  auto timed = [&](const char* name, auto run) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<unsigned> checksums = arena.execute([&] { return (stages.*run)(frames); });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf("%zu frames %s: %.1f ms\n", frames, name, time.count());
    return checksums;
  };
  const auto ours = timed("with a SYCL stage", &pipeline::Pipeline::run_with_sycl);
  const bool same = ours == timed("in plain TBB", &pipeline::Pipeline::run_with_tbb);
  std::puts(same ? "The results agree." : "The results DIFFER.");
  return same ? 0 : 1;
}
