// Ordinary C++ that the optimizer turns into IR which a device has no plain counterpart of.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <optional>

#include "test/kernels/agreement.hpp"

namespace {

__extension__ using Wide = __int128;

TEST_F(Agreement, MinusOneFromAComparisonStaysNegativeAsAFloat) {
  EXPECT_TRUE(agrees([](u64 x) { return 10.0F + static_cast<float>(x % 3 == 0 ? -1 : 0); }));
}

TEST_F(Agreement, OverlappingMovesKeepEveryValue) {
  char* text = filled<char>(38);
  auto* reals = upload(std::vector<float>{1, 2, 3, 4, 5});
  queue().single_task([=] {
    for (int i = 0; i < 38; ++i) text[i] = static_cast<char>(i * static_cast<int>(reals[0]));
    std::copy_backward(text, text + 37, text + 38);
    std::copy_backward(reals, reals + 4, reals + 5);
    std::copy(reals + 2, reals + 2 + text[3], reals + 1);
  });
  EXPECT_EQ(mismatches(text + 1, 37, [](std::size_t i) { return i; }), 0U);
  EXPECT_EQ(download(reals, 5), (std::vector<float>{1, 2, 3, 3, 4}));
}

TEST_F(Agreement, OverflowTestsAndWideIntegersAreExact) {
  EXPECT_TRUE(agrees([](u64 x) {
    const u64 y = x >> 20 | 1;
    const Wide product = Wide{static_cast<std::int64_t>(x)} * static_cast<std::int64_t>(y);
    return (x > UINT64_MAX / y ? 1 : 0) + static_cast<u64>(product >> 70) * 2 +
           static_cast<u64>(product % 1'000'000'007) + __builtin_bitreverse64(x);
  }));
}

struct [[gnu::packed]] OddFields {
  std::int32_t narrow : 24;
  std::int64_t wide : 48;
};

TEST_F(Agreement, FieldsOfOddWidthsKeepTheirSigns) {
  EXPECT_TRUE(agrees([](u64 x) {
    std::array<OddFields, 3> fields{};
    fields[x % 3] = {static_cast<std::int32_t>(x), static_cast<std::int64_t>(x >> 7)};
    return fields[x % 2].narrow / 3 + fields[x % 2].wide / 5;
  }));
}

struct alignas(16) Point {
  float x, y, z;
};
union Word {
  char letter;
  double real;
};
struct Ring {
  const Ring* next;
  int value;
};
constexpr Point corners[] = {{1, 2, 3}, {4, 5, 6}};
constexpr Word letters[] = {{5}, {6}};
constexpr std::optional<float> limits[] = {1.0F, 6.0F, {}};
constexpr float triangle[] = {1, 1, 1, 1, 2, 1};
constexpr const float* rows[] = {triangle, triangle + 1, triangle + 3};
constexpr Ring ring[3] = {{ring + 2, 1}, {ring, 2}, {ring + 1, 3}};
constexpr auto squares = [] {
  std::array<std::uint64_t, 70'000> table{};
  std::uint64_t* entries = table.data();
  for (std::size_t i = 0; i < 70'000; i += 7) entries[i] = i * i;
  return table;
}();

TEST_F(Agreement, ConstantsMayHavePaddingUnionsAndPointers) {
  EXPECT_TRUE(agrees([](u64 x) {
    return corners[x % 2].z + static_cast<float>(10 * letters[x % 2].letter) +
           100 * limits[x % 3].value_or(0) + 1000 * rows[x % 3][1] +
           static_cast<float>(10'000 * ring[x % 3].next->next->value);
  }));
}

TEST_F(Agreement, AConstantTableMayBeLarge) {
  EXPECT_TRUE(agrees([](u64 x) { return squares[x % 10'000 * 7]; }));
}

struct WithLongDouble {
  char first;
  long double real;
  alignas(std::max_align_t) char storage[8];
  char second;
  Wide wide;
  int last;
};

TEST_F(Agreement, TypesHaveTheHostsLayout) {
  WithLongDouble* records = upload(std::vector<WithLongDouble>{{}, {1, 0.1L, {}, 2, -3, 42}, {}});
  EXPECT_TRUE(agrees([](u64) { return sizeof(WithLongDouble) * 1000 + alignof(std::max_align_t); }));
  queue().single_task([=] {
    records[0].real = records[1].real;
    records[2].last = records[1].last + static_cast<int>(records[1].wide);
  });
  EXPECT_EQ(fetch(records).real, 0.1L);
  EXPECT_EQ(fetch(records + 2).last, 39);
}

struct alignas(256) Line {
  int value;
};
constexpr sycl::specialization_id<char> odd_constant('a');
constexpr sycl::specialization_id<Line> line_constant(Line{1});

TEST_F(Agreement, LocalMemoryAndSpecializationConstantsAreAlignedForTheirTypes) {
  Report* report = filled<Report>(1);
  queue().submit([&](sycl::handler& h) {
    const sycl::local_accessor<char> flag(1, h);
    const sycl::local_accessor<Line> lines(16, h);
    h.set_specialization_constant<odd_constant>('b');
    h.set_specialization_constant<line_constant>(Line{7});
    h.parallel_for(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item, sycl::kernel_handler constants) {
      const std::size_t own = item.get_local_id(0);
      lines[own] = constants.get_specialization_constant<line_constant>();
      if (own == 0) flag[0] = constants.get_specialization_constant<odd_constant>();
      sycl::group_barrier(item.get_group());
      // Through a volatile, since the compiler takes the alignment for granted.
      const volatile auto address = reinterpret_cast<std::uintptr_t>(&lines[own]);
      KERNEL_CHECK(report, address % alignof(Line) == 0);
      KERNEL_CHECK(report, lines[15 - own].value == 7 && flag[0] == 'b');
    });
  });
  EXPECT_TRUE(passed(fetch(report)));
}

TEST_F(Agreement, WorkItemsMayBranchApartAfterALoopOfBarriers) {
  const int* rounds = filled(1, 1);
  int* out = filled<int>(32);
  queue().parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
    const std::size_t i = item.get_global_id(0);
    auto value = static_cast<float>(i % 3);
    for (int round = 0; round < *rounds; ++round) {
      sycl::group_barrier(item.get_group());
      value = sycl::select_from_group(item.get_sub_group(), value / std::fabs(value),
                                      item.get_sub_group().get_local_id());
    }
    out[i] = std::isnan(value) ? -1 : sycl::bit_cast<int>(value) >> 24;
  });
  EXPECT_EQ(mismatches(out, 32, [](std::size_t i) { return i % 3 == 0 ? -1 : 0x3f; }), 0U);
}

TEST_F(Agreement, AValueThatWasLoadedBeforeABarrierOutlivesItsMemory) {
  int* out = filled<int>(32);
  queue().submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> cells(32, group);
    group.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
      const std::size_t i = item.get_local_id(0);
      cells[i] = static_cast<int>(i);
      sycl::group_barrier(item.get_group());
      const int taken = cells[i ^ 1];
      sycl::group_barrier(item.get_group());
      cells[i] = taken + 100;
      sycl::group_barrier(item.get_group());
      out[i] = cells[i];
    });
  });
  EXPECT_EQ(mismatches(out, 32, [](std::size_t i) { return (i ^ 1) + 100; }), 0U);
}

TEST_F(Agreement, EachWorkItemKeepsItsOwnNegatedValueAcrossABarrier) {
  float* floats = filled<float>(64);
  queue().parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const std::size_t i = item.get_global_id(0);
    const float negated = -(floats[i] + static_cast<float>(i));
    floats[i] = negated;
    sycl::group_barrier(item.get_group());
    floats[i ^ 1] = negated;
  });
  EXPECT_EQ(mismatches(floats, 64, [](std::size_t i) { return -static_cast<float>(i ^ 1); }), 0U);
}

TEST_F(Agreement, TheLowBitsOfAProductAreStoredAsBits) {
  const auto* const factor = filled<double>(1, 1.1);
  auto* const word = filled<std::uint32_t>(1);
  auto* const byte = filled<std::uint8_t>(1);
  queue().single_task([=] {
    *word = static_cast<std::uint32_t>(sycl::bit_cast<u64>(*factor * 3));
    *byte = static_cast<std::uint8_t>(sycl::bit_cast<std::uint32_t>(static_cast<float>(*factor) * 3));
  });
  EXPECT_EQ(fetch(word), 0x66666667U);
  EXPECT_EQ(fetch(byte), 0x34U);
}

TEST_F(Agreement, CapturesMayExceedWhatEveryDriverTakes) {
  std::array<int, 1500> table{};
  table.back() = 7;
  int* out = filled(1, 1499);
  queue().single_task([=] { *out = table[*out]; });
  EXPECT_EQ(fetch(out), 7);
}

}  // namespace
