#include <cstddef>
#include <set>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

namespace {

/// What the kernel that `launch` gives to the handler has printed by the time its event is complete.
template <typename Launch>
std::string printed(sycl::queue& queue, std::size_t size, Launch launch) {
  testing::internal::CaptureStdout();
  queue.submit([&](sycl::handler& h) { launch(h, sycl::stream(size, 64, h)); }).wait();
  return testing::internal::GetCapturedStdout();
}

TEST(Stream, FormatsEachKindOfValue) {
  sycl::queue queue;
  const std::string text = printed(queue, 1024, [](sycl::handler& h, sycl::stream out) {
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

TEST(Stream, ManipulatorsLastUntilTheirStatementEnds) {
  sycl::queue queue;
  const std::string text = printed(queue, 1024, [](sycl::handler& h, sycl::stream out) {
    h.single_task([=] {
      out << sycl::hex << sycl::showbase << 255 << sycl::endl << -1 << ' ';
      out << 255 << sycl::fixed << sycl::setprecision(2) << sycl::setw(6) << 1.0F << 2.125F << ' ';
      out << sycl::showpos << sycl::scientific << 1500.0F;
    });
  });
  EXPECT_EQ(text, "0xff\n0xffffffff 255  1.00  2.12 +1.500000e+03");
}

TEST(Stream, KeepsAWorkItemsLineTogetherAcrossABarrier) {
  constexpr std::size_t items = 256;
  sycl::queue queue;
  std::istringstream text(printed(queue, 8192, [](sycl::handler& h, sycl::stream out) {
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

TEST(Stream, DropsWhatExceedsItsSize) {
  sycl::queue queue;
  const std::string text = printed(queue, 10, [](sycl::handler& h, sycl::stream out) {
    h.parallel_for(5000, [=](sycl::id<1>) { out << "abc" << sycl::flush; });
  });
  EXPECT_EQ(text, "abcabcabca");
}

}  // namespace
