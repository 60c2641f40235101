#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <sstream>
#include <string>

#include "test/kernels/fixture.hpp"

// Each kernel reads `one` from memory, so that the compiler cannot do the device's work for it.
namespace {

TEST_F(Kernels, ComputeWithVecsSwizzlesAndHalves) {
  Report* report = filled<Report>(1);
  const float* one = filled(4, 1.0F);
  const sycl::float3 captured(1, 2, 3);
  queue().single_task([=] {
    sycl::float4 v;
    v.load(0, one);
    v.swizzle<2, 1, 0>() += captured;
    KERNEL_CHECK(report, sycl::all(v == sycl::float4(4, 3, 2, 1)));
    KERNEL_CHECK(report, sycl::dot(v.lo(), v.hi()) == 11 && sycl::cross(v, v.swizzle<1, 0, 2, 3>()).z() == 7);
    KERNEL_CHECK(report, sycl::all((v / 2).convert<int>() == sycl::int4(2, 2, 1, 0)));
    KERNEL_CHECK(report, (v + 2047).convert<sycl::half, sycl::rounding_mode::rtp>().z() == 2050);
    KERNEL_CHECK(report, sycl::half(*one * 2048) + 1 == 2048 && sycl::half(*one * 0x1p-24F) > 0);
    KERNEL_CHECK(report, sycl::isinf(sycl::half(*one * 1e5F)) && sycl::isnan(sycl::half(sycl::log(-*one))));
    KERNEL_CHECK(report, sycl::all(sycl::sqrt(sycl::marray<float, 5>(*one * 4)) > 1.99F));
  });
  EXPECT_TRUE(passed(fetch(report)));
}

TEST_F(Kernels, CallIntegerNativeAndTwoResultBuiltins) {
  Report* report = filled<Report>(1);
  const int* one = filled(1, 1);
  queue().single_task([=] {
    const std::int64_t large = std::int64_t{*one} << 62;
    KERNEL_CHECK(report, sycl::mul_hi(large, -large) == -(large >> 2) && sycl::clz(large) == 1 &&
                             sycl::ctz(large) == 62);
    KERNEL_CHECK(report, sycl::add_sat(large, large) == std::numeric_limits<std::int64_t>::max());
    KERNEL_CHECK(report, sycl::mad_sat(*one << 30, -4, 1) == std::numeric_limits<int>::min());
    KERNEL_CHECK(report, sycl::rotate(*one * 3U, 31U) == 0x80000001 && sycl::popcount(-*one) == 32);

    const auto x = static_cast<float>(*one);
    KERNEL_CHECK(report, sycl::fabs(sycl::native::exp(x) - 2.71828F) < 1e-3F);
    KERNEL_CHECK(report, sycl::fabs(sycl::native::divide(sycl::native::sqrt(9 * x), 2 * x) - 1.5F) < 1e-3F);
    float whole = 0;
    int quotient = 0;
    KERNEL_CHECK(report, sycl::fract(-1.25F * x, &whole) == 0.75F && whole == -2);
    KERNEL_CHECK(report, sycl::remquo(100 * x, 3.0F, &quotient) == 1 && quotient == 33);
  });
  EXPECT_TRUE(passed(fetch(report)));
}

struct Tallies {
  float sum = 0;
  float smallest = 0;
  std::int64_t wide = 0;
  unsigned bits = 0;
  int largest = 0;
  int in_groups = 0;
  int winners = 0;
  int flag = 0;
};

template <sycl::memory_scope Scope, sycl::memory_order Order = sycl::memory_order::relaxed, typename T>
auto atomic_on(T& object) {
  return sycl::atomic_ref<T, Order, Scope>(object);
}

TEST_F(Kernels, AtomicsLoseNoUpdate) {
  using scope = sycl::memory_scope;
  constexpr int items = 1024;
  Tallies* tallies = filled<Tallies>(1);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> local(1, h);
    h.parallel_for(sycl::nd_range<1>(items, 64), [=](sycl::nd_item<1> item) {
      const auto i = static_cast<int>(item.get_global_id(0));
      atomic_on<scope::device>(tallies->sum) += 0.5F;
      atomic_on<scope::device>(tallies->smallest).fetch_min(static_cast<float>(-i));
      atomic_on<scope::system, sycl::memory_order::seq_cst>(tallies->wide) -= std::int64_t{1} << 32;
      atomic_on<scope::system>(tallies->bits) |= 1U << (i % 32);
      atomic_on<scope::device, sycl::memory_order::acq_rel>(tallies->largest).fetch_max(i - 5);
      int expected = 0;
      if (atomic_on<scope::device>(tallies->flag).compare_exchange_strong(expected, 1)) {
        ++atomic_on<scope::device>(tallies->winners);
      }

      const sycl::atomic_ref<int, sycl::memory_order::relaxed, scope::work_group, sycl::addrspace_local>
          count(local[0]);
      if (item.get_group().leader()) count = 0;
      sycl::group_barrier(item.get_group());
      ++count;
      sycl::group_barrier(item.get_group());
      atomic_on<scope::device>(tallies->in_groups) += count.exchange(0);
    });
  });
  const Tallies result = fetch(tallies);
  EXPECT_EQ(result.sum, items / 2);
  EXPECT_EQ(result.smallest, 1 - items);
  EXPECT_EQ(result.wide, -(std::int64_t{items} << 32));
  EXPECT_EQ(result.bits, ~0U);
  EXPECT_EQ(result.largest, items - 6);
  EXPECT_EQ(result.winners, 1);
  EXPECT_EQ(result.in_groups, items);
}

