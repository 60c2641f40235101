#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <vector>

#include <sycl/sycl.hpp>

#include "backends/tbb/spread.hpp"
#include "core/kernel/name.hpp"
#include "core/kernel/registry.hpp"
#include "support/guest.hpp"

class NeverDefined;

namespace {

TEST(Indices, AreComputedByElementAndActAsNumbersInOneDimension) {
  constexpr sycl::id<3> index = (sycl::id<3>(1, 2, 3) * 2 + sycl::range<3>(1, 1, 1)) % 5;
  static_assert(index == sycl::id<3>(3, 0, 2));
  static_assert((index < 3) == sycl::id<3>(0, 1, 1));
  static_assert(sycl::nd_range<2>({8, 6}, {4, 0}).get_group_range() == sycl::range<2>(2, 0));
  sycl::id<1> single = 3;
  const int values[] = {0, 10, 20, 30, 40};
  EXPECT_EQ(values[single++], 30);
  EXPECT_TRUE(single == 4 && single < 5);
  EXPECT_EQ(single * 0.5, 2.0);
}

TEST(HostKernels, AreListedByANameThatMayBeIncomplete) {
  sycl::queue().single_task<NeverDefined>([] {}).wait();
  const auto* kernel = sluice::find_kernel(&sycl::detail::raw_kernel_name<NeverDefined>);
  ASSERT_NE(kernel, nullptr);
  EXPECT_EQ(sluice::kernel_display_name(*kernel), "NeverDefined");
}

TEST(HostKernels, WorkItemsThatEndEarlyAreLeftOutOfBarriers) {
  sycl::queue queue;
  std::vector<int> counts(16);
  int* const data = counts.data();
  queue
      .parallel_for(
          sycl::nd_range<1>(16, 8),
          [=](sycl::nd_item<1> item) {
            const std::size_t id = item.get_local_id(0);
            if (id % 3 == 0) return;
            data[item.get_global_id(0)] = sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
            if (id == 1) return;
            data[item.get_global_id(0)] += 10 * sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
          })
      .wait();
  EXPECT_EQ(counts, (std::vector{0, 5, 45, 0, 45, 45, 0, 45, 0, 5, 45, 0, 45, 45, 0, 45}));
}

TEST(HostKernels, AnExceptionFromAnyWorkItemReachesTheHandlerAndSpoilsNoLaterKernel) {
  int reported = 0;
  sycl::queue queue([&](const sycl::exception_list& errors) { reported += static_cast<int>(errors.size()); });
  std::atomic<int> finished = 0;
  for (const std::size_t thrower : {0, 700, 2000}) {
    finished = 0;
    queue.parallel_for(sycl::nd_range<1>(1024, 1024), [thrower, &finished](sycl::nd_item<1> item) {
      sycl::group_barrier(item.get_group());
      if (item.get_local_id(0) == thrower) throw std::runtime_error("from a work-item");
      sycl::group_barrier(item.get_group());
      ++finished;
    });
    queue.wait_and_throw();
  }
  EXPECT_EQ(reported, 2);
  EXPECT_EQ(finished, 1024);
}

/// Calls a function for every chunk.
template <typename Visit>
class VisitingLoop final : public sluice::backend::SpreadLoop {
 public:
  explicit VisitingLoop(Visit visit) : visit_(visit) {}
  void work(sluice::backend::ChunkSource& source) override {
    while (const auto chunk = source.next()) visit_(*chunk);
  }

 private:
  Visit visit_;
};

TEST(Spread, CoversEveryUnitOnceWhateverItExpectsThemToCost) {
  using sluice::backend::Order;
  tbb::task_arena arena(5);
  for (const std::size_t units : {1, 2, 5, 255, 256, 4099, 100'000}) {
    for (const float cost : {0.0F, 1e-6F, 1.0F, 1e9F}) {
      for (const Order order : {Order::by_thread, Order::ascending}) {
        std::vector<char> visits(units);
        VisitingLoop loop([&](sluice::backend::Chunk chunk) {
          for (std::size_t i = chunk.begin; i < chunk.end; ++i) ++visits.at(i);
        });
        float expected = cost;
        arena.execute([&] { sluice::backend::spread(loop, units, std::atomic_ref(expected), order); });
        EXPECT_EQ(visits, std::vector<char>(units, 1)) << units;
      }
    }
  }
}

TEST(Spread, GivesTwoUnitsOfUnknownCostToTwoThreads) {
  if (tbb::this_task_arena::max_concurrency() < 2) GTEST_SKIP() << "there is one core";
  std::latch both(2);
  std::atomic<int> met = 0;
  VisitingLoop loop([&](sluice::backend::Chunk) {
    both.arrive_and_wait();
    ++met;
  });
  float cost = 0;
  sluice::backend::spread(loop, 2, std::atomic_ref(cost));
  EXPECT_EQ(met, 2);
  EXPECT_GT(cost, 0);
}

TEST(Spread, WorkGroupsWithLocalMemoryAreTakenFromTheFront) {
  if (tbb::this_task_arena::max_concurrency() < 2) GTEST_SKIP() << "there is one core";
  // The first group holds its thread until another has started.
  const std::size_t groups = 256 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  std::atomic<std::size_t> second = 0;
  sycl::queue()
      .submit([&](sycl::handler& cgh) {
        [[maybe_unused]] const sycl::local_accessor<int> local(1, cgh);
        cgh.parallel_for(sycl::nd_range<1>(groups, 1), [second = &second](sycl::nd_item<1> item) {
          std::size_t none = 0;
          if (item.get_group(0) == 0) second->wait(none);
          if (second->compare_exchange_strong(none, item.get_group(0))) second->notify_one();
        });
      })
      .wait();
  EXPECT_LT(second, groups / 32);
}

TEST(Spread, TheThreadThatStartsALoopFinishesItThoughItWantsToLeave) {
  struct Leaving final : sluice::Guest {
    bool wants_to_leave() const override { return true; }
  } guest;
  std::size_t done = 0;
  VisitingLoop loop([&](sluice::backend::Chunk chunk) { done += chunk.end - chunk.begin; });
  float cost = 0;
  sluice::Guest::current() = &guest;
  tbb::task_arena(1).execute([&] { sluice::backend::spread(loop, 1000, std::atomic_ref(cost)); });
  sluice::Guest::current() = nullptr;
  EXPECT_EQ(done, 1000);
}

}  // namespace
