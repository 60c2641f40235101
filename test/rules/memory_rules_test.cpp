#include <unistd.h>

#include <fstream>
#include <numeric>
#include <thread>

#include "rules.hpp"

namespace rules {
namespace {

using MemoryRules = Fixture;
using testing::Each;
using testing::ElementsAre;

/// `length` copies of each value in turn.
std::vector<int> runs_of(std::size_t length, std::initializer_list<int> values) {
  std::vector<int> runs;
  for (int value : values) runs.insert(runs.end(), length, value);
  return runs;
}

TEST_F(MemoryRules, ABufferWithoutHostMemoryDiesWithoutBlockingAndItsStorageLivesOn) {
  constexpr int n = 1000;
  int sum = 0;
  {
    sycl::buffer<int> scratch{sycl::range<1>{n}};
    queue.submit([&](sycl::handler& h) {
      sycl::accessor a{scratch, h, sycl::write_only, sycl::no_init};
      h.parallel_for(sycl::range<1>{n}, [=](sycl::id<1> i) { a[i] = int(i[0]); });
    });
    queue.submit([&](sycl::handler& h) {
      sycl::accessor a{scratch, h, sycl::read_only_host_task};
      h.host_task([&, a] {
        gate.wait();
        sum = std::accumulate(a.begin(), a.end(), 0);
      });
    });
  }
  gate.count_down();
  queue.wait();
  EXPECT_EQ(sum, n * (n - 1) / 2);
}

TEST_F(MemoryRules, ConstHostDataIsNeverWritten) {
  // Aligned so well that a runtime could use it in place.
  alignas(4096) static int source[1024];
  std::fill(std::begin(source), std::end(source), 5);
  std::vector<int> result(std::size(source), -1);
  for (bool redirect : {false, true}) {
    {
      sycl::buffer<int> buffer{static_cast<const int*>(source), sycl::range<1>{result.size()}};
      if (redirect) buffer.set_final_data(result.data());
      add(queue, buffer, 2);
    }
    EXPECT_THAT(source, Each(5));
    EXPECT_THAT(result, Each(redirect ? 7 : -1));
  }
}

TEST_F(MemoryRules, FinishedCommandsAreFreedThoughNobodyWaitsOnTheQueue) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "the sanitizer holds on to freed memory";
#endif
  int count = 0;
  sycl::buffer<int> counter{&count, sycl::range<1>{1}};
  int expected = 0;
  auto resident_bytes_after = [&](int batches) {
    for (int batch = 0; batch < batches; ++batch) {
      for (int i = 0; i < 100; ++i) add(queue, counter, 1);
      expected += 100;
      EXPECT_EQ(contents(counter)[0], expected);
    }
    long total_pages = 0, resident_pages = 0;
    EXPECT_TRUE(std::ifstream{"/proc/self/statm"} >> total_pages >> resident_pages);
    return resident_pages * sysconf(_SC_PAGESIZE);
  };
  const long warm = resident_bytes_after(100);
  EXPECT_LT(resident_bytes_after(1000) - warm, 8L << 20);
}

TEST_F(MemoryRules, NoInitKeepsTheDataOutsideItsRange) {
  constexpr std::size_t part = 256;
  sycl::queue other = in_new_context();
  sycl::buffer<int> buffer{sycl::range<1>{4 * part}};
  auto overwrite = [&](sycl::queue& on, std::size_t first, std::size_t count, int value) {
    on.submit([&](sycl::handler& h) {
      sycl::accessor a{buffer, h, sycl::range<1>{count}, sycl::id<1>{first}, sycl::write_only, sycl::no_init};
      h.parallel_for(sycl::range<1>{count}, [=](sycl::id<1> i) { a[i] = value; });
    });
  };
  overwrite(queue, 0, 4 * part, 100);
  overwrite(other, part, part, 101);
  {
    sycl::host_accessor a{buffer, sycl::range<1>{part}, sycl::id<1>{2 * part}, sycl::write_only,
                          sycl::no_init};
    std::fill(a.begin(), a.end(), 102);
  }
  overwrite(queue, 3 * part, part, 103);
  EXPECT_EQ(contents(buffer), runs_of(part, {100, 101, 102, 103}));
}

TEST_F(MemoryRules, AReductionFoldsIntoThePriorValueUnlessToldToInitialize) {
  constexpr int n = 777, repeats = 20;
  int total = 1000, lowest = -5;
  {
    sycl::buffer<int> total_buffer{&total, sycl::range<1>{1}}, lowest_buffer{&lowest, sycl::range<1>{1}};
    for (int r = 0; r < repeats; ++r)
      queue.submit([&](sycl::handler& h) {
        auto sum = sycl::reduction(total_buffer, h, sycl::plus<int>{});
        auto least = sycl::reduction(lowest_buffer, h, sycl::minimum<int>{},
                                     {sycl::property::reduction::initialize_to_identity{}});
        h.parallel_for(sycl::range<1>{n}, sum, least, [=](sycl::id<1> i, auto& s, auto& l) {
          s += 2;
          l.combine(50 + r + int(i[0]));
        });
      });
  }
  EXPECT_EQ(total, 1000 + 2 * n * repeats);
  EXPECT_EQ(lowest, 49 + repeats);
}

TEST_F(MemoryRules, SubBuffersWithOneOriginKeepTheirOwnSize) {
  const std::size_t unit = queue.get_device().get_info<sycl::info::device::mem_base_addr_align>();
  std::vector<int> data(5 * unit, 0);
  {
    sycl::buffer<int> parent{data.data(), sycl::range<1>{data.size()}};
    std::vector<sycl::buffer<int>> views;
    for (std::size_t units : {1, 3, 2})
      views.emplace_back(parent, sycl::id<1>{unit}, sycl::range<1>{units * unit});
    for (auto& view : views) add(queue, view, 1);
  }
  EXPECT_EQ(data, runs_of(unit, {0, 3, 2, 1, 0}));
}

TEST_F(MemoryRules, WithUseHostPtrTheCallersMemoryIsTheOnlyHostCopy) {
  sycl::queue other = in_new_context();
  std::vector<int> storage(1001, 0);
  int* const poorly_aligned = storage.data() + 1;
  sycl::buffer<int> buffer{poorly_aligned, sycl::range<1>{1000}, {sycl::property::buffer::use_host_ptr{}}};
  for (int round = 1; round <= 3; ++round) {
    add(queue, buffer, 1);
    add(other, buffer, 1);
    EXPECT_EQ(&sycl::host_accessor(buffer, sycl::read_only)[0], poorly_aligned);
    EXPECT_THAT(contents(buffer), Each(2 * round));
  }
}

TEST_F(MemoryRules, WritingHostAccessorsTakeTurnsAcrossThreads) {
  constexpr int threads = 4, rounds = 200;
  int zero = 0;
  sycl::buffer<int> tally{&zero, sycl::range<1>{1}};
  {
    std::vector<std::jthread> clients(threads);
    for (std::jthread& client : clients)
      client = std::jthread{[&] {
        for (int round = 0; round < rounds; ++round) {
          add(queue, tally, 1);
          const sycl::host_accessor a{tally, sycl::read_write};
          const int seen = a[0];
          std::this_thread::yield();
          a[0] = seen + 1;
        }
      }};
  }
  EXPECT_THAT(contents(tally), ElementsAre(2 * threads * rounds));
}

}  // namespace
}  // namespace rules
