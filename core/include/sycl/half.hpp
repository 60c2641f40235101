#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <limits>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>

#if (defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)) || \
    (!defined(__SLUICE_OFFLOAD__) && defined(__F16C__) && defined(__FLT16_MANT_DIG__))
#define SLUICE_HARDWARE_HALF
#endif

namespace sycl::detail::binary16 {

inline constexpr std::uint16_t sign_bit = 0x8000;
inline constexpr std::uint16_t infinity_bits = 0x7c00;
inline constexpr std::uint16_t quiet_nan_bits = 0x7e00;
inline constexpr int fraction_bits = 10;
inline constexpr int exponent_bias = 15;

/// Rounds a float or a double to nearest even, in one step.
template <typename T>
constexpr std::uint16_t encode(T value) noexcept {
#ifdef SLUICE_HARDWARE_HALF
  if constexpr (std::is_same_v<T, float>)
    return __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value));
#endif
  using word = bits_t<T>;
  constexpr int wide_fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr int wide_bias = std::numeric_limits<T>::max_exponent - 1;
  constexpr word hidden_bit = word{1} << wide_fraction_bits;

  const word bits = sycl::bit_cast<word>(value);
  const word sign = (bits >> (8 * sizeof(T) - 16)) & sign_bit;
  const word magnitude = bits & (~word{0} >> 1);
  const int exponent = static_cast<int>(magnitude >> wide_fraction_bits) - wide_bias + exponent_bias;
  word encoded = 0;
  if (magnitude > hidden_bit * (2 * wide_bias + 1)) {
    encoded = quiet_nan_bits;
  } else if (exponent > 2 * exponent_bias) {
    encoded = infinity_bits;
  } else if (exponent >= -fraction_bits) {
    const word significand = (magnitude & (hidden_bit - 1)) | hidden_bit;
    const int dropped = wide_fraction_bits - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    const word odd = (significand >> dropped) & 1;
    // The hidden bit, and a carry out of the fraction, add to the exponent.
    encoded = (significand + (word{1} << (dropped - 1)) - 1 + odd) >> dropped;
    if (exponent > 1) encoded += static_cast<word>(exponent - 1) << fraction_bits;
  }
  return static_cast<std::uint16_t>(sign | encoded);
}

constexpr float decode(std::uint16_t bits) noexcept {
#ifdef SLUICE_HARDWARE_HALF
  return __builtin_bit_cast(_Float16, bits);
#else
  const std::uint32_t magnitude = bits & (sign_bit - 1U);
  std::uint32_t wide = (magnitude << (23 - fraction_bits)) + ((127U - exponent_bias) << 23);
  if (magnitude >= infinity_bits) wide |= 0xffU << 23;
  if (magnitude < (1U << fraction_bits))
    wide = sycl::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return sycl::bit_cast<float>(wide | (static_cast<std::uint32_t>(bits & sign_bit) << 16));
#endif
}

template <typename T>
inline constexpr bool yields_to_half = std::is_integral_v<T> || std::is_same_v<T, half>;

/// IEEE 754 binary16 as a storage format: arithmetic is done in float and rounded, which gives the same
/// results. Comparisons, and arithmetic with float or double, are the built-in ones on the conversion to
/// float.
class half {
 public:
  half() = default;
  constexpr half(float value) noexcept : bits_(encode(value)) {}
  template <typename T, require<std::is_arithmetic_v<T>> = 0>
  constexpr half(T value) noexcept
      : bits_(encode(static_cast<std::conditional_t<std::is_integral_v<T>, float, double>>(value))) {}

  constexpr operator float() const noexcept { return decode(bits_); }

#define SLUICE_HALF_OPERATOR(op)                                                         \
  template <typename A, typename B, require<yields_to_half<A> && yields_to_half<B>> = 0> \
  friend constexpr half operator op(A a, B b) noexcept {                                 \
    return static_cast<float>(a) op static_cast<float>(b);                               \
  }                                                                                      \
  template <typename T, require<std::is_convertible_v<const T&, float>> = 0>             \
  constexpr half& operator op## = (T other) noexcept {                                   \
    return *this = *this op other;                                                       \
  }
  SLUICE_HALF_OPERATOR(+)
  SLUICE_HALF_OPERATOR(-)
  SLUICE_HALF_OPERATOR(*)
  SLUICE_HALF_OPERATOR(/)
#undef SLUICE_HALF_OPERATOR

  constexpr half operator+() const noexcept { return *this; }
  constexpr half operator-() const noexcept {
    half negated = *this;
    negated.bits_ ^= sign_bit;
    return negated;
  }
  constexpr half& operator++() noexcept { return *this += 1; }
  constexpr half& operator--() noexcept { return *this -= 1; }
  constexpr half operator++(int) noexcept {
    const half old = *this;
    ++*this;
    return old;
  }
  constexpr half operator--(int) noexcept {
    const half old = *this;
    --*this;
    return old;
  }

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, half& value) {
    double read = 0;
    if (in >> read) value = read;
    return in;
  }

 private:
  std::uint16_t bits_;
};

constexpr half from_bits(std::uint16_t bits) noexcept { return sycl::bit_cast<half>(bits); }

}  // namespace sycl::detail::binary16

#undef SLUICE_HARDWARE_HALF

template <>
struct std::hash<sycl::half> {
  std::size_t operator()(sycl::half value) const noexcept { return std::hash<float>()(value); }
};

/// What is not listed is as for float.
template <>
struct std::numeric_limits<sycl::half> : std::numeric_limits<float> {
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return 0x1p-14F; }
  static constexpr sycl::half max() noexcept { return 65504; }
  static constexpr sycl::half lowest() noexcept { return -max(); }
  static constexpr sycl::half epsilon() noexcept { return 0x1p-10F; }
  static constexpr sycl::half round_error() noexcept { return 0.5F; }
  static constexpr sycl::half denorm_min() noexcept { return 0x1p-24F; }
  static constexpr sycl::half infinity() noexcept { return numeric_limits<float>::infinity(); }
  static constexpr sycl::half quiet_NaN() noexcept { return numeric_limits<float>::quiet_NaN(); }
  static constexpr sycl::half signaling_NaN() noexcept { return sycl::detail::binary16::from_bits(0x7d00); }
};
