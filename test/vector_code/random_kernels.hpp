#pragma once

// What the programs that random_kernels.py writes have in common.

#include <cstdint>
#include <cstdio>
#include <functional>
#include <random>
#include <utility>
#include <vector>

#include <sycl/sycl.hpp>

using Atomic = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

struct Pair {
  unsigned short low;
  unsigned high;
};

/// Global and local ranges with rows that fill vectors, leave them part empty, and are too short for them.
template <int Dimensions>
std::vector<std::pair<sycl::range<Dimensions>, sycl::range<Dimensions>>> shapes() {
  if constexpr (Dimensions == 1) {
    return {{384, 128}, {296, 37}, {96, 16}, {35, 5}, {3, 1}};
  } else if constexpr (Dimensions == 2) {
    return {{{8, 32}, {4, 16}}, {{4, 80}, {2, 40}}, {{9, 14}, {3, 7}}, {{20, 2}, {10, 2}}};
  } else {
    return {{{2, 4, 32}, {2, 2, 32}}, {{6, 4, 11}, {3, 2, 11}}};
  }
}

/// The TBB device reaches all of the host's memory.
struct Results {
  std::vector<unsigned> out = std::vector<unsigned>(4096);
  std::vector<unsigned> sums = std::vector<unsigned>(8);
  std::vector<unsigned short> marks = std::vector<unsigned short>(1024);
};
inline Results results;

/// Prints a line with the seed, the shape and a hash of all that the kernel wrote.
template <int Dimensions>
void report(int seed, sycl::range<Dimensions> local, const std::function<void(sycl::handler&)>& launch) {
  static sycl::queue queue;
  queue.submit(launch).wait_and_throw();
  std::uint64_t hash = 0;
  const auto take = [&](auto& values) {
    for (auto& value : values) hash = hash * 1000003 + std::exchange(value, 0);
  };
  take(results.out);
  take(results.sums);
  take(results.marks);
  std::printf("%d %zu", seed, local[0]);
  for (int d = 1; d != Dimensions; ++d) std::printf("x%zu", local[d]);
  std::printf(" %jx\n", std::uintmax_t{hash});
  std::fflush(stdout);
}

using Launcher = void (*)(const unsigned* in, const unsigned char* bytes, const std::uint64_t* wide,
                          unsigned* out, unsigned* sums, unsigned short* marks);

inline void run_all(const std::vector<Launcher>& launchers) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> wide(8192);
  for (std::uint64_t& value : wide) value = random();
  const std::vector<unsigned> in(wide.rbegin(), wide.rend());
  const std::vector<unsigned char> bytes(wide.begin(), wide.end());
  for (const Launcher launcher : launchers)
    launcher(in.data(), bytes.data(), wide.data(), results.out.data(), results.sums.data(),
             results.marks.data());
}
