#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <sycl/detail/scalar_math.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>

/// The scalar floating-point builtins that are written in terms of others, to OpenCL's accuracy and with its
/// special values. `T` is float or double, and float code computes nothing in double.
namespace sycl::detail::math {

template <typename T>
inline constexpr T pi = static_cast<T>(3.14159265358979323846);
template <typename T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <typename T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

// Classification reads the bits, so it takes half too, and survives -ffinite-math-only.
template <typename T>
constexpr bits_t<T> magnitude_bits(T x) {
  return sycl::bit_cast<bits_t<T>>(x) & (std::numeric_limits<bits_t<T>>::max() >> 1);
}
template <typename T>
constexpr bool isfinite(T x) {
  return magnitude_bits(x) < magnitude_bits(infinity<T>);
}
template <typename T>
constexpr bool isinf(T x) {
  return magnitude_bits(x) == magnitude_bits(infinity<T>);
}
template <typename T>
constexpr bool isnan(T x) {
  return magnitude_bits(x) > magnitude_bits(infinity<T>);
}
template <typename T>
constexpr bool isnormal(T x) {
  return math::isfinite(x) && magnitude_bits(x) >= magnitude_bits(std::numeric_limits<T>::min());
}
template <typename T>
constexpr bool signbit(T x) {
  return sycl::bit_cast<signed_of_size<sizeof(T)>>(x) < 0;
}

// Unlike libm's, these two vectorize.
template <typename T>
T fmax(T x, T y) {
  return x < y || __builtin_isnan(x) ? y : x;
}
template <typename T>
T fmin(T x, T y) {
  return y < x || __builtin_isnan(x) ? y : x;
}

template <typename T>
T maxmag(T x, T y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}
template <typename T>
T minmag(T x, T y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}
template <typename T>
T mad(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
T divide(T x, T y) {
  return x / y;
}
template <typename T>
T rsqrt(T x) {
  return 1 / sqrt(x);
}

template <typename T>
T acospi(T x) {
  return acos(x) / pi<T>;
}
template <typename T>
T asinpi(T x) {
  return asin(x) / pi<T>;
}
template <typename T>
T atanpi(T x) {
  return atan(x) / pi<T>;
}
template <typename T>
T atan2pi(T y, T x) {
  return atan2(y, x) / pi<T>;
}

/// sin(pi * x + quarter_turns * pi / 2). The argument is reduced exactly, before it meets pi. Zeros are
/// positive.
template <typename T>
T shifted_sinpi(T x, int quarter_turns) {
  if (!math::isfinite(x)) return not_a_number<T>;
  const T within_turn = x - 2 * trunc(x / 2);
  const T nearest = rint(2 * within_turn);
  const T angle = pi<T> * (within_turn - nearest / 2);
  const int quadrant = (static_cast<int>(nearest) + quarter_turns) & 3;
  const T value = quadrant % 2 == 0 ? sin(angle) : cos(angle);
  return value == 0 ? 0 : quadrant < 2 ? value : -value;
}
template <typename T>
T sinpi(T x) {
  return copysign(T{1}, x) * shifted_sinpi(fabs(x), 0);
}
template <typename T>
T cospi(T x) {
  return shifted_sinpi(x, 1);
}
template <typename T>
T tanpi(T x) {
  return sinpi(x) / cospi(x);
}

template <typename T>
T powr(T x, T y) {
  const bool indeterminate = ((x == 0 || math::isinf(x)) && y == 0) || (x == 1 && math::isinf(y));
  return x < 0 || indeterminate || math::isnan(x) || math::isnan(y) ? not_a_number<T> : pow(fabs(x), y);
}

template <typename T>
T pown(T x, int n) {
  // A float cannot hold every int, but it holds both of these parts.
  const int low = std::is_same_v<T, float> && (n > 1 << 24 || n < -(1 << 24)) ? n % 256 : 0;
  const T power = pow(x, static_cast<T>(n - low));
  return low == 0 ? power : power * pow(x, static_cast<T>(low));
}

template <typename T>
T rootn(T x, int n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return not_a_number<T>;
  // Whole powers of two are taken out exactly: the error of 1 / n is magnified by the logarithm of the rest.
  const int twos = x != 0 && math::isfinite(x) ? ilogb(x) / n : 0;
  const T root = ldexp(pow(ldexp(fabs(x), -twos * n), 1 / static_cast<T>(n)), twos);
  return odd ? copysign(root, x) : root;
}

/// The two results of a builtin that returns one and stores the other.
template <typename T, typename Stored>
struct results {
  T returned;
  Stored stored;
};

template <typename T>
results<T, T> sincos(T x) {
  return {sin(x), cos(x)};
}

template <typename T>
results<T, T> modf(T x) {
  const T whole = trunc(x);
  return {copysign(math::isinf(x) ? 0 : x - whole, x), whole};
}

/// `Narrow` is the type of the result, which has to stay below 1.
template <typename Narrow, typename T>
results<T, T> fract(T x) {
  constexpr T below_one = 1 - static_cast<T>(std::numeric_limits<Narrow>::epsilon()) / 2;
  const T whole = floor(x);
  if (x == 0 || math::isinf(x)) return {copysign(T{0}, x), whole};
  return {x - whole > below_one ? below_one : x - whole, whole};
}

template <typename T>
results<T, int> frexp(T x) {
  if (x == 0 || !math::isfinite(x)) return {x, 0};
  const int exponent = ilogb(x) + 1;
  return {ldexp(x, -exponent), exponent};
}

template <typename T>
results<T, int> lgamma_r(T x) {
  const T whole = floor(x);
  if (x == whole && x <= 0) return {lgamma(x), 0};
  return {lgamma(x), x < 0 && fmod(whole, T{2}) != 0 ? -1 : 1};
}

/// Keeps seven bits of the quotient, where libm keeps three.
template <typename T>
results<T, int> remquo(T x, T y) {
  const T rest = remainder(x, y);
  if (math::isnan(rest)) return {rest, 0};
  const T divisor = fabs(y);
  const T reduced = fmod(fabs(x), 128 * divisor);
  const int quotient = static_cast<int>(rint(reduced / divisor - (x < 0 ? -rest : rest) / divisor)) % 128;
  return {rest, (x < 0) == (y < 0) ? quotient : -quotient};
}

/// Steps by half's own spacing, which float cannot do for it.
template <typename T, require<std::is_same_v<T, half>> = 0>
T nextafter(T x, T y) {
  if (math::isnan(x) || math::isnan(y)) return not_a_number<T>;
  if (x == y) return y;
  if (x == 0) return copysign(std::numeric_limits<T>::denorm_min(), static_cast<float>(y));
  const auto bits = sycl::bit_cast<std::uint16_t>(x);
  return sycl::bit_cast<T>(static_cast<std::uint16_t>((x < y) == (x > 0) ? bits + 1 : bits - 1));
}

template <typename T>
T degrees(T x) {
  constexpr auto factor = static_cast<T>(180 / pi<double>);
  return factor * x;
}
template <typename T>
T radians(T x) {
  constexpr auto factor = static_cast<T>(pi<double> / 180);
  return factor * x;
}
template <typename T>
T mix(T x, T y, T a) {
  return x + (y - x) * a;
}
template <typename T>
T step(T edge, T x) {
  return x < edge ? 0 : 1;
}
template <typename T>
T sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0;
}
/// Takes half too: SYCL defines it by this formula in the arguments' own type, with each step rounded.
template <typename T>
T smoothstep(T edge0, T edge1, T x) {
  using wide = widened_t<T>;
  const T t = fmin(fmax(widen((x - edge0) / (edge1 - edge0)), wide{0}), wide{1});
  return t * t * (3 - 2 * t);
}

}  // namespace sycl::detail::math

/// sycl::native: the accurate function, where scalar_math.hpp has no faster one.
namespace sycl::detail::approximate {

#define SLUICE_ACCURATE(name) \
  template <typename... T>    \
  auto name(T... x) {         \
    return math::name(x...);  \
  }
SLUICE_ACCURATE(cos)
SLUICE_ACCURATE(divide)
SLUICE_ACCURATE(exp)
SLUICE_ACCURATE(exp2)
SLUICE_ACCURATE(exp10)
SLUICE_ACCURATE(log)
SLUICE_ACCURATE(log2)
SLUICE_ACCURATE(log10)
SLUICE_ACCURATE(powr)
SLUICE_ACCURATE(rsqrt)
SLUICE_ACCURATE(sin)
SLUICE_ACCURATE(sqrt)
SLUICE_ACCURATE(tan)
#undef SLUICE_ACCURATE

}  // namespace sycl::detail::approximate
