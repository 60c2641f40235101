#include <sycl/detail/embedding.hpp>

#include "core/storage/usm_release.hpp"
#include "support/sanitizers.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

TEST(Usm, KnowsItsPointers) {
  const sycl::queue queue;
  const sycl::context context = queue.get_context();
  for (const auto kind : {sycl::usm::alloc::host, sycl::usm::alloc::device, sycl::usm::alloc::shared}) {
    int* values = sycl::aligned_alloc<int>(4096, 8, queue, kind);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values) % 4096, 0U);
    EXPECT_EQ(sycl::get_pointer_type(values + 7, context), kind);
    EXPECT_EQ(sycl::get_pointer_type(values + 8, context), sycl::usm::alloc::unknown);
    EXPECT_EQ(sycl::get_pointer_device(values, context), queue.get_device());
    sycl::free(values, queue);
  }
}

TEST(Usm, GivesNullForWhatCannotBeAllocated) {
  const sycl::queue queue;
  EXPECT_EQ(sycl::malloc_device<int>(SIZE_MAX / 2, queue), nullptr);
  EXPECT_EQ(sycl::malloc_shared(PTRDIFF_MAX / 2, queue), nullptr);
  EXPECT_EQ(sycl::aligned_alloc_host(24, 8, queue), nullptr);
}

TEST(Usm, FreedMemoryIsNotReusedUntilEarlierCommandsHaveEnded) {
  if (sluice::has_address_sanitizer()) GTEST_SKIP() << "under AddressSanitizer, USM is freed at once";
  sycl::queue queue(sycl::property::queue::in_order{});
  std::latch go(1);
  queue.submit([&](sycl::handler& group) { group.host_task([&] { go.wait(); }); });
  std::vector<int> seen(20);
  for (int i = 0; i < 20; ++i) {
    int* value = sycl::malloc_shared<int>(1, queue);
    *value = i;
    queue.single_task([value, into = &seen[i]] { *into = *value; });
    sycl::free(value, queue);
  }
  go.count_down();
  queue.wait();
  for (int i = 0; i < 20; ++i) EXPECT_EQ(seen[i], i);

  sycl::detail::shut_down();
  EXPECT_EQ(sycl::detail::kept_usm_bytes(), 0U);
}

TEST(Usm, ACommandThatDoesNotEndKeepsLittleFreedMemory) {
  if (sluice::has_address_sanitizer()) GTEST_SKIP() << "under AddressSanitizer, USM is freed at once";
  constexpr std::size_t block = std::size_t{100} << 20;
  sycl::queue queue;
  std::latch go(1);
  queue.submit([&](sycl::handler& group) { group.host_task([&] { go.wait(); }); });
  for (int i = 0; i < 10; ++i) sycl::free(sycl::malloc_host(block, queue), queue);
  EXPECT_EQ(sycl::detail::kept_usm_bytes(), 3 * block);
  go.count_down();
  queue.wait();
}

TEST(Usm, RefusesForeignRepeatedAndOverrunningUse) {
  sycl::queue queue;
  int* values = sycl::malloc_shared<int>(4, queue);
  int local = 0;
  const auto invalid = [](auto action) { return refusal(sycl::errc::invalid, action); };
  EXPECT_THAT(invalid([&] { queue.fill(values + 1, 0, 4); }), HasSubstr("16 bytes at offset 4"));
  EXPECT_THAT(invalid([&] { queue.memcpy(nullptr, values, 4); }), HasSubstr("null"));
  EXPECT_THAT(invalid([&] { sycl::free(&local, queue); }), HasSubstr("not USM"));
  EXPECT_THAT(invalid([&] { sycl::free(values + 1, queue); }), HasSubstr("not the start"));
  EXPECT_THAT(invalid([&] { sycl::free(values, sycl::context(queue.get_device())); }),
              HasSubstr("another context"));
  sycl::free(values, queue);
  EXPECT_THAT(invalid([&] { sycl::free(values, queue); }), HasSubstr("freed already"));
}

TEST(Usm, BacksStandardContainers) {
  sycl::queue queue(sycl::property::queue::in_order{});
  using allocator = sycl::usm_allocator<int, sycl::usm::alloc::shared>;
  std::vector<int, allocator> values(4, 0, allocator(queue));
  queue.fill(values.data(), 7, 3);
  queue.memset(values.data(), 0, sizeof(int));
  queue.prefetch(values.data(), sizeof(int));
  queue.copy(&values[1], &values[3], 1).wait();
  EXPECT_THAT(values, ElementsAre(0, 7, 7, 7));
}

}  // namespace
}  // namespace scheduler_test
