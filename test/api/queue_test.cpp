#include <numeric>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

TEST(Queue, TakesEveryFormOfRangeAndDependency) {
  sycl::queue queue;
  std::atomic<int> items = 0;
  const auto count = [total = &items](auto) { ++*total; };
  const sycl::event a = queue.parallel_for(2, count);
  const sycl::event b = queue.parallel_for({2, 3}, a, count);
  const sycl::event c = queue.parallel_for(sycl::range(1, 2, 5), {a, b}, count);
  const sycl::event d = queue.parallel_for(sycl::nd_range<2>({4, 4}, {2, 2}), std::vector{c}, count);
  queue.single_task({d}, [=] { count(0); }).wait();
  EXPECT_EQ(items, 2 + 6 + 10 + 16 + 1);
}

TEST(Queue, TakesAnErrorHandlerWhoseParameterIsAuto) {
  std::size_t heard = 0;
  const auto count = [&](auto errors) { heard += errors.size(); };
  const sycl::device device;
  const sycl::context context(device);
  for (sycl::queue queue : {sycl::queue(device, count), sycl::queue(sycl::default_selector_v, count),
                            sycl::queue(context, sycl::default_selector_v, count)}) {
    queue.submit([](sycl::handler& group) { group.host_task([] { throw 1; }); });
    queue.wait_and_throw();
  }
  EXPECT_EQ(heard, 3);
}

TEST(Handler, TakesAnOffsetInBraces) {
  sycl::queue queue;
  sycl::id<2> seen;
  queue
      .submit([&](sycl::handler& group) {
        group.parallel_for({1, 1}, {3, 4}, [out = &seen](sycl::id<2> at) { *out = at; });
      })
      .wait();
  EXPECT_TRUE(seen == sycl::id(3, 4));
}

TEST(Queue, RefusesMisuseAndEnqueuesNothing) {
  sycl::queue queue;
  const auto nothing = [](auto) {};
  EXPECT_THAT(refusal(sycl::errc::nd_range, [&] { queue.parallel_for(sycl::nd_range<1>(10, 4), nothing); }),
              HasSubstr("{4} do not divide the range {10}"));
  refusal(sycl::errc::nd_range, [&] { queue.parallel_for(sycl::nd_range<2>({64, 64}, {64, 64}), nothing); });
  refusal(sycl::errc::nd_range, [&] { queue.parallel_for({SIZE_MAX / 2, 4}, nothing); });
  const auto submit = [&](sycl::errc code, auto group) {
    return refusal(code, [&] { queue.submit(group); });
  };
  submit(sycl::errc::invalid, [](sycl::handler& group) {
    group.single_task([] { std::abort(); });
    group.host_task([] {});
  });
  submit(sycl::errc::memory_allocation, [](sycl::handler& group) {
    const sycl::local_accessor<char> huge(std::size_t{1} << 40, group);
    group.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) { huge[0] = 1; });
  });
  submit(sycl::errc::kernel_argument, [](sycl::handler& group) {
    const sycl::local_accessor<char> scratch(1, group);
    group.single_task([=] { scratch[0] = 1; });
  });
  EXPECT_TRUE(queue.khr_empty());
}

TEST(Queue, DestroysCapturesBeforeTheirEventCompletes) {
  sycl::queue queue;
  const auto token = std::make_shared<int>();
  queue.submit([&](sycl::handler& group) { group.host_task([token, only = std::make_unique<int>()] {}); })
      .wait();
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Handler, CopiesBetweenRangesOfDifferentShapes) {
  sycl::queue queue;
  std::vector<int> source(24);
  std::iota(source.begin(), source.end(), 0);
  std::vector<int> target(20, -1);
  std::vector<int> flat(6);
  {
    sycl::buffer<int, 3> from(source.data(), {2, 3, 4});
    sycl::buffer<int, 2> to(target.data(), {4, 5});
    const sycl::accessor block(from, {2, 1, 3}, {0, 1, 1}, sycl::read_only);
    queue.copy(block, sycl::accessor(to, {4, 2}, {0, 3}));
    queue.copy(block, flat.data());
    refusal(sycl::errc::invalid, [&] { queue.copy(block, sycl::accessor(to, {1, 5})); });
  }
  EXPECT_THAT(flat, ElementsAre(5, 6, 7, 17, 18, 19));
  EXPECT_THAT(target,
              ElementsAre(-1, -1, -1, 5, 6, -1, -1, -1, 7, 17, -1, -1, -1, 18, 19, -1, -1, -1, -1, -1));
}

TEST(Queue, TakesKernelsWhoseDimensionsAreSpelledOut) {
  sycl::queue queue(sycl::property::queue::in_order{});
  std::atomic<int> items = 0;
  const auto count = [counter = &items](auto) { ++*counter; };
  const sycl::event first = queue.submit(
      [&](sycl::handler& group) { group.parallel_for<class in_group, 2>(sycl::range<2>(2, 3), count); });
  queue.parallel_for<class over_range, 1>(sycl::range<1>(10), first, count);
  queue.parallel_for<class over_nd_range, 1>(sycl::nd_range<1>(100, 4), count).wait();
  EXPECT_EQ(items, 116);
}

TEST(Event, ListsWhatItWaitsForAndIsProfiledOnRequest) {
  namespace times = sycl::info::event_profiling;
  sycl::queue queue(sycl::property::queue::enable_profiling{});
  std::latch go(1);
  const sycl::event first = queue.submit([&](sycl::handler& group) { group.host_task([&] { go.wait(); }); });
  const sycl::event second = queue.single_task(first, [] {});
  EXPECT_THAT(second.get_wait_list(), ElementsAre(first));
  go.count_down();
  const std::vector moments{
      second.get_profiling_info<times::command_submit>(), first.get_profiling_info<times::command_end>(),
      second.get_profiling_info<times::command_start>(), second.get_profiling_info<times::command_end>()};
  EXPECT_TRUE(std::ranges::is_sorted(moments));
  EXPECT_LT(moments.front(), moments.back());
  refusal(sycl::errc::invalid,
          [] { sycl::queue().single_task([] {}).get_profiling_info<times::command_end>(); });
}

}  // namespace
}  // namespace scheduler_test
