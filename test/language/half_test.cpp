#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <type_traits>

#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

namespace {

using sycl::half;
using HalfLimits = std::numeric_limits<half>;

half half_of_bits(int bits) { return sycl::bit_cast<half>(static_cast<std::uint16_t>(bits)); }
int bits_of_half(half value) { return sycl::bit_cast<std::uint16_t>(value); }

static_assert(std::is_trivial_v<half> && sizeof(half) == 2);
static_assert(std::is_same_v<decltype(half() * 2), half> && std::is_same_v<decltype(half() * 2.0F), float> &&
              std::is_same_v<decltype(2.0 - half()), double>);

TEST(Half, EveryFiniteValueDecodesAsIeee754Says) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = bits >> 10, fraction = bits & 1023;
    const double expected =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    ASSERT_EQ(half_of_bits(bits), expected);
    ASSERT_EQ(bits_of_half(-expected), bits | 0x8000);
  }
}

TEST(Half, EveryMidpointRoundsToEvenAndItsNeighboursRoundAway) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const float above = bits == 0x7bff ? 65536.0F : static_cast<float>(half_of_bits(bits + 1));
    const float midpoint = (half_of_bits(bits) + above) / 2;
    ASSERT_EQ(bits_of_half(midpoint), bits + bits % 2);
    ASSERT_EQ(bits_of_half(std::nextafter(midpoint, 0.0F)), bits);
    // Rounding this double to float first would land on the midpoint.
    ASSERT_EQ(bits_of_half(std::nextafter(double{midpoint}, 1e9)), bits + 1);
  }
}

TEST(Half, KeepsInfinitiesAndNans) {
  EXPECT_EQ(half(1e30), HalfLimits::infinity());
  EXPECT_EQ(half(-100000), -INFINITY);
  EXPECT_TRUE(std::isnan(half(NAN)));
  EXPECT_TRUE(std::isnan(HalfLimits::signaling_NaN()));
  EXPECT_EQ(bits_of_half(HalfLimits::max()), 0x7bff);
  EXPECT_EQ(bits_of_half(HalfLimits::min()), 0x0400);
  EXPECT_EQ(bits_of_half(1 + HalfLimits::epsilon()), 0x3c01);
}

TEST(Half, RoundsAfterEachOperation) {
  half sum = 2048;
  EXPECT_EQ(sum + 1, 2048);
  EXPECT_EQ(sum + 1.0F, 2049);
  sum /= 1024;
  EXPECT_EQ(sum++, 2);
  EXPECT_EQ(sum *= 0.5, 1.5);
}

TEST(Half, SmoothstepIsTheSpecificationsFormulaInHalf) {
  for (int bits = 0; bits <= 0x3c00; ++bits) {
    const half t = half_of_bits(bits);
    ASSERT_EQ(sycl::smoothstep(half(0), half(1), t), t * t * (3 - 2 * t)) << bits;
  }
}

TEST(Half, HashesEqualValuesAlikeAndStreams) {
  EXPECT_EQ(std::hash<half>()(0.0F), std::hash<half>()(-0.0F));
  std::stringstream text;
  text << half(2.5);
  half read = 0;
  text >> read;
  EXPECT_EQ(read, 2.5);
}

}  // namespace
