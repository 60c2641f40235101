// The runtime's own threads: how many there are, where they run, and what happens when there can be none.
#include <malloc.h>
#include <pthread.h>
#include <sched.h>

#include <filesystem>
#include <fstream>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using Threads = Watched;

std::vector<pid_t> runtimes_threads() {
  std::vector<pid_t> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name.starts_with("sluice-")) threads.push_back(std::stoi(task.path().filename()));
  }
  return threads;
}

int cpus_of(pid_t thread) {
  cpu_set_t cpus{};
  sched_getaffinity(thread, sizeof cpus, &cpus);
  return CPU_COUNT(&cpus);
}

void compute_for_two_milliseconds() {
  const auto cpu_time = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  for (const auto end = cpu_time() + std::chrono::milliseconds(2); cpu_time() < end;) {
  }
}

TEST_F(Threads, AreNotStartedForEachHostTaskThatComputes) {
  const auto limit = thread_limit(2);
  sycl::queue queue;
  std::atomic<int> running = 0;
  std::vector<int> running_at_start(100);
  for (int& seen : running_at_start) {
    host_task(queue, [&] {
      seen = ++running;
      compute_for_two_milliseconds();
      --running;
    });
  }
  queue.wait();
  EXPECT_THAT(running_at_start, Each(testing::Le(16)));
}

TEST_F(Threads, AreAddedForHostTasksThatSpinForEachOther) {
  const auto limit = thread_limit(1);
  sycl::queue queue;
  std::atomic<int> arrived = 0;
  for (int task = 0; task < 3; ++task) {
    host_task(queue, [&] {
      for (++arrived; arrived < 3;) std::this_thread::yield();
    });
  }
  queue.wait();
  EXPECT_EQ(arrived, 3);
}

void submit_first_from_a_pinned_thread() {
  const int all = cpus_of(0);
  sycl::queue queue;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    queue.single_task([] {});
    host_task(queue, [] {});
    queue.wait();
  }).join();
  EXPECT_GE(runtimes_threads().size(), 2U);
  for (const pid_t thread : runtimes_threads()) EXPECT_EQ(cpus_of(thread), all);
  exit_with_verdict();
}

TEST_F(Threads, DoNotInheritTheCpuOfAPinnedThread) {
  if (cpus_of(0) < 2) GTEST_SKIP() << "needs two CPUs";
  EXPECT_EXIT(submit_first_from_a_pinned_thread(), testing::ExitedWithCode(0), "");
}

void pin_the_main_thread_after_choosing_a_device() {
  const int all = cpus_of(0);
  const sycl::device device;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  int concurrency = 0;
  sycl::queue(device)
      .single_task([seen = &concurrency] { *seen = tbb::this_task_arena::max_concurrency(); })
      .wait();
  EXPECT_GE(concurrency, all);
  exit_with_verdict();
}

TEST_F(Threads, ThatRunKernelsAreNotLimitedByALaterPinningOfTheMainThread) {
  if (cpus_of(0) < 2) GTEST_SKIP() << "needs two CPUs";
  EXPECT_EXIT(pin_the_main_thread_after_choosing_a_device(), testing::ExitedWithCode(0), "");
}

/// While it lives, a new thread asks for a stack that cannot be had.
class NoThreadCanStart {
 public:
  NoThreadCanStart() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    pthread_attr_destroy(&impossible);
  }
  ~NoThreadCanStart() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

void wait_while_no_thread_can_start() {
  sycl::queue queue;
  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  Ints buffer(1);
  const NoThreadCanStart refusal;
  fill(queue, buffer, 0);
  for (int round = 0; round < 3; ++round) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(buffer, group, sycl::read_write_host_task);
      group.host_task([values] { values[0] *= 10; });
    });
    increment(queue, buffer);
  }
  EXPECT_THAT(content(buffer), ElementsAre(111));

  sycl::queue on_device = queue_on(model);
  on_device
      .submit([&](sycl::handler& group) { sycl::accessor(buffer, group, sycl::write_only, sycl::no_init); })
      .wait();
  EXPECT_EQ(model.allocated_bytes, sizeof(int));
  EXPECT_THAT(runtimes_threads(), IsEmpty());
  exit_with_verdict();
}

TEST_F(Threads, ThatCannotStartLeaveTheWorkToTheWaiter) {
  EXPECT_EXIT(wait_while_no_thread_can_start(), testing::ExitedWithCode(0), "cannot start a thread");
}

void submit_while_no_thread_can_start() {
  sycl::queue queue;
  std::optional<NoThreadCanStart> refusal(std::in_place);
  const sycl::event kernel = queue.single_task([] {});
  const sycl::event task = host_task(queue, [] {});
  refusal.reset();
  while (!complete(kernel) || !complete(task)) std::this_thread::yield();

  // With the watchdog there, not even a poll is needed.
  std::latch both(3);
  host_task(queue, [&] { both.arrive_and_wait(); });
  refusal.emplace();
  host_task(queue, [&] { both.arrive_and_wait(); });
  refusal.reset();
  both.arrive_and_wait();
  queue.wait();
  exit_with_verdict();
}

TEST_F(Threads, StartOnceTheyCanAgain) {
  EXPECT_EXIT(submit_while_no_thread_can_start(), testing::ExitedWithCode(0), "cannot start a thread");
}

TEST_F(Threads, AreNotStartedForEachQueueInAnArena) {
  ext::shutdown();
  tbb::task_arena arena(2);
  std::vector<sycl::queue> queues;
  for (int i = 0; i < 50; ++i)
    queues.emplace_back(ext::property::queue::arena{arena}).single_task([] {}).wait();
  EXPECT_LE(runtimes_threads().size(), 4U);
}

TEST_F(Threads, AndMemoryAreGivenBackByQueuesInAnArena) {
  tbb::task_arena arena(2);
  const auto heap_after = [&](int queues) {
    for (int i = 0; i < queues; ++i)
      sycl::queue(ext::property::queue::arena{arena}).single_task([] {}).wait();
    ext::shutdown();
    return static_cast<long>(mallinfo2().uordblks);
  };
  const long before = heap_after(100);
  EXPECT_LT(heap_after(500) - before, 500 * 200);
}

}  // namespace
}  // namespace scheduler_test
