// What a waiting thread runs, and what it does not wait for.
#include <oneapi/tbb/task_group.h>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using Waiting = Watched;

/// Waits for a kernel of its own that can run only after a host task, many times.
void wait_for_own_work(sycl::queue& queue) {
  for (int round = 0; round < 20; ++round) queue.single_task(host_task(queue, [] {}), [] {}).wait();
}

/// Work-items that note whether they ran on the thread that made this, and keep on until they are told.
struct Bystanders {
  void operator()() {
    if (std::this_thread::get_id() == waiter) ++on_waiter;
    started = true;
    while (!dismissed && std::this_thread::get_id() != waiter && ++polls % 64 != 0) std::this_thread::yield();
  }
  void outlast_a_wait() {
    while (!started) std::this_thread::yield();
    sycl::queue own;
    wait_for_own_work(own);
    dismissed = true;
    EXPECT_EQ(on_waiter, 0);
  }

  const std::thread::id waiter = std::this_thread::get_id();
  std::atomic<int> on_waiter = 0;
  std::atomic<int> polls = 0;
  std::atomic<bool> started = false;
  std::atomic<bool> dismissed = false;
};

TEST_F(Waiting, RunsNoPieceOfAnUnrelatedKernel) {
  sycl::queue queue;
  Bystanders bystanders;
  queue.parallel_for(64, [&](sycl::id<1>) { bystanders(); });
  bystanders.outlast_a_wait();
  queue.wait();
}

TEST_F(Waiting, RunsNoNodeOfAnUnrelatedReplay) {
  sycl::queue queue;
  Bystanders bystanders;
  sycl::ext::oneapi::experimental::command_graph graph(queue);
  for (int node = 0; node < 64; ++node)
    graph.add([&](sycl::handler& group) { group.single_task([&] { bystanders(); }); });
  queue.ext_oneapi_graph(graph.finalize());
  bystanders.outlast_a_wait();
  queue.wait();
}

TEST_F(Waiting, RunsNoTaskOfTheApplicationsInItsArena) {
  tbb::task_arena arena(1);
  sycl::queue queue(ext::property::queue::arena{arena});
  tbb::task_group tasks;
  bool ran = false;
  arena.execute([&] {
    tasks.run([&] { ran = true; });
    wait_for_own_work(queue);
    EXPECT_FALSE(ran);
    tasks.wait();
  });
}

// Neither work-item returns before the other has begun, and the arena has one worker.
TEST_F(Waiting, HasItsSlotUsedForAKernelThatAWorkerHasBegun) {
  if (tbb::info::default_concurrency() < 2) GTEST_SKIP() << "needs two CPUs";
  const auto limit = thread_limit(2);
  sycl::queue queue;
  std::atomic<int> begun = 0;
  const sycl::event kernel = queue.parallel_for(2, [&](sycl::id<1>) {
    for (++begun; begun < 2;) std::this_thread::yield();
  });
  while (begun == 0) std::this_thread::yield();
  kernel.wait();
  EXPECT_EQ(begun, 2);
}

/// Calls `action` when the last copy goes.
std::shared_ptr<void> at_destruction(std::function<void()> action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

TEST_F(Waiting, InACapturedObjectsDestructorIsNotForItsOwnCommand) {
  for (const std::size_t threads : {1, 2}) {
    for (const bool in_kernel : {false, true}) {
      const auto limit = thread_limit(threads);
      sycl::queue queue{sycl::property::queue::in_order()};
      const ext::gate gate;
      int steps = 0;
      std::promise<int> steps_seen;
      queue.submit([&](sycl::handler& group) {
        const auto step = [&steps, captured = at_destruction([&] {
                                     queue.wait();
                                     steps_seen.set_value(steps);
                                   })] { ++steps; };
        group.depends_on(gate.get_event());
        in_kernel ? group.single_task(step) : group.host_task(step);
      });
      host_task(queue, [&] { ++steps; });
      queue.single_task([&] { ++steps; });
      gate.open();
      EXPECT_EQ(steps_seen.get_future().get(), 3);
    }
  }
}

TEST_F(Waiting, ForACommandIncludesTheDestructionOfItsCaptures) {
  sycl::queue queue;
  const ext::gate gate;
  bool destroyed = false;
  const sycl::event done = queue.submit([&](sycl::handler& group) {
    group.depends_on(gate.get_event());
    group.host_task([captured = at_destruction([&] { destroyed = true; })] {});
  });
  gate.open();
  done.wait();
  EXPECT_TRUE(destroyed);
}

TEST_F(Waiting, InABuffersDestructorIsNotForTheHostTaskThatDestroysIt) {
  sycl::queue queue;
  const ext::gate gate;
  int value = 0;
  std::optional<Ints> buffer(std::in_place, &value, 1);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(*buffer, group, sycl::read_write_host_task);
    group.depends_on(gate.get_event());
    group.host_task([values, owner = &buffer] {
      values[0] = 7;
      owner->reset();
    });
  });
  gate.open();
  ext::shutdown();
  EXPECT_EQ(value, 7);
}

TEST_F(Waiting, ForABuffersReaderOnADeviceIsNotForLaterWork) {
  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  sycl::queue queue = queue_on(model, {}, sycl::property::queue::in_order());
  std::vector<int> home(64, 1);
  std::vector<int> seen(64);
  Ints other(64);
  fill(queue, other, 0);
  for (const bool destroys : {false, true}) {
    std::optional<Ints> buffer(std::in_place, home);
    const auto read = [&] {
      queue.submit([&](sycl::handler& group) {
        group.copy(sycl::accessor(*buffer, group, sycl::read_only), seen.data());
      });
    };
    read();
    queue.wait();
    model.pausing_at = model.operations + 2;
    read();
    const sycl::event later = fill(queue, other, 1);
    destroys ? buffer.reset() : void(sycl::host_accessor(*buffer));
    EXPECT_FALSE(complete(later));
    model.resume_once_paused();
  }
}

}  // namespace
}  // namespace scheduler_test