/// What the kernel that `launch` gives to the handler has printed by the time its event is complete.
template <typename Launch>
std::string printed(sycl::queue& queue, std::size_t size, Launch launch) {
  testing::internal::CaptureStdout();
  queue.submit([&](sycl::handler& h) { launch(h, sycl::stream(size, 64, h)); }).wait();
  return testing::internal::GetCapturedStdout();
}

TEST_F(Kernels, StreamFormatsEachKindOfValue) {
  const std::string text = printed(queue(), 1024, [](sycl::handler& h, sycl::stream out) {
    h.single_task([=] {
      out << "more than eight: " << 'c' << ' ' << true << ' ' << -7 << ' ' << ~0ULL << ' ' << 0.1F << ' '
          << sycl::half(1.5F) << sycl::endl;
      out << sycl::uchar2(1, 200).swizzle<1, 0>() << sycl::id(3, 4) << sycl::id(5) << sycl::nd_range<1>(8, 2);
    });
  });
  EXPECT_EQ(text,
            "more than eight: c true -7 18446744073709551615 0.1 1.5\n{200, 1}{3, 4}{5}nd_range(global: {8}, "
            "local: {2})");
}

TEST_F(Kernels, StreamManipulatorsLastUntilTheirStatementEnds) {
  const std::string text = printed(queue(), 1024, [](sycl::handler& h, sycl::stream out) {
    h.single_task([=] {
      out << sycl::hex << sycl::showbase << 255 << sycl::endl << -1 << ' ';
      out << 255 << sycl::fixed << sycl::setprecision(2) << sycl::setw(6) << 1.0F << 2.125F << ' ';
      out << sycl::showpos << sycl::scientific << 1500.0F;
    });
  });
  EXPECT_EQ(text, "0xff\n0xffffffff 255  1.00  2.12 +1.500000e+03");
}

TEST_F(Kernels, StreamKeepsAWorkItemsLineTogetherAcrossABarrier) {
  constexpr std::size_t items = 256;
  std::istringstream text(printed(queue(), 8192, [](sycl::handler& h, sycl::stream out) {
    h.parallel_for(sycl::nd_range<2>({16, items / 16}, {4, 8}), [=](sycl::nd_item<2> item) {
      out << item.get_global_linear_id();
      sycl::group_barrier(item.get_group());
      out << '=' << item.get_global_linear_id() << sycl::endl;
    });
  }));
  std::multiset<std::string> lines, expected;
  for (std::string line; std::getline(text, line);) lines.insert(line);
  for (std::size_t i = 0; i < items; ++i) expected.insert(std::to_string(i) + '=' + std::to_string(i));
  EXPECT_EQ(lines, expected);
}

TEST_F(Kernels, StreamDropsWhatExceedsItsSize) {
  const std::string text = printed(queue(), 10, [](sycl::handler& h, sycl::stream out) {
    h.parallel_for(5000, [=](sycl::id<1>) { out << "abc" << sycl::flush; });
  });
  EXPECT_EQ(text, "abcabcabca");
}

}  // namespace
