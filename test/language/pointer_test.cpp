#include <array>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

struct DeclaredCopyable {
  ~DeclaredCopyable();
};
template <>
struct sycl::is_device_copyable<DeclaredCopyable> : std::true_type {};

namespace {

static_assert(sycl::is_device_copyable_v<const std::tuple<int, std::optional<DeclaredCopyable>>[2]>);
static_assert(!sycl::is_device_copyable_v<std::pair<int, std::string>>);

static_assert(std::is_convertible_v<int*, sycl::global_ptr<int>> &&
              !std::is_convertible_v<int*, sycl::raw_global_ptr<int>>);
static_assert(std::is_convertible_v<sycl::raw_local_ptr<int>, sycl::decorated_generic_ptr<const void>>);
static_assert(!std::is_constructible_v<sycl::raw_local_ptr<int>, sycl::raw_local_ptr<const int>>);
static_assert(!std::is_convertible_v<sycl::raw_generic_ptr<int>, sycl::raw_local_ptr<int>>);

TEST(MultiPtr, MovesAndComparesLikeAPointer) {
  int numbers[] = {1, 2, 3};
  const auto first = sycl::address_space_cast<sycl::addrspace_private, sycl::access::decorated::no>(numbers);
  auto position = first;
  EXPECT_EQ(*position++, 1);
  EXPECT_EQ(position[std::size_t{1}], 3);
  EXPECT_EQ(position - first, 1);
  EXPECT_TRUE(first < position && position > nullptr && first == numbers);
  const sycl::raw_generic_ptr<void> untyped = position;
  EXPECT_EQ(*static_cast<sycl::raw_private_ptr<const int>>(untyped), 2);
}

TEST(Span, ViewsArraysAndContainers) {
  std::array numbers{1, 2, 3, 4};
  const sycl::span fixed(numbers);
  static_assert(decltype(fixed.subspan<1>())::extent == 3);
  static_assert(!std::is_constructible_v<sycl::span<int>, std::vector<int>>);
  const sycl::span<const int> dynamic = fixed.last<3>();
  EXPECT_EQ(dynamic.first(2).back(), 3);
  std::vector<int> many(5);
  EXPECT_EQ(sycl::as_bytes(sycl::span(many.begin() + 1, many.end())).size(), 4 * sizeof(int));
}

template <typename T>
using SharedAtomic = sycl::atomic_ref<T, sycl::memory_order::acq_rel, sycl::memory_scope::system>;

TEST(AtomicRef, LosesNoUpdateBetweenThreads) {
  constexpr int threads = 4, rounds = 20000;
  long count = 0;
  double sum = 0;
  float largest = 0;
  {
    std::array<std::jthread, threads> workers;
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (int i = 0; i < rounds; ++i) {
          const long ticket = ++SharedAtomic<long>(count);
          SharedAtomic<double>{sum} -= 0.5;
          SharedAtomic<float>(largest).fetch_max(static_cast<float>(ticket), sycl::memory_order::relaxed);
        }
      });
    }
  }
  EXPECT_EQ(count, threads * rounds);
  EXPECT_EQ(sum, -0.5 * threads * rounds);
  EXPECT_EQ(largest, threads * rounds);
}

TEST(AtomicRef, ReportsWhatAFailedExchangeSaw) {
  float value = 1, expected = 2;
  const SharedAtomic<float> atomic(value);
  EXPECT_FALSE(atomic.compare_exchange_strong(expected, 3));
  EXPECT_EQ(expected, 1);
  EXPECT_TRUE(atomic.compare_exchange_strong(expected, 3));
  EXPECT_EQ(atomic.exchange(4), 3);
}

TEST(AtomicRef, StepsPointersByElementsAndWrapsIntegers) {
  double numbers[4] = {};
  double* position = numbers;
  EXPECT_EQ(SharedAtomic<double*>(position) += 3, numbers + 3);
  EXPECT_EQ(SharedAtomic<double*>(position)--, numbers + 3);
  EXPECT_EQ(position, numbers + 2);
  int value = std::numeric_limits<int>::max();
  EXPECT_EQ(++SharedAtomic<int>(value), std::numeric_limits<int>::min());
}

TEST(LegacyAtomic, UpdatesThroughAMultiPtr) {
  unsigned value = 6;
  const sycl::atomic<unsigned, sycl::addrspace_local> atomic{sycl::local_ptr<unsigned>(&value)};
  EXPECT_EQ(sycl::atomic_fetch_xor(atomic, 3), 6U);
  EXPECT_EQ(atomic.fetch_min(2), 5U);
  EXPECT_EQ(sycl::atomic_load(atomic), 2U);
}

}  // namespace
