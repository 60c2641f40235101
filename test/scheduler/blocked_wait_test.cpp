// Waits behind a live host accessor. The variable is read once, so each test runs in a process of its own.
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using BlockedWait = Watched;

void throw_on_block() { setenv("SYCL_THROW_ON_BLOCK", "1", 1); }

/// Calls `then` once the runtime has written a line to standard error, and passes that line on.
std::thread after_a_report(std::function<void()> then) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  const int real = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  return std::thread([then = std::move(then), from = ends[0], real] {
    char text[4096];
    const ssize_t size = read(from, text, sizeof text);
    dup2(real, STDERR_FILENO);
    EXPECT_EQ(write(STDERR_FILENO, text, static_cast<std::size_t>(size)), size);
    then();
  });
}

void every_kind_of_wait() {
  throw_on_block();
  sycl::queue queue;
  Ints held_buffer(4);
  Ints other(4);
  sycl::ext::sluice::set_name(held_buffer, "pressure");
  fill(queue, held_buffer, 1);
  {
    const std::string place = "blocked_wait_test.cpp:" + std::to_string(__LINE__ + 1);
    const sycl::host_accessor held(held_buffer);
    increment(queue, held_buffer);
    const sycl::event indirect = copy(queue, held_buffer, other);
    const auto report =
        AllOf(HasSubstr("\"pressure\""), HasSubstr(place), HasSubstr("-> kernel"), HasSubstr("-> copy"));
    EXPECT_THAT(refusal(sycl::errc::runtime, [&] { indirect.wait(); }), report);
    EXPECT_THAT(refusal(sycl::errc::runtime, [&] { sycl::host_accessor(other, sycl::no_init); }), report);
    EXPECT_THAT(refusal(sycl::errc::runtime, [&] { queue.wait(); }), HasSubstr(place));
    EXPECT_THAT(refusal(sycl::errc::runtime, [&] { content(held_buffer); }), HasSubstr(place));
    queue.single_task([] {}).wait();
    held[0] = 10;
  }
  queue.wait();
  EXPECT_THAT(content(other), ElementsAre(11, 2, 2, 2));
  exit_with_verdict();
}

TEST_F(BlockedWait, ThrowsWithTheBufferTheLineAndTheChainAndLosesNothing) {
  EXPECT_EXIT(every_kind_of_wait(), testing::ExitedWithCode(0), "");
}

void destroy_a_blocked_buffer() {
  throw_on_block();
  sycl::queue queue;
  Ints source(1);
  int result = 0;
  std::optional<sycl::host_accessor<int>> held(source);
  (*held)[0] = 5;
  std::thread releaser = after_a_report([&] { held.reset(); });
  {
    Ints target(&result, 1);
    copy(queue, source, target);
  }
  releaser.join();
  EXPECT_EQ(result, 5);
  exit_with_verdict();
}

TEST_F(BlockedWait, InADestructorIsLoggedInstead) {
  EXPECT_EXIT(destroy_a_blocked_buffer(), testing::ExitedWithCode(0), "in a destructor.*live host accessor");
}

void wait_behind_own_accessor() {
  sycl::queue queue;
  Ints buffer(1);
  std::optional<sycl::host_accessor<int>> held(buffer);
  (*held)[0] = 1;
  increment(queue, buffer);
  std::thread releaser = after_a_report([&] { held.reset(); });
  queue.wait();
  releaser.join();
  EXPECT_THAT(content(buffer), ElementsAre(2));
  exit_with_verdict();
}

TEST_F(BlockedWait, WithoutTheVariableIsLoggedAfterFiveSecondsAndGoesOn) {
  EXPECT_EXIT(wait_behind_own_accessor(), testing::ExitedWithCode(0),
              "after 5 seconds.*blocked_wait_test.cpp");
}

}  // namespace
}  // namespace scheduler_test
