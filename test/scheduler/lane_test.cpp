// How commands get to a device, and how the runtime learns that they have ended.
#include <oneapi/tbb/info.h>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

class Lanes : public Watched {
 protected:
  /// A buffer that is on the device already, so that nothing but the test's commands are counted.
  Ints resident(sycl::queue& on) {
    Ints buffer(64);
    fill(on, buffer, 0).wait();
    model.operations = 0;
    model.operations_from_elsewhere = 0;
    model.markers = 0;
    return buffer;
  }

  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  sycl::queue queue = queue_on(model);
};

TEST_F(Lanes, IssueAChainWithoutWaitingOrMarking) {
  Ints buffer = resident(queue);
  model.set_paused(true);
  for (int i = 1; i <= 50; ++i) fill(queue, buffer, i);
  EXPECT_EQ(model.operations, 50);
  EXPECT_EQ(model.markers, 0);
  model.set_paused(false);
  EXPECT_THAT(content(buffer), Each(50));
}

TEST_F(Lanes, DoNotMarkInAChainThatKeepsReadingOneInput) {
  Ints input = resident(queue);
  Ints output = resident(queue);
  model.set_paused(true);
  for (int i = 0; i < 50; ++i) copy(queue, input, output);
  EXPECT_EQ(model.markers, 0);
  model.set_paused(false);
}

TEST_F(Lanes, LeaveALongBurstToAnotherThread) {
  if (tbb::info::default_concurrency() < 2) GTEST_SKIP() << "needs two CPUs";
  Ints buffer = resident(queue);
  for (int i = 1; i <= 600; ++i) fill(queue, buffer, i);
  queue.wait();
  EXPECT_GT(model.operations_from_elsewhere, 0);
  EXPECT_THAT(content(buffer), Each(600));
}

TEST_F(Lanes, KeepAnInOrderQueuesBurstOnTheSubmittingThread) {
  sycl::queue in_order = queue_on(model, {}, sycl::property::queue::in_order());
  Ints buffer = resident(in_order);
  for (int i = 1; i <= 600; ++i) fill(in_order, buffer, i);
  EXPECT_EQ(model.operations, 600);
  EXPECT_EQ(model.operations_from_elsewhere, 0);
}

TEST_F(Lanes, RunNativeCommandsWithinSubmitHoweverManyThereAre) {
  Ints buffer = resident(queue);
  for (int i = 1; i <= 300; ++i) {
    const auto caller = std::make_shared<std::atomic<std::thread::id>>();
    fill(queue, buffer, i);
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(buffer, group);
      group.ext_codeplay_enqueue_native_command(
          [caller](const sycl::interop_handle&) { *caller = std::this_thread::get_id(); });
    });
    ASSERT_EQ(*caller, std::this_thread::get_id()) << "command " << i;
  }
}

TEST_F(Lanes, KeepCommandsThatAreWaitedForOnTheSubmittingThread) {
  Ints buffer = resident(queue);
  for (int i = 1; i <= 200; ++i) fill(queue, buffer, i).wait();
  EXPECT_EQ(model.operations_from_elsewhere, 0);
}

TEST_F(Lanes, MarkAfterACommandWhoseEventIsKept) {
  Ints buffer = resident(queue);
  model.set_paused(true);
  const sycl::event kept = fill(queue, buffer, 1);
  fill(queue, buffer, 2);
  fill(queue, buffer, 3);
  EXPECT_EQ(model.markers, 1);
  EXPECT_FALSE(complete(kept));
  model.set_paused(false);
  kept.wait();
  EXPECT_TRUE(complete(kept));
}

TEST_F(Lanes, OrderTwoQueuesOfAContextOnTheDevice) {
  sycl::queue other(queue.get_context(), queue.get_device(), sycl::property::queue::in_order());
  Ints from = resident(queue);
  Ints to = resident(other);
  model.set_paused(true);
  fill(queue, from, 8);
  copy(other, from, to);
  EXPECT_EQ(model.operations, 2);
  EXPECT_EQ(model.waits_between_streams, 1);
  model.set_paused(false);
  EXPECT_THAT(content(to), Each(8));
}

