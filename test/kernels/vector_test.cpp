// What vector code could get wrong, beyond the random kernels of test/vector_code.

#include <algorithm>
#include <cstdint>

#include "test/kernels/fixture.hpp"

namespace {

using VectorKernels = Kernels;

TEST_F(VectorKernels, WorkItemsThatShareALockDoNotWaitForEachOtherForever) {
  int* const data = filled<int>(2);
  queue().parallel_for(sycl::nd_range<1>(128, 64), [=](sycl::nd_item<1>) {
    const sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device> lock(data[0]);
    while (lock.exchange(1) != 0) {
    }
    ++data[1];
    lock.store(0);
  });
  EXPECT_EQ(fetch(data + 1), 128);
}

TEST_F(VectorKernels, AKernelThatAsksForNoSizeHasTheDevicesLargestSubGroups) {
  auto* const size = filled<std::size_t>(1);
  queue().parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    if (item.get_group().leader()) *size = item.get_sub_group().get_local_linear_range();
  });
  EXPECT_EQ(fetch(size),
            std::ranges::max(queue().get_device().get_info<sycl::info::device::sub_group_sizes>()));
}

TEST_F(VectorKernels, LargePrivateArraysFitOnAWorkersStack) {
  constexpr int count = 100'000;
  int* const out = filled<int>(64);
  queue().parallel_for(64, [=](sycl::id<1> i) {
    int numbers[count];
    for (int k = 0; k != count; ++k) numbers[k] = k + static_cast<int>(i[0]);
    out[i] = numbers[out[i] + count - 1];
  });
  EXPECT_EQ(mismatches(out, 64, [](std::size_t i) { return count - 1 + i; }), 0U);
}

TEST_F(VectorKernels, AnInactiveLaneNeitherDividesByZeroNorFollowsANullPointer) {
  int* const out = filled<int>(40, 12);
  std::vector<int*> pointers(40);
  for (std::size_t i = 1; i < 40; i += 2) pointers[i] = out + i;
  int* const* const targets = upload(pointers);
  queue().parallel_for(40, [=](sycl::id<1> i) {
    if (targets[i] != nullptr)
      *targets[i] = static_cast<int>(*targets[i] / (static_cast<std::int64_t>(i[0] % 2) << 40) +
                                     *targets[i] / (i[0] % 4));
  });
  EXPECT_EQ(mismatches(out, 40, [](std::size_t i) { return i % 4 == 3 ? 4 : 12; }), 0U);
}

TEST_F(VectorKernels, LogicalWorkItemsThatShareAPhysicalOneTakeTurnsOnItsPrivateMemory) {
  int* const counts = filled<int>(12);
  queue().submit([&](sycl::handler& group) {
    group.parallel_for_work_group(sycl::range<1>(1), sycl::range<1>(12), [=](sycl::group<1> g) {
      sycl::private_memory<int> count(g);
      g.parallel_for_work_item([&](sycl::h_item<1> item) { count(item) = 0; });
      g.parallel_for_work_item(sycl::range<1>(100), [&](sycl::h_item<1> item) { ++count(item); });
      g.parallel_for_work_item([&](sycl::h_item<1> item) { counts[item.get_local_id(0)] = count(item); });
    });
  });
  EXPECT_EQ(mismatches(counts, 12, [](std::size_t i) { return i < 4 ? 9 : 8; }), 0U);
}

TEST_F(VectorKernels, FloatsThatLanesAddToOneObjectEachGetAnotherOldValue) {
  auto* const sum = filled<float>(1);
  int* const seen = filled<int>(100);
  queue().parallel_for(100, [=](sycl::id<1>) {
    const float old =
        sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(*sum).fetch_add(1);
    seen[static_cast<int>(old)] = 1;
  });
  EXPECT_EQ(fetch(sum), 100);
  EXPECT_EQ(mismatches(seen, 100, [](std::size_t) { return 1; }), 0U);
}

}  // namespace
