#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include <sycl/sycl.hpp>

#include "test/language/elements.hpp"

namespace {

template <typename Expected, typename Actual>
constexpr bool is(const Actual&) {
  return std::is_same_v<Expected, Actual>;
}

TEST(Builtins, TakeScalarsVecsSwizzlesAndMarrays) {
  const sycl::float3 v(1, 4, 9);
  EXPECT_ELEMENTS(sycl::sqrt(v.zyx()), 3, 2, 1);
  EXPECT_ELEMENTS(sycl::clamp(v, 2, 5.0F), 2, 4, 5);
  EXPECT_ELEMENTS(sycl::step(4, sycl::mhalf2(3, 4)), 0, 1);
  EXPECT_ELEMENTS(sycl::smoothstep<sycl::float3>(2, 6, v), 0, 0.5, 1);
  EXPECT_ELEMENTS(sycl::ldexp(v, sycl::int3(1, 2, -1)), 2, 16, 4.5);
  EXPECT_ELEMENTS(sycl::pown(v, 2), 1, 16, 81);
  EXPECT_ELEMENTS(sycl::ilogb(v), 0, 2, 3);
  EXPECT_ELEMENTS(sycl::native::recip(v.xy()), 1, 0.25);
  EXPECT_ELEMENTS(sycl::upsample(sycl::char2(-1, 1), sycl::uchar2(255, 2)), -1, 258);
  sycl::int3 exponents;
  EXPECT_ELEMENTS(sycl::frexp(v, sycl::private_ptr<sycl::int3>(&exponents)), 0.5, 0.5, 0.5625);
  EXPECT_ELEMENTS(exponents, 1, 3, 4);
}

TEST(Builtins, KeepSinglePrecisionAndTakeWhatConvertsToANumber) {
  enum { three = 3 };
  float target = 4;
  sycl::half narrow = 4;
  EXPECT_TRUE(is<float>(sycl::pow(2.0F, 2)));
  EXPECT_TRUE(is<double>(sycl::fmax(2.0F, 1.0)));
  EXPECT_TRUE(is<sycl::half>(sycl::exp(sycl::half(1))));
  EXPECT_TRUE(is<float>(sycl::sqrt(std::ref(target))));
  EXPECT_TRUE(is<sycl::half>(sycl::sqrt(std::ref(narrow))));
  EXPECT_TRUE(is<sycl::half2>(sycl::nan(sycl::ushort2())));
  EXPECT_EQ(sycl::min(sycl::id<1>(7), three), 3U);
  EXPECT_EQ(sycl::max<float>(1, 2), 2.0F);
}

struct DeclaredOnly {
  static const int order = 3;
};

TEST(Builtins, TakeConstantsThatAreNeitherDefinedNorCaptured) {
  constexpr float floor = 2;
  const auto cube = [](float x) { return sycl::pown(sycl::fmax(x, floor), DeclaredOnly::order); };
  EXPECT_EQ(cube(1) + sycl::min(5, DeclaredOnly::order) + sycl::half(1) * DeclaredOnly::order, 14);
}

TEST(Builtins, AreNotAmbiguousWithTheStandardLibrary) {
  using namespace sycl;
  EXPECT_EQ(sqrt(4) + sqrt(4.0F) + sqrt(4.0) + sqrt(4.0L) + pow(2.0F, 3.0) + abs(-1) + abs(-0.5F), 17.5);
  using namespace std;
  int exponent = 0;
  float whole = 0;
  EXPECT_EQ(sqrt(4) + pow(2, 3) + pow(2.0F, 2) + max(1, 2) + clamp(5.0, 0.0, 1.0) + fma(1, 2.0F, 3.0), 22);
  EXPECT_EQ(ldexp(1, 2) + ldexp(1.0F, 2) + frexp(4, &exponent) + modf(1.5F, &whole) + remquo(7, 4, &exponent),
            8);
  EXPECT_FALSE(isnan(1) || isinf(1.0F) || signbit(1.0) || isless(2, 1.0));
  EXPECT_ELEMENTS(max(int2(1, 5), int2(3, 2)), 3, 5);
}

TEST(Builtins, RelationsGiveEachShapeItsOwnTruth) {
  const sycl::double4 v(NAN, INFINITY, 1e-310, -1);
  EXPECT_ELEMENTS(sycl::isnan(v), -1, 0, 0, 0);
  EXPECT_ELEMENTS(sycl::isnormal(v), 0, 0, 0, -1);
  EXPECT_ELEMENTS(sycl::islessgreater(v, v.wwww()), 0, -1, -1, 0);
  EXPECT_ELEMENTS(sycl::isnormal(sycl::mhalf2(1e-5, 1)), 0, 1);
  EXPECT_ELEMENTS(sycl::select(sycl::int2(1), sycl::int2(2), sycl::uint2(1, 1U << 31)), 1, 2);
  EXPECT_EQ(sycl::select(1, 2, 1), 2);
  EXPECT_EQ(sycl::bitselect(3.0F, -1.0F, -0.0F), -3);
  EXPECT_TRUE(sycl::any(v < 0) && !sycl::any(sycl::int2(1)) && sycl::all(sycl::mbool2(true)));
}

TEST(Builtins, GeometryNeitherOverflowsNorUnderflows) {
  EXPECT_ELEMENTS(sycl::cross(sycl::float4(1, 0, 0, 5), sycl::float4(0, 1, 0, 5)), 0, 0, 1, 0);
  EXPECT_EQ(sycl::dot(sycl::mdouble2(1, 2), sycl::mdouble2(3, 4)), 11);
  EXPECT_EQ(sycl::length(sycl::float2(3, 4) * 0x1p120F), 5 * 0x1p120F);
  EXPECT_EQ(sycl::length(sycl::float2(3, 4) * 0x1p-140F), 5 * 0x1p-140F);
  EXPECT_EQ(sycl::distance(sycl::half2(300, 0), sycl::half2(0, 400)), 500);
  EXPECT_ELEMENTS(sycl::normalize(sycl::double2(3, -4) * 0x1p-1060), 0.6, -0.8);
  EXPECT_ELEMENTS(sycl::normalize(sycl::float2(-INFINITY, 3)), -1, 0);
  EXPECT_ELEMENTS(sycl::fast_normalize(sycl::float2(0)), 0, 0);
}

/// Equal, and with the same sign if zero.
#define EXPECT_SAME(actual, expected)              \
  EXPECT_EQ(sycl::bit_cast<std::uint32_t>(actual), \
            sycl::bit_cast<std::uint32_t>(static_cast<float>(expected)))

TEST(Builtins, SpecialValuesAreThoseOfOpenCl) {
  EXPECT_SAME(sycl::sinpi(-3.0F), -0.0);
  EXPECT_SAME(sycl::sinpi(1e30F), 0.0);
  EXPECT_SAME(sycl::cospi(-1.5F), 0.0);
  EXPECT_SAME(sycl::tanpi(1.0F), -0.0);
  EXPECT_SAME(sycl::tanpi(1.5F), -INFINITY);
  EXPECT_SAME(sycl::rootn(-0.0F, -3), -INFINITY);
  EXPECT_SAME(sycl::pown(-1.0F, (1 << 30) + 1), -1);
  EXPECT_SAME(sycl::sign(-0.0F), -0.0);
  EXPECT_SAME(sycl::fmax(NAN, 1.0F) + sycl::fmin(2.0F, NAN) + sycl::sign(NAN), 3);
  EXPECT_TRUE(std::isnan(sycl::powr(0.0F, 0.0F)) && std::isnan(sycl::powr(-1.0, 2)) &&
              std::isnan(sycl::rootn(-4.0, 2)));
  EXPECT_EQ(sycl::nextafter(sycl::half(-1), sycl::half(0)), -1 + 0x1p-11);
  EXPECT_EQ(sycl::nextafter(sycl::half(0), sycl::half(-1)), -0x1p-24);
}

TEST(Builtins, StoreTheirSecondResult) {
  float whole = 0;
  int integer = 0;
  sycl::half narrow = 0;
  EXPECT_SAME(sycl::fract(-1e-20F, &whole), 0x1.fffffep-1);
  EXPECT_EQ(whole, -1);
  EXPECT_EQ(sycl::fract(sycl::half(-1e-6), &narrow), 1 - 0x1p-11);
  EXPECT_SAME(sycl::modf(-INFINITY, &whole), -0.0);
  EXPECT_EQ(sycl::remquo(-1001.0, 3.0, &integer), 1);
  EXPECT_EQ(integer, -(334 % 128));
  EXPECT_EQ(sycl::remquo<int*>(7.0F, 4.0F, &integer) + sycl::modf<float*>(1.5F, &whole), -0.5);
  EXPECT_DOUBLE_EQ(sycl::lgamma_r(-0.5, &integer), std::log(2 * std::sqrt(M_PI)));
  EXPECT_EQ(integer, -1);
}

template <typename T>
class IntegerBuiltins : public testing::Test {};
using IntegerTypes = testing::Types<std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(IntegerBuiltins, IntegerTypes);

TYPED_TEST(IntegerBuiltins, AgreeWithWiderArithmetic) {
  using T = TypeParam;
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  constexpr int width = 8 * sizeof(T);
  constexpr T lowest = std::numeric_limits<T>::min(), highest = std::numeric_limits<T>::max();
  const auto saturate = [&](Wide x) { return static_cast<T>(std::clamp<Wide>(x, lowest, highest)); };

  std::vector<T> values{0, 1, 2, static_cast<T>(-1), lowest, lowest + 1, highest, highest / 2};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 16; ++i)
    values.push_back(static_cast<T>(static_cast<T>(random()) >> (random() % width)));
  for (const T x : values) {
    const auto bits = static_cast<std::make_unsigned_t<T>>(x);
    ASSERT_EQ(sycl::clz(x), static_cast<T>(std::countl_zero(bits)));
    ASSERT_EQ(sycl::ctz(x), static_cast<T>(std::countr_zero(bits)));
    ASSERT_EQ(sycl::popcount(x), static_cast<T>(std::popcount(bits)));
    for (const T y : values) {
      ASSERT_EQ(sycl::add_sat(x, y), saturate(Wide{x} + y));
      ASSERT_EQ(sycl::sub_sat(x, y), std::is_unsigned_v<T> && x < y ? T{0} : saturate(Wide{x} - y));
      ASSERT_EQ(sycl::rhadd(x, y), static_cast<T>((Wide{x} + y + 1) >> 1));
      ASSERT_EQ(sycl::mul_hi(x, y), static_cast<T>(Wide{x} * y >> width));
      ASSERT_EQ(sycl::rotate(x, y), static_cast<T>(std::rotl(bits, static_cast<int>(y & (width - 1)))));
      for (const T z : values) ASSERT_EQ(sycl::mad_sat(x, y, z), saturate(Wide{x} * y + z));
    }
  }
}

}  // namespace
