#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <sycl/detail/builtin.hpp>
#include <sycl/detail/derived_math.hpp>

namespace sycl {

/// The scalar integer builtins, and the common ones that take any number.
namespace detail::integer {

template <typename T>
inline constexpr int width = 8 * sizeof(T);

/// The bits of `x` in a type whose arithmetic wraps around, without extending the sign.
template <typename T>
constexpr auto bits(T x) {
  return static_cast<std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>>(
      static_cast<bits_t<T>>(x));
}

template <typename T>
constexpr bool is_negative(T x) {
  return x < T();
}
template <typename T>
constexpr T limit(bool lower) {
  return lower ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <typename T>
constexpr T max(T x, T y) {
  return x < y ? y : x;
}
template <typename T>
constexpr T min(T x, T y) {
  return y < x ? y : x;
}
template <typename T>
constexpr T clamp(T x, T low, T high) {
  if constexpr (is_floating<T>) {
    return math::fmin(math::fmax(math::widen(x), math::widen(low)), math::widen(high));
  } else {
    return min(max(x, low), high);
  }
}
template <typename T>
constexpr T abs_diff(T x, T y) {
  return static_cast<T>(bits(max(x, y)) - bits(min(x, y)));
}
template <typename T>
constexpr T abs(T x) {
  if constexpr (is_floating<T>) {
    return math::fabs(math::widen(x));
  } else {
    return abs_diff(x, T());
  }
}

template <typename T>
constexpr T add_sat(T x, T y) {
  const auto sum = static_cast<T>(bits(x) + bits(y));
  return (sum < x) == is_negative(y) ? sum : limit<T>(is_negative(y));
}
template <typename T>
constexpr T sub_sat(T x, T y) {
  const auto difference = static_cast<T>(bits(x) - bits(y));
  return (difference > x) == is_negative(y) ? difference : limit<T>(!is_negative(y));
}
template <typename T>
constexpr T hadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + (x & y & 1));
}
template <typename T>
constexpr T rhadd(T x, T y) {
  return static_cast<T>((x >> 1) + (y >> 1) + ((x | y) & 1));
}

template <typename T>
constexpr int clz(T x) {
  if (x == 0) return width<T>;
  return sizeof(T) > 4 ? __builtin_clzll(bits(x))
                       : __builtin_clz(static_cast<unsigned>(bits(x))) - (32 - width<T>);
}
template <typename T>
constexpr int ctz(T x) {
  if (x == 0) return width<T>;
  return sizeof(T) > 4 ? __builtin_ctzll(bits(x)) : __builtin_ctz(static_cast<unsigned>(bits(x)));
}
template <typename T>
constexpr int popcount(T x) {
  return sizeof(T) > 4 ? __builtin_popcountll(bits(x)) : __builtin_popcount(static_cast<unsigned>(bits(x)));
}
template <typename T>
constexpr T rotate(T x, T count) {
  constexpr unsigned mask = width<T> - 1;
  return static_cast<T>(bits(x) << (bits(count) & mask) | bits(x) >> ((0U - bits(count)) & mask));
}

template <typename T>
constexpr T mul_hi(T x, T y) {
  if constexpr (sizeof(T) > 4) {
    return static_cast<T>(math::high_product(x, y) - (is_negative(x) ? bits(y) : 0) -
                          (is_negative(y) ? bits(x) : 0));
  } else {
    using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<T>(wide{x} * wide{y} >> width<T>);
  }
}
template <typename T>
constexpr T mad_hi(T a, T b, T c) {
  return static_cast<T>(bits(mul_hi(a, b)) + bits(c));
}
template <typename T>
constexpr T mul24(T x, T y) {
  return static_cast<T>(bits(x) * bits(y));
}
template <typename T>
constexpr T mad24(T x, T y, T z) {
  return static_cast<T>(bits(x) * bits(y) + bits(z));
}

/// Computes the result in two words; it fits if the high one only extends the sign of the low one.
template <typename T>
constexpr T mad_sat(T a, T b, T c) {
  const T low = mad24(a, b, c);
  const bool carry = bits(low) < bits(c);
  const auto high = static_cast<T>(bits(mul_hi(a, b)) + carry - is_negative(c));
  return high == static_cast<T>(is_negative(low) ? -1 : 0) ? low : limit<T>(is_negative(high));
}

template <typename T>
using doubled_t = std::conditional_t<std::is_signed_v<T>, signed_of_size<2 * sizeof(T)>,
                                     std::make_unsigned_t<signed_of_size<2 * sizeof(T)>>>;

}  // namespace detail::integer

#define SLUICE_INTEGER(name, arity) SLUICE_BUILTIN(name, arity, integer_t, V, detail::integer::name(x...))
#define SLUICE_NUMERIC(name, arity) SLUICE_BUILTIN(name, arity, number_t, V, detail::integer::name(x...))
// clang-format off
SLUICE_INTEGER(abs_diff, 2) SLUICE_INTEGER(add_sat, 2) SLUICE_INTEGER(clz, 1)      SLUICE_INTEGER(ctz, 1)
SLUICE_INTEGER(hadd, 2)     SLUICE_INTEGER(mad24, 3)   SLUICE_INTEGER(mad_hi, 3)   SLUICE_INTEGER(mad_sat, 3)
SLUICE_INTEGER(mul24, 2)    SLUICE_INTEGER(mul_hi, 2)  SLUICE_INTEGER(popcount, 1) SLUICE_INTEGER(rhadd, 2)
SLUICE_INTEGER(rotate, 2)   SLUICE_INTEGER(sub_sat, 2)
SLUICE_NUMERIC(abs, 1)      SLUICE_NUMERIC(clamp, 3)   SLUICE_NUMERIC(max, 2)      SLUICE_NUMERIC(min, 2)
// clang-format on
#undef SLUICE_NUMERIC
#undef SLUICE_INTEGER

// After `using namespace std;`, the namesakes in <algorithm> would take a vec, and fail.
template <typename T, int N>
constexpr vec<T, N> max(const vec<T, N>& x, const vec<T, N>& y) {
  return detail::transform<vec<T, N>>([](T a, T b) { return detail::integer::max(a, b); }, x, y);
}
template <typename T, int N>
constexpr vec<T, N> min(const vec<T, N>& x, const vec<T, N>& y) {
  return detail::transform<vec<T, N>>([](T a, T b) { return detail::integer::min(a, b); }, x, y);
}
template <typename T, int N>
constexpr vec<T, N> clamp(const vec<T, N>& x, const vec<T, N>& low, const vec<T, N>& high) {
  return detail::transform<vec<T, N>>([](T a, T b, T c) { return detail::integer::clamp(a, b, c); }, x, low,
                                      high);
}

template <typename High, typename Low, typename V = detail::integer_t<detail::common_t<1, High>>,
          typename T = detail::element_t<V>, detail::require<sizeof(T) <= 4> = 0>
constexpr auto upsample(const High& high, const Low& low) {
  using doubled = detail::integer::doubled_t<T>;
  using unsigned_low = detail::bits_t<T>;
  return detail::transform<detail::rebind_t<V, doubled>>(
      [](doubled upper, unsigned_low lower) {
        return detail::integer::bits(upper) << detail::integer::width<T> | lower;
      },
      detail::converted<V>(high), detail::converted<detail::rebind_t<V, unsigned_low>>(low));
}

}  // namespace sycl
