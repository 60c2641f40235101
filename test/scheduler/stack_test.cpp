// What lies on a stack: stale bytes in a closure, and frames too large for a work-item.
#include <array>
#include <csignal>
#include <cstring>

#include "backends/tbb/fiber_stack.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using Stacks = Watched;

// The array holds what an unset one might: the address of an accessor that only orders the command.
TEST_F(Stacks, LeaveBytesInAClosureThatAreNoCaptureByReference) {
  sycl::queue queue;
  Ints ordering(1);
  Ints count(1);
  fill(queue, count, 0);
  for (const bool in_kernel : {false, true}) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor unused(ordering, group, sycl::read_only);
      const sycl::accessor counted(count, group);
      std::array<double, 4> weights{1};
      const void* stale = &unused;
      std::memcpy(&weights[3], static_cast<const void*>(&stale), sizeof stale);
      const auto add = [=] { counted[0] += static_cast<int>(weights[0]); };
      in_kernel ? group.single_task(add) : group.host_task(add);
    });
  }
  EXPECT_THAT(content(count), ElementsAre(2));
}

TEST_F(Stacks, OfWorkItemsFaultFarBelowTheirBottom) {
  const sluice::backend::FiberStack stacks[] = {sluice::backend::FiberStack(0),
                                                sluice::backend::FiberStack(1)};
  // A sanitizer turns the signal into an exit of its own.
  const auto write_below = [&](std::size_t bytes) {
    std::signal(SIGSEGV, SIG_DFL);
    *static_cast<volatile std::byte*>(stacks[0].bottom() - bytes) = std::byte{1};
  };
  for (const std::size_t bytes : {1UL, 100UL << 10, 300UL << 10, 60UL << 20})
    EXPECT_EXIT(write_below(bytes), testing::KilledBySignal(SIGSEGV), "") << bytes << " bytes";
}

}  // namespace
}  // namespace scheduler_test
