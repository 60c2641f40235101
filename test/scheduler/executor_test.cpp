// How ready commands get to TBB's workers, and in which order.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <numeric>

#include "graph/handoff.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using sluice::graph::Command;
using sluice::graph::CommandList;
using sluice::graph::Handoff;

class AHandoff : public testing::Test {
 protected:
  static sluice::graph::CommandRef any_command() {
    return Command::create(sluice::graph::CommandKind::empty, {}, nullptr);
  }

  static std::vector<Command*> all_of(CommandList list) {
    std::vector<Command*> commands;
    while (Command* command = list.pop_front()) commands.push_back(command);
    return commands;
  }

  Handoff::Shift open() { return handoff.open().value_or(Handoff::Shift{UINT64_MAX}); }

  Handoff handoff;
  const sluice::graph::CommandRef first = any_command();
  const sluice::graph::CommandRef second = any_command();
  const sluice::graph::CommandRef third = any_command();
};

TEST_F(AHandoff, TakesOffersOnlyWhileOneWorkerHasItOpen) {
  EXPECT_FALSE(handoff.offer(*first));
  const Handoff::Shift shift = open();
  EXPECT_FALSE(handoff.open());
  EXPECT_TRUE(handoff.offer(*first));
  EXPECT_TRUE(handoff.offer(*second));
  EXPECT_THAT(all_of(handoff.close(shift)), ElementsAre(first.get(), second.get()));
  EXPECT_FALSE(handoff.offer(*third));
}

TEST_F(AHandoff, GivesWhatAStalledWorkerKeepsToWhoeverRelievesIt) {
  const Handoff::Shift stalled = open();
  handoff.offer(*first);
  handoff.offer(*second);
  EXPECT_TRUE(handoff.relieve().empty()) << "a worker that only lingers keeps nothing from anybody";
  EXPECT_TRUE(handoff.keep(stalled, handoff.look()).empty());
  EXPECT_EQ(handoff.next(stalled), first.get());
  handoff.offer(*third);
  EXPECT_THAT(all_of(handoff.relieve()), ElementsAre(second.get(), third.get()));

  const Handoff::Shift later = open();
  handoff.offer(*second);
  EXPECT_TRUE(handoff.keep(later, handoff.look()).empty());
  EXPECT_EQ(handoff.next(stalled), nullptr);
  EXPECT_TRUE(handoff.close(stalled).empty());
  EXPECT_EQ(handoff.next(later), second.get());
}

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