TEST_F(Lanes, KeepBlockedWorkOutOfTheDriver) {
  Ints buffer = resident(queue);
  {
    const sycl::host_accessor held(buffer, sycl::read_only);
    model.operations = 0;
    fill(queue, buffer, 1);
    EXPECT_EQ(model.operations, 0);
  }
  EXPECT_THAT(content(buffer), Each(1));
}

TEST_F(Lanes, NeverBlockSubmitOnAFullStream) {
  model.depth = 4;
  Ints buffer = resident(queue);
  model.set_paused(true);
  for (int i = 1; i <= 300; ++i) fill(queue, buffer, i);
  EXPECT_LE(model.operations, 4);
  model.set_paused(false);
  EXPECT_THAT(content(buffer), Each(300));
}

TEST_F(Lanes, StartHostWorkBehindADeviceThoughNobodyWaits) {
  Ints buffer = resident(queue);
  std::promise<int> seen;
  fill(queue, buffer, 6);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group, sycl::read_only_host_task);
    group.host_task([values, &seen] { seen.set_value(values[0]); });
  });
  EXPECT_EQ(seen.get_future().get(), 6);
  queue.wait();
}

TEST_F(Lanes, AnswerAPollWithoutAWait) {
  Ints buffer = resident(queue);
  model.set_paused(true);
  fill(queue, buffer, 1);
  EXPECT_FALSE(queue.khr_empty());
  model.set_paused(false);
  while (!queue.khr_empty()) std::this_thread::yield();
}

TEST_F(Lanes, FinishTheWorkOfADestroyedQueue) {
  Ints buffer = resident(queue);
  model.set_paused(true);
  {
    sycl::queue brief(queue.get_context(), queue.get_device());
    fill(brief, buffer, 4);
  }
  model.set_paused(false);
  EXPECT_THAT(content(buffer), Each(4));
}

TEST_F(Lanes, ACommandIsOnANativeQueueThatTheApplicationHasWhenSubmitReturns) {
  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  model.depth = 1;  // So that a thread of the pool enqueues.
  sycl::queue queue = queue_on(model, {}, sycl::property::queue::in_order{});
  sycl::get_native<sycl::backend::opencl>(queue);
  Ints buffer(4);
  for (int count = 1; count <= 20; ++count) {
    fill(queue, buffer, count);
    EXPECT_EQ(model.operations, count);
  }

  std::latch go(1);
  host_task(queue, [&] { go.wait(); });
  fill(queue, buffer, 0);
  EXPECT_EQ(model.operations, 20);
  go.count_down();
  queue.wait();
}

TEST_F(Lanes, GetNativeWaitsUntilEarlierCommandsAreOnTheDevice) {
  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  sycl::queue queue = queue_on(model, {}, sycl::property::queue::in_order{});
  Ints buffer(4);
  std::latch go(1);
  model.set_paused(true);
  host_task(queue, [&] {
    go.wait();
    sycl::get_native<sycl::backend::opencl>(queue);
  });
  const sycl::event filled = fill(queue, buffer, 1);
  go.count_down();
  sycl::get_native<sycl::backend::opencl>(queue);
  EXPECT_EQ(model.operations, 1);
  EXPECT_FALSE(complete(filled));
  model.set_paused(false);

  const sycl::host_accessor holds(buffer);
  fill(queue, buffer, 2);
  sycl::get_native<sycl::backend::opencl>(queue);
}

TEST_F(Lanes, GetNativeOrdersTheNativeQueueAfterTheQueuesOtherLanes) {
  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  sycl::queue queue = queue_on(model);
  std::vector<int> values(3);
  model.set_paused(true);
  for (int& value : values) queue.fill(&value, 1, 1);
  sycl::get_native<sycl::backend::opencl>(queue);
  EXPECT_EQ(model.waits_between_streams, 2);
  model.set_paused(false);
  queue.wait();
}

}  // namespace
}  // namespace scheduler_test
