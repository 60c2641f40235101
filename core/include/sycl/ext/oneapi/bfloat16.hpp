#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <limits>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>

namespace sycl::ext::oneapi {

/// The upper half of a float. As with `half`, arithmetic is done in float and rounded to nearest even, and
/// comparisons are the built-in ones on the conversion to float.
class bfloat16 {
  template <typename T>
  static constexpr bool yields = std::is_integral_v<T> || std::is_same_v<T, bfloat16>;

 public:
  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits_(encode(value)) {}
  template <typename T, sycl::detail::require<sycl::detail::is_number<T>> = 0>
  constexpr bfloat16(T value) noexcept : bfloat16(static_cast<float>(value)) {}

  constexpr operator float() const noexcept { return sycl::bit_cast<float>(std::uint32_t{bits_} << 16); }
  /// A template, so that conversions to other types can only go through float.
  template <typename T, sycl::detail::require<std::is_same_v<T, half>> = 0>
  constexpr operator T() const noexcept {
    return T(static_cast<float>(*this));
  }

#define SLUICE_BFLOAT16_OPERATOR(op)                                                       \
  template <typename A, typename B, sycl::detail::require<yields<A> && yields<B>> = 0>     \
  friend constexpr bfloat16 operator op(A a, B b) noexcept {                               \
    return static_cast<float>(a) op static_cast<float>(b);                                 \
  }                                                                                        \
  template <typename T, sycl::detail::require<std::is_convertible_v<const T&, float>> = 0> \
  constexpr bfloat16& operator op## = (T other) noexcept {                                 \
    return *this = *this op other;                                                         \
  }
  SLUICE_BFLOAT16_OPERATOR(+)
  SLUICE_BFLOAT16_OPERATOR(-)
  SLUICE_BFLOAT16_OPERATOR(*)
  SLUICE_BFLOAT16_OPERATOR(/)
#undef SLUICE_BFLOAT16_OPERATOR

  constexpr bfloat16 operator+() const noexcept { return *this; }
  constexpr bfloat16 operator-() const noexcept { return -static_cast<float>(*this); }
  constexpr bfloat16& operator++() noexcept { return *this += 1; }
  constexpr bfloat16& operator--() noexcept { return *this -= 1; }
  constexpr bfloat16 operator++(int) noexcept {
    const bfloat16 old = *this;
    ++*this;
    return old;
  }
  constexpr bfloat16 operator--(int) noexcept {
    const bfloat16 old = *this;
    --*this;
    return old;
  }

  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, bfloat16& value) {
    float read = 0;
    if (in >> read) value = read;
    return in;
  }

 private:
  static constexpr std::uint16_t encode(float value) noexcept {
    const auto wide = sycl::bit_cast<std::uint32_t>(value);
    // Rounding could turn a NaN into an infinity or a zero.
    const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>((is_nan ? wide | 0x400000U : wide + 0x7fffU + (wide >> 16 & 1)) >> 16);
  }

  std::uint16_t bits_;
};

namespace experimental {
using oneapi::bfloat16;
}

}  // namespace sycl::ext::oneapi

template <>
inline constexpr bool sycl::detail::is_vec_element<sycl::ext::oneapi::bfloat16> = true;

template <>
struct std::hash<sycl::ext::oneapi::bfloat16> {
  std::size_t operator()(sycl::ext::oneapi::bfloat16 value) const noexcept {
    return std::hash<float>()(value);
  }
};

/// What is not listed is as for float.
template <>
struct std::numeric_limits<sycl::ext::oneapi::bfloat16> : std::numeric_limits<float> {
 private:
  using type = sycl::ext::oneapi::bfloat16;

 public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits = 8;
  static constexpr int digits10 = 2;
  static constexpr int max_digits10 = 4;

  static constexpr type min() noexcept { return numeric_limits<float>::min(); }
  static constexpr type max() noexcept { return 0x1.fep127F; }
  static constexpr type lowest() noexcept { return -max(); }
  static constexpr type epsilon() noexcept { return 0x1p-7F; }
  static constexpr type round_error() noexcept { return 0.5F; }
  static constexpr type denorm_min() noexcept { return 0x1p-133F; }
  static constexpr type infinity() noexcept { return numeric_limits<float>::infinity(); }
  static constexpr type quiet_NaN() noexcept { return numeric_limits<float>::quiet_NaN(); }
  static constexpr type signaling_NaN() noexcept { return sycl::bit_cast<type>(std::uint16_t{0x7fa0}); }
};
