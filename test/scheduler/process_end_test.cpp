// Exit, and fork.
#include <sys/wait.h>

#include "core/runtime/exit.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using TheProcess = Watched;

void pass_on(sycl::queue here, sycl::queue there, int left) {
  host_task(here, [=] { left > 0 ? pass_on(there, here, left - 1) : void(std::fputs("all ran\n", stderr)); });
}

void exit_amid_host_tasks_that_submit() {
  pass_on(sycl::queue(), sycl::queue(), 5000);
  std::exit(0);
}

TEST_F(TheProcess, FinishesAtExitWhatHostTasksSubmit) {
  EXPECT_EXIT(exit_amid_host_tasks_that_submit(), testing::ExitedWithCode(0), "all ran");
}

// The handler stands for the destructor of a static object in the driver's compiler.
void exit_amid_a_build() {
  static std::optional<sluice::AwaitedBuild> build(std::in_place);
  static std::atomic<bool> is_built = false;
  sycl::queue queue{sycl::property::queue::in_order()};
  std::atexit([] { std::fputs(is_built ? "built first\n" : "destroyed first\n", stderr); });
  {
    const sycl::ext::sluice::gate start;
    queue.ext_oneapi_submit_barrier({start.get_event()});
    for (int step = 0; step != 5000; ++step) host_task(queue, [] {});
    host_task(queue, [] {
      is_built = true;
      build.reset();
    });
  }
  std::exit(0);
}

TEST_F(TheProcess, LetsADriverFinishItsBuildBeforeAnyExitHandlerRuns) {
  EXPECT_EXIT(exit_amid_a_build(), testing::ExitedWithCode(0), "built first");
}

enum class ExitFrom { kernel, kernel_that_nobody_waits_for, piece_of_a_kernel, host_task };

// The static buffer's destructor would wait for the command too. The queue is in use until the end.
void exit_inside_a_command(ExitFrom place) {
  sycl::queue queue;
  static int value = 0;
  static Ints buffer(&value, 1);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group);
    if (place == ExitFrom::host_task) return group.host_task([] { std::exit(3); });
    if (place != ExitFrom::piece_of_a_kernel) return group.single_task([] { std::exit(3); });
    group.parallel_for(64, [](sycl::id<1> i) {
      if (i == 63) std::exit(3);
    });
  });
  if (place == ExitFrom::kernel_that_nobody_waits_for) pause();
  queue.wait();
}

TEST_F(TheProcess, EndsWhenACommandCallsExit) {
  for (const ExitFrom place : {ExitFrom::kernel, ExitFrom::kernel_that_nobody_waits_for,
                               ExitFrom::piece_of_a_kernel, ExitFrom::host_task})
    EXPECT_EXIT(exit_inside_a_command(place), testing::ExitedWithCode(3), "commands that are blocked");
}

void use_every_kind_of_thread() {
  sycl::queue queue;
  Ints buffer(100'000);
  fill(queue, buffer, 1);
  std::promise<void> ran;
  queue.single_task(host_task(queue, [] {}), [unwaited = &ran] { unwaited->set_value(); });
  ran.get_future().wait();
  increment(queue, buffer);
  EXPECT_EQ(content(buffer).back(), 2);
  queue.wait();
}

void fork_after_use() {
  const ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete);
  use_every_kind_of_thread();
  await_rest();
  if (fork() == 0) {
    alarm(60);
    use_every_kind_of_thread();
    EXPECT_THAT(refusal(sycl::errc::runtime, [&] { queue_on(model); }), HasSubstr("fork"));
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
  exit_with_verdict();
}

TEST_F(TheProcess, LetsAForkedChildUseTheTbbDeviceAndRefusesItOthers) {
#if defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork";
#endif
  EXPECT_EXIT(fork_after_use(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace scheduler_test
