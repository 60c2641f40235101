#include <numeric>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using sycl::access_mode;

static_assert(std::is_trivially_copyable_v<sycl::accessor<int, 3>> &&
              std::is_trivially_copyable_v<sycl::local_accessor<int, 3>>);
static_assert(std::random_access_iterator<sycl::accessor<int, 2>::iterator>);
static_assert(std::is_convertible_v<sycl::accessor<int>, sycl::accessor<const int>> &&
              !std::is_convertible_v<sycl::accessor<const int>, sycl::accessor<int>>);
static_assert(std::is_same_v<decltype(sycl::accessor(std::declval<Ints&>(), std::declval<sycl::handler&>(), 4,
                                                     sycl::read_only_host_task)),
                             sycl::accessor<int, 1, access_mode::read, sycl::target::host_task>>);

TEST(Accessor, IndexesAndIteratesFromItsOffset) {
  std::vector<int> home(std::size_t{3} * 4 * 5);
  std::iota(home.begin(), home.end(), 0);
  sycl::buffer<int, 3> buffer(home.data(), {3, 4, 5});
  const sycl::host_accessor block(buffer, {2, 1, 2}, {1, 2, 3}, sycl::read_only);
  EXPECT_EQ(block[1][0][1], 54);
  EXPECT_EQ((block[{1, 0, 1}]), 54);
  EXPECT_EQ(block.get_pointer(), home.data());
  EXPECT_THAT(std::vector(block.begin(), block.end()), ElementsAre(33, 34, 53, 54));
  EXPECT_THAT(std::vector(block.rbegin(), block.rend()), ElementsAre(54, 53, 34, 33));
}

TEST(Accessor, OfNoDimensionsIsItsFirstElement) {
  sycl::queue queue;
  std::vector<int> home{4, 9};
  Ints buffer(home);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor<int, 0> value(buffer, group);
    group.single_task([=] { value = value + 1; });
  });
  EXPECT_EQ((sycl::host_accessor<int, 0>(buffer)), 5);
}

TEST(Accessor, InTheFormsOfSycl121StillWorks) {
  sycl::queue queue;
  Ints counter(1);
  counter.get_access<access_mode::discard_write>()[0] = 0;
  queue.submit([&](sycl::handler& group) {
    const auto total = counter.get_access<access_mode::atomic>(group);
    const sycl::accessor<int, 1, access_mode::read_write, sycl::target::local> scratch(4, group);
    group.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
      scratch[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
      item.barrier();
      total[0].fetch_add(scratch[3 - item.get_local_id(0)]);
    });
  });
  EXPECT_EQ(counter.get_access<access_mode::read>()[0], 28);
}

TEST(Accessor, AsAPlaceholderMustBeRequired) {
  sycl::queue queue;
  Ints buffer(1);
  const sycl::accessor placeholder(buffer, sycl::write_only, sycl::no_init);
  EXPECT_TRUE(placeholder.is_placeholder() && placeholder.has_property<sycl::property::no_init>());
  const auto write = [=] { placeholder[0] = 3; };
  EXPECT_THAT(refusal(sycl::errc::kernel_argument, [&] { queue.single_task(write); }), HasSubstr("require"));
  queue.submit([&](sycl::handler& group) {
    group.require(placeholder);
    group.single_task(write);
  });
  EXPECT_THAT(content(buffer), ElementsAre(3));
}

TEST(Accessor, IsRefusedOutOfBoundsOrReadingWithNoInit) {
  Ints buffer(4);
  EXPECT_THAT(refusal(sycl::errc::invalid, [&] { sycl::host_accessor(buffer, 2, SIZE_MAX); }),
              HasSubstr("range {4}"));
  refusal(sycl::errc::invalid, [&] { sycl::accessor(buffer, sycl::read_only, sycl::no_init); });
}

TEST(Accessor, CapturedByReferenceIsRefusedWithItsLine) {
  sycl::queue queue;
  std::vector<int> home{1};
  Ints buffer(home);
  for (const bool in_kernel : {false, true}) {
    int line = 0;
    const std::string message = refusal(sycl::errc::invalid, [&] {
      queue.submit([&](sycl::handler& group) {
        line = __LINE__ + 1;
        const sycl::accessor values(buffer, group);
        const auto dangling = [&] { values[0] = 2; };
        in_kernel ? group.single_task(dangling) : group.host_task(dangling);
      });
    });
    EXPECT_THAT(message,
                AllOf(HasSubstr("accessor_test.cpp:" + std::to_string(line)), HasSubstr("by value")));
  }
  EXPECT_TRUE(queue.khr_empty());
  EXPECT_THAT(content(buffer), ElementsAre(1));
}

TEST(Accessor, RaisesNoAlarmForOtherReferences) {
  sycl::queue queue;
  Ints buffer(1);
  int outside = 6;
  std::optional<sycl::accessor<int>> outliving;
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor only_for_ordering(buffer, group);
    outliving.emplace(buffer, group);
    group.host_task([&] { (*outliving)[0] = outside; });
  });
  EXPECT_THAT(content(buffer), ElementsAre(6));
}

TEST(HostAccessor, HoldsCommandsBackUntilItsLastCopyDies) {
  sycl::queue queue;
  Ints buffer(1);
  std::optional<sycl::host_accessor<int>> copy;
  sycl::event blocked;
  {
    const sycl::host_accessor original(buffer);
    copy = original;
    blocked = increment(queue, buffer);
  }
  queue.single_task([] {}).wait();
  EXPECT_FALSE(complete(blocked));
  (*copy)[0] = 1;
  copy.reset();
  EXPECT_THAT(content(buffer), ElementsAre(2));
}

TEST(HostAccessor, OutlivesItsBuffer) {
  int home = 1;
  {
    const sycl::host_accessor values = Ints(&home, 1).get_host_access();
    values[0] = 2;
  }
  EXPECT_EQ(home, 2);
}

}  // namespace
}  // namespace scheduler_test
