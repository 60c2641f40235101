#include "memory/range_set.hpp"

#include <bitset>
#include <random>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using sluice::memory::Box;
using sluice::memory::ByteRange;
using sluice::memory::RangeSet;
using Bits = std::bitset<64>;

Bits bits_of(const RangeSet& set) {
  Bits bits;
  for (const ByteRange range : set) {
    EXPECT_FALSE(range.empty() || (range.begin > 0 && bits[range.begin - 1])) << "ranges are empty or touch";
    for (std::size_t i = range.begin; i < range.end; ++i) bits.set(i);
  }
  return bits;
}

TEST(RangeSet, AgreesWithABitSet) {
  std::mt19937 random(1);
  const auto any_range = [&] {
    const std::size_t begin = random() % 56;
    return ByteRange{begin, begin + random() % 9};
  };
  const auto any_set = [&] {
    RangeSet set;
    for (auto count = random() % 8; count > 0; --count) set = set | RangeSet(any_range());
    return set;
  };
  for (int round = 0; round < 500; ++round) {
    const RangeSet a = any_set();
    const RangeSet b = any_set();
    EXPECT_EQ(bits_of(a | b), bits_of(a) | bits_of(b));
    EXPECT_EQ(bits_of(a & b), bits_of(a) & bits_of(b));
    EXPECT_EQ(bits_of(a - b), bits_of(a) & ~bits_of(b));
    EXPECT_EQ(a.bytes(), bits_of(a).count());

    const ByteRange probe = any_range();
    EXPECT_EQ(a.overlaps(probe), (bits_of(a) & bits_of(RangeSet(probe))).any());
    EXPECT_EQ(a.contains(probe), (~bits_of(a) & bits_of(RangeSet(probe))).none());

    for (const RangeSet& other : {b, RangeSet(probe)}) {
      EXPECT_EQ(RangeSet(a) |= other, a | other);
      EXPECT_EQ(RangeSet(a) -= other, a - other);
    }

    RangeSet rebuilt;
    for (const Box& box : a.boxes()) rebuilt = rebuilt | RangeSet(box);
    EXPECT_EQ(rebuilt, a);
  }
}

TEST(RangeSet, MakesOnePitchedBoxOfAColumn) {
  const auto boxes = RangeSet(Box{.offset = 8, .row_bytes = 4, .rows = 100, .row_pitch = 64}).boxes();
  ASSERT_EQ(boxes.size(), 1U);
  EXPECT_EQ(boxes[0].rows, 100U);
  EXPECT_EQ(boxes[0].row_pitch, 64U);
}

}  // namespace
}  // namespace scheduler_test
