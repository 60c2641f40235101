#include <cstddef>
#include <cstdint>
#include <utility>

#include "fixture.hpp"

namespace {

const sycl::property_list from_identity{sycl::property::reduction::initialize_to_identity()};

TEST_F(Kernels, ReductionsOfAnySizeFoldIntoThePriorValueOrReplaceIt) {
  for (const std::size_t size : {0, 1, 63, 1000, 700'001}) {
    float* sum = filled<float>(1, 5);
    auto* largest = filled<std::uint64_t>(1, 1U << 30);
    for (int launch = 0; launch < 2; ++launch) {
      queue().parallel_for(sycl::range<1>(size), sycl::reduction(sum, sycl::plus<>()),
                           sycl::reduction(largest, sycl::maximum<>(), from_identity),
                           [](sycl::id<1> i, auto& total, auto& maximum) {
                             total += 2;
                             maximum.combine(i + 1);
                           });
    }
    EXPECT_EQ(fetch(sum), 5 + 4 * size);
    EXPECT_EQ(fetch(largest), size);
  }
}

TEST_F(Kernels, AReductionIntoABufferSurvivesBarriers) {
  for (const std::size_t groups : {0, 1, 300}) {
    sycl::buffer<int> count(1);
    queue().submit([&](sycl::handler& h) {
      h.parallel_for(sycl::nd_range<2>({groups * 3, 12}, {3, 12}),
                     sycl::reduction(count, h, 0, std::plus<>(), from_identity),
                     [](sycl::nd_item<2> item, auto& total) {
                       ++total;
                       sycl::group_barrier(item.get_group());
                       total += 2;
                     });
    });
    EXPECT_EQ(sycl::host_accessor(count)[0], groups * 36 * 3);
  }
}

template <std::size_t... Index>
void add_indexes(sycl::queue& queue, int* sums, std::index_sequence<Index...>) {
  queue.parallel_for(sycl::nd_range<1>(1024, 256), sycl::reduction(sums + Index, sycl::plus<>())...,
                     [](sycl::nd_item<1>, auto&... totals) { (totals.combine(int{Index}), ...); });
}

// A CPU driver never finishes building this if each reduction has a path round its barriers.
TEST_F(Kernels, AReductionMayHaveFarMoreGroupsThanEachHasWorkItems) {
  long* results = filled<long>(2);
  long expected = 0;
  // One after another, so that each finds the counters as the last has left them.
  for (const long groups : {63, 64, 1000, 127}) {
    queue()
        .parallel_for(sycl::nd_range<1>(2 * groups, 2), sycl::reduction(results, sycl::plus<>()),
                      sycl::reduction(results + 1, sycl::maximum<>()),
                      [](sycl::nd_item<1> item, auto& sum, auto& highest) {
                        sum += static_cast<long>(item.get_global_id(0));
                        highest.combine(static_cast<long>(item.get_global_id(0)));
                      })
        .wait_and_throw();
    expected += groups * (2 * groups - 1);
    EXPECT_EQ(fetch(results), expected);
  }
  EXPECT_EQ(fetch(results + 1), 1999);
}

TEST_F(Kernels, OneKernelHasManyReductions) {
  int* sums = filled<int>(8);
  add_indexes(queue(), sums, std::make_index_sequence<8>());
  EXPECT_EQ(mismatches(sums, 8, [](std::size_t i) { return 1024 * i; }), 0);
}

TEST_F(Kernels, ASpanIsReducedByElement) {
  int* histogram = filled<int>(5, 1);
  queue().parallel_for(sycl::range<2>(100, 101),
                       sycl::reduction(sycl::span<int, 5>(histogram, 5), sycl::plus<>()),
                       [](sycl::item<2> item, auto& bins) { bins[item[0] % 4] += 1; });
  EXPECT_EQ(download(histogram, 5), (std::vector{2526, 2526, 2526, 2526, 1}));
}

TEST_F(Kernels, LargeSpansAreReducedAlongsideOtherVariables) {
  constexpr std::size_t few = 100, many = 5000;
  int* counts = filled<int>(few, 1);
  float* smallest = filled<float>(many, -1);
  int* total = filled<int>(1);
  // The second launch must find nothing of the first in the device's memory.
  for (const std::size_t items : {6400, 3200, 0}) {
    queue().parallel_for(
        sycl::nd_range<1>(items, 64), sycl::reduction(sycl::span<int, few>(counts, few), sycl::plus<>()),
        sycl::reduction(total, sycl::plus<>()),
        sycl::reduction(sycl::span<float, many>(smallest, many), 1e9F, sycl::minimum<>(), from_identity),
        [=](sycl::nd_item<1> item, auto& bins, auto& sum, auto& minima) {
          const std::size_t i = item.get_global_id(0);
          ++bins[i % few];
          ++sum;
          minima[i % many].combine(static_cast<float>(i + items));
        });
    EXPECT_EQ(mismatches(smallest, many,
                         [&](std::size_t i) { return i < items ? static_cast<float>(i + items) : 1e9F; }),
              0)
        << items;
  }
  EXPECT_EQ(mismatches(counts, few, [](std::size_t) { return 97; }), 0);
  EXPECT_EQ(fetch(total), 9600);
}

TEST_F(Kernels, ARecordedReductionAddsUpAgainInEachReplay) {
  int* count = filled<int>(1);
  sycl::ext::oneapi::experimental::command_graph graph(queue().get_context(), queue().get_device());
  graph.begin_recording(queue());
  queue().parallel_for(sycl::range<1>(50'000), sycl::reduction(count, sycl::plus<>()),
                       [](sycl::id<1>, auto& total) { ++total; });
  graph.end_recording();
  const auto counting = graph.finalize();
  for (int replay = 0; replay < 3; ++replay) queue().ext_oneapi_graph(counting);
  EXPECT_EQ(fetch(count), 150'000);
}

struct Bounds {
  int low;
  int high;
};

TEST_F(Kernels, AReductionNeedsNoIdentity) {
  const auto widen = [](Bounds a, Bounds b) {
    return Bounds{std::min(a.low, b.low), std::max(a.high, b.high)};
  };
  Bounds* bounds = filled<Bounds>(1, {500, 20'000});
  queue().parallel_for(sycl::range<1>(10'000), sycl::reduction(bounds, widen), [](int i, auto& all) {
    if (i % 1000 == 77) all.combine({i, i});
  });
  EXPECT_EQ(fetch(bounds).low, 77);
  EXPECT_EQ(fetch(bounds).high, 20'000);
  EXPECT_THROW(sycl::reduction(bounds, widen, from_identity), sycl::exception);
}

}  // namespace
