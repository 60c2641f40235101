#include <array>
#include <list>
#include <sstream>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

TEST(Buffer, WritesBackAsItsConstructorImplies) {
  sycl::queue queue;
  std::vector<int> by_pointer{1, 2};
  std::array<int, 2> by_container{1, 2};
  const std::vector<int> constant{1, 2};
  std::list<int> by_iterators{1, 2};
  const std::shared_ptr<int[]> shared(new int[2]{1, 2});
  std::istringstream stream("1 2");
  std::vector<Ints> buffers{Ints(by_pointer.data(), 2),
                            Ints(by_container),
                            Ints(constant),
                            Ints(by_iterators.begin(), by_iterators.end()),
                            Ints(shared, 2),
                            Ints(std::unique_ptr<int[]>(new int[2]{1, 2}), 2),
                            Ints(std::istream_iterator<int>(stream), std::istream_iterator<int>())};
  for (Ints& buffer : buffers) {
    increment(queue, buffer);
    EXPECT_THAT(content(buffer), ElementsAre(2, 3));
  }
  buffers.clear();
  EXPECT_THAT(by_pointer, ElementsAre(2, 3));
  EXPECT_THAT(by_container, ElementsAre(2, 3));
  EXPECT_EQ(shared[1], 3);
  EXPECT_THAT(constant, ElementsAre(1, 2));
  EXPECT_THAT(by_iterators, ElementsAre(1, 2));
}

TEST(Buffer, SendsItsResultWhereFinalDataPoints) {
  sycl::queue queue;
  std::vector<int> home{1, 2};
  const auto run = [&](auto redirect) {
    Ints buffer(home);
    redirect(buffer);
    increment(queue, buffer);
  };
  std::vector<int> appended;
  const std::shared_ptr<int[]> kept(new int[2]{});
  run([&](Ints& buffer) { buffer.set_final_data(std::back_inserter(appended)); });
  run([&](Ints& buffer) { buffer.set_final_data(std::weak_ptr<int[]>(kept)); });
  run([&](Ints& buffer) { buffer.set_final_data(std::weak_ptr<int>()); });
  run([&](Ints& buffer) { buffer.set_final_data(); });
  run([&](Ints& buffer) { buffer.set_write_back(false); });
  EXPECT_THAT(appended, ElementsAre(2, 3));
  EXPECT_EQ(kept[1], 3);
  EXPECT_THAT(home, ElementsAre(1, 2));
}

TEST(Buffer, MadeWithConstDataWaitsForItsCommandsAsItDies) {
  sycl::queue queue;
  const std::vector<int> source(1 << 16, 1);
  sycl::event last;
  {
    Ints buffer(source);
    for (int i = 0; i < 100; ++i) last = increment(queue, buffer);
  }
  EXPECT_TRUE(complete(last));
}

TEST(Buffer, ThatWasOnlyReadWritesNothingBack) {
  const std::vector<int> source{1};
  int target = 7;
  {
    Ints buffer(source);
    buffer.set_final_data(&target);
    content(buffer);
  }
  EXPECT_EQ(target, 7);
}

TEST(Buffer, CapturedByItsOwnHostTaskDiesWithoutDeadlock) {
  sycl::queue queue;
  std::promise<int> written;
  struct Sink {
    Sink& operator*() { return *this; }
    Sink& operator++() { return *this; }
    void operator=(int value) const { promise->set_value(value); }
    std::promise<int>* promise;
  };
  std::latch only_copy_is_captured(1);
  {
    Ints buffer(1);
    buffer.set_final_data(Sink{&written});
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(buffer, group, sycl::write_only_host_task);
      group.host_task([buffer, values, &only_copy_is_captured] {
        only_copy_is_captured.wait();
        values[0] = static_cast<int>(buffer.size()) + 8;
      });
    });
  }
  only_copy_is_captured.count_down();
  queue.wait();
  EXPECT_EQ(written.get_future().get(), 9);
}

template <class T>
struct CountingAllocator {
  using value_type = T;
  T* allocate(std::size_t count) {
    *live += count;
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T* storage, std::size_t count) {
    *live -= count;
    std::allocator<T>().deallocate(storage, count);
  }
  std::size_t* live;
};

TEST(Buffer, TakesItsHostStorageFromItsAllocator) {
  std::size_t live = 0;
  {
    sycl::buffer<int, 2, CountingAllocator<int>> buffer({3, 4}, CountingAllocator<int>{&live});
    buffer.get_host_access()[2][3] = 1;
    EXPECT_EQ(live, 12U);
  }
  EXPECT_EQ(live, 0U);
}

TEST(Buffer, IsReinterpretedAndDividedAsViews) {
  sycl::queue queue;
  std::vector<int> home(64, 0);
  std::vector<int> part_result(16);
  {
    Ints whole(home);
    auto grid = whole.reinterpret<int, 2>({4, 16});
    sycl::buffer<int, 2> row(grid, {2, 0}, {1, 16});
    auto flat = row.reinterpret<int, 1>();
    flat.set_final_data(part_result.data());
    EXPECT_TRUE(flat.is_sub_buffer());
    EXPECT_EQ(whole.reinterpret<char>().size(), 256U);
    fill(queue, flat, 5);
  }
  EXPECT_THAT(part_result, Each(5));
  EXPECT_EQ(std::count(home.begin(), home.end(), 5), 16);
  EXPECT_EQ(home[32], 5);
}

TEST(Buffer, RefusesImpossibleShapesWithTheSizes) {
  sycl::queue queue;
  sycl::buffer<int, 2> grid({8, 8});
  Ints line(64);
  Ints misaligned(line, 1, 4);
  const auto invalid = [](auto action) { return refusal(sycl::errc::invalid, action); };
  EXPECT_THAT(invalid([] { sycl::buffer<int, 2>({SIZE_MAX / 2, 4}); }), HasSubstr("overflows"));
  EXPECT_THAT(invalid([&] { sycl::buffer<int, 2>(grid, {0, 0}, {2, 4}); }), HasSubstr("not contiguous"));
  EXPECT_THAT(invalid([&] { Ints(line, 60, 5); }), HasSubstr("range {5} at offset {60}"));
  EXPECT_THAT(invalid([&] { Ints(misaligned, 0, 1); }), HasSubstr("another sub-buffer"));
  EXPECT_THAT(invalid([&] { line.reinterpret<double, 1>(64); }), HasSubstr("256 bytes"));
  EXPECT_THAT(invalid([&] { fill(queue, misaligned, 1); }), HasSubstr("starts at byte 4"));
  EXPECT_THAT(
      refusal(sycl::errc::memory_allocation, [] { sycl::buffer<char>(PTRDIFF_MAX / 2).get_host_access(); }),
      HasSubstr("bytes"));
}

TEST(Buffer, BoundToAContextWorksOnItsDevicesAlone) {
  using sycl::property::buffer::context_bound;
  sycl::queue queue;
  Ints here(1, context_bound(sycl::context(queue.get_device())));
  fill(queue, here, 7);
  EXPECT_EQ(here.get_host_access()[0], 7);

  if (queue.get_device().get_info<sycl::info::device::max_compute_units>() < 2) {
    GTEST_SKIP() << "one core cannot be divided into a second device";
  }
  const sycl::device part =
      queue.get_device().create_sub_devices<sycl::info::partition_property::partition_equally>(1).front();
  Ints elsewhere(1, context_bound(sycl::context(part)));
  EXPECT_THAT(refusal(sycl::errc::invalid, [&] { fill(queue, elsewhere, 1); }),
              HasSubstr("bound to a context that does not have"));
}

}  // namespace
}  // namespace scheduler_test
