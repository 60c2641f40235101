// How ready commands get to TBB's workers, and in which order.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <numeric>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using Workers = Watched;

// The first of the pair returns only once the second has run, and no thread waits through SYCL.
TEST_F(Workers, LeaveNoCommandBehindALongOneInAFloodOfBriefOnes) {
  if (tbb::info::default_concurrency() < 2) GTEST_SKIP() << "needs two CPUs";
  sycl::queue queue;
  for (int round = 0; round < 30; ++round) {
    std::promise<void> second_ran;
    std::promise<void> first_returned;
    for (int brief = 0; brief < 200; ++brief) queue.single_task([] {});
    queue.single_task([awaited = &second_ran, own = &first_returned] {
      awaited->get_future().wait();
      own->set_value();
    });
    queue.single_task([own = &second_ran] { own->set_value(); });
    first_returned.get_future().wait();
    queue.wait();
  }
}

TEST_F(Workers, RunEveryCommandOfSeveralFloodsOnceAndInOrder) {
  constexpr int rounds = 300;
  sycl::queue queue;
  const auto flood = [&] {
    std::vector<Ints> buffers;
    for (int i = 0; i < 8; ++i) fill(queue, buffers.emplace_back(1), 0);
    for (int round = 0; round < rounds; ++round) {
      for (Ints& buffer : buffers) {
        queue.submit([&](sycl::handler& group) {
          const sycl::accessor count(buffer, group);
          group.single_task([=] { count[0] = count[0] == round ? round + 1 : -1; });
        });
      }
    }
    for (Ints& buffer : buffers) EXPECT_THAT(content(buffer), ElementsAre(rounds));
  };
  const std::jthread clients[] = {std::jthread(flood), std::jthread(flood), std::jthread(flood)};
}

TEST_F(Workers, TakeTheOldestOfTheCommandsThatAKernelReleases) {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  sycl::queue queue;
  Ints buffer(1);
  std::vector<int> order;
  {
    const sycl::host_accessor gate(buffer);
    fill(queue, buffer, 0);
    for (int reader = 0; reader < 20; ++reader) {
      queue.submit([&](sycl::handler& group) {
        const sycl::accessor zero(buffer, group, sycl::read_only);
        group.single_task([=, seen = &order] { seen->push_back(reader + zero[0]); });
      });
    }
  }
  queue.wait();
  std::vector<int> submitted(20);
  std::iota(submitted.begin(), submitted.end(), 0);
  EXPECT_EQ(order, submitted);
}

}  // namespace
}  // namespace scheduler_test
