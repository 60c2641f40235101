#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <sycl/sycl.hpp>

#include "test/language/elements.hpp"

namespace {

using sycl::float2, sycl::float4, sycl::int2, sycl::int3, sycl::int4, sycl::rounding_mode;

template <typename A, typename B>
concept Adds = requires(A a, B b) { a + b; };
template <typename A>
concept HasRemainder = requires(A a) { a % a; };
template <typename A>
concept Increments = requires(A a) { ++a; };
template <typename A>
concept AddsInPlace = requires(A a) { a += 1; };

static_assert(std::is_trivial_v<float4> && std::is_standard_layout_v<float4>);
static_assert(sizeof(int3) == 16 && alignof(int3) == 16 && alignof(sycl::double16) == 64);
static_assert(sizeof(sycl::mint3) == 12 && std::is_trivially_copyable_v<sycl::mint3>);
static_assert(!Adds<int4, float4> && !Adds<int4, int2> && !Adds<int4, sycl::mint4> && Adds<double, int4>);
static_assert(HasRemainder<int4> && !HasRemainder<float4> && !HasRemainder<sycl::half2>);
static_assert(Increments<int4> && !Increments<sycl::vec<bool, 2>> && !Increments<const int4>);
static_assert(AddsInPlace<decltype(int4().yx())> && !AddsInPlace<decltype(int4().xx())>);
static_assert(!std::is_constructible_v<int4, int2, int> && !std::is_convertible_v<int, int4>);
static_assert(std::is_same_v<decltype(sycl::double2() < 1), sycl::long2>);
static_assert((int4(int2(1, 2), 3, 4.0) * 2).wzyx().x() == 8);

TEST(Vec, IsBuiltFromScalarsVecsAndSwizzles) {
  const int2 pair{1, 2};
  EXPECT_ELEMENTS(sycl::int8(pair, 3.9, pair.yx(), sycl::vec(7), int2(8)), 1, 2, 3, 2, 1, 7, 8, 8);
  EXPECT_ELEMENTS(int3{}, 0, 0, 0);
}

TEST(Vec, OperatorsWorkByElementAndComparisonsGiveAllBitsSet) {
  int4 v(1, 2, 3, 4);
  EXPECT_ELEMENTS(10 - v * v.wzyx(), 6, 4, 4, 6);
  EXPECT_ELEMENTS(v > 2, 0, 0, -1, -1);
  EXPECT_ELEMENTS(!(v & 1) || v == 1, -1, -1, 0, -1);
  EXPECT_ELEMENTS(v++, 1, 2, 3, 4);
  EXPECT_ELEMENTS(v <<= 1, 4, 6, 8, 10);
  EXPECT_ELEMENTS(sycl::uchar2(250, 3) + 10, 4, 13);
  EXPECT_ELEMENTS((~sycl::vec<std::byte, 2>(std::byte{15})), 240, 240);
}

TEST(Vec, AnOperandMayBeItsOwnElement) {
  int3 v(2, 3, 4);
  EXPECT_ELEMENTS(v *= v.x(), 4, 6, 8);
}

TEST(Vec, OfOneElementActsAsAScalar) {
  sycl::vec<float, 1> one = 2.0F;
  const double sum = one + 1;
  EXPECT_EQ(sum, 3);
  EXPECT_ELEMENTS(float2(1, 2) * one, 2, 4);
  EXPECT_EQ(static_cast<int>(sycl::vec<sycl::half, 1>(3.0F)), 3);
  one = float2(5, 6).hi();
  EXPECT_TRUE(one == 6);
}

TEST(Vec, OperatorsReachDerivedClasses) {
  struct Colour : float4 {
    using float4::float4;
  };
  Colour colour(1, 2, 3, 4);
  colour += colour * 2;
  EXPECT_ELEMENTS(sycl::fmin(-colour, -5), -5, -6, -9, -12);
}

TEST(Vec, LoadsAndStoresPackedElements) {
  int memory[] = {0, 1, 2, 3, 4, 5, 6};
  int3 v;
  v.load(1, sycl::raw_private_ptr<const int>(memory));
  EXPECT_ELEMENTS(v, 3, 4, 5);
  v.zx().store(1, memory);
  v.yx().load(0, memory);
  EXPECT_THAT(memory, testing::ElementsAre(0, 1, 5, 3, 4, 5, 6));
  EXPECT_ELEMENTS(v, 1, 0, 5);
}

TEST(Swizzle, WritesThroughAndReadsItsSourceFirst) {
  int4 v(1, 2, 3, 4);
  v.wzyx() = v;
  EXPECT_ELEMENTS(v, 4, 3, 2, 1);
  v.xy() = v.yx();
  v.zw() += v.wz();
  EXPECT_ELEMENTS(v, 3, 4, 3, 3);
  v.bgr().lo().y() = 9;
  v.odd()--;
  v.even() = {5, 6};
  EXPECT_ELEMENTS(v, 5, 8, 6, 2);
}

TEST(Swizzle, TheUpperHalfOfThreeElementsIsTheLast) {
  int3 v(1, 2, 3);
  v.hi() = int2(7, 8);
  EXPECT_ELEMENTS(v, 1, 2, 7);
}

TEST(Convert, RoundsToIntegersAsAsked) {
  const float4 v(1.5F, 2.5F, -1.5F, -0.25F);
  EXPECT_ELEMENTS(v.convert<int>(), 2, 2, -2, 0);
  EXPECT_ELEMENTS((v.convert<int, rounding_mode::rtz>()), 1, 2, -1, 0);
  EXPECT_ELEMENTS((v.convert<int, rounding_mode::rtp>()), 2, 3, -1, 0);
  EXPECT_ELEMENTS((v.convert<int, rounding_mode::rtn>()), 1, 2, -2, -1);
  EXPECT_ELEMENTS((sycl::vec<bool, 2>(true, false).convert<int>()), 1, 0);
  EXPECT_ELEMENTS(float2(1, -2).as<sycl::uint2>(), 0x3f800000, 0xc0000000);
}

TEST(Convert, RoundsToFloatingPointAsAsked) {
  const int4 ints(16777217, -16777219, std::numeric_limits<int>::max(), 3);
  EXPECT_ELEMENTS((ints.convert<float, rounding_mode::rtz>()), 16777216, -16777218, 2147483520, 3);
  EXPECT_ELEMENTS((ints.convert<float, rounding_mode::rtp>()), 16777218, -16777218, 2147483648, 3);
  EXPECT_ELEMENTS((ints.convert<sycl::half, rounding_mode::rtz>()), 65504, -65504, 65504, 3);
  const sycl::double4 reals(1e300, -1e-300, 1 + 0x1p-40, -1e300);
  EXPECT_ELEMENTS((reals.convert<float, rounding_mode::rtn>()), 0x1.fffffep127, -0x1p-149, 1, -INFINITY);
  EXPECT_ELEMENTS((reals.convert<sycl::half, rounding_mode::rtp>()), INFINITY, 0, 1 + 0x1p-10, -65504);
}

TEST(Marray, HasAnySizeAndComparesToBools) {
  sycl::marray<int, 5> m(sycl::marray(1, 2, 3), 4, 5);
  EXPECT_ELEMENTS(m % 2 == 1, 1, 0, 1, 0, 1);
  EXPECT_ELEMENTS(--m * 2, 0, 2, 4, 6, 8);
  EXPECT_ELEMENTS(m = 7, 7, 7, 7, 7, 7);
  EXPECT_ELEMENTS(sycl::mbool2(true, false) ^ true, 0, 1);
}

TEST(Marray, HoldsAnyNumericType) {
  const sycl::marray<std::complex<float>, 2> m(std::complex<float>(0, 1));
  EXPECT_EQ((m * m)[1], std::complex<float>(-1, 0));
}

TEST(FunctionObjects, KnowTheirIdentitiesAndWorkByElement) {
  static_assert(sycl::known_identity_v<sycl::bit_and<>, unsigned char> == 255);
  static_assert(sycl::known_identity_v<std::multiplies<double>, double> == 1);
  static_assert(!sycl::has_known_identity_v<sycl::bit_or<>, float>);
  static_assert(!sycl::has_known_identity_v<sycl::minimum<short>, int>);
  EXPECT_ELEMENTS((sycl::known_identity_v<sycl::maximum<>, sycl::half2>), -INFINITY, -INFINITY);
  EXPECT_ELEMENTS(sycl::minimum<>()(int2(1, 5), int2(3, 2)), 1, 2);
  EXPECT_FALSE(std::signbit(sycl::minimum<float>()(0.0F, -0.0F)));
}

}  // namespace
