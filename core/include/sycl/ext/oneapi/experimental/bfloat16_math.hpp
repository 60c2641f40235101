#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

// sycl_ext_oneapi_bfloat16_math_functions, for a bfloat16 and for a vec, swizzle or marray of them.

namespace sycl::detail {

template <typename T>
using bfloat16s_t = std::enable_if_t<std::is_same_v<element_t<T>, ext::oneapi::bfloat16>, value_t<T>>;

/// `a * b + c` for operands that were bfloat16, such that rounding it to bfloat16 rounds only once: an
/// inexact result is made odd, and so can be neither a tie nor a value of the narrower type.
inline float fma_rounded_to_odd(float a, float b, float c) {
  const float sum = sycl::fma(a, b, c);
  // The product has 16 bits, so one of these differences is exact, and tells on which side the true sum is.
  const float error =
      sycl::fabs(a * b) >= sycl::fabs(c) ? c + sycl::fma(a, b, -sum) : sycl::fma(a, b, c - sum);
  const auto bits = sycl::bit_cast<std::uint32_t>(sum);
  if (error == 0 || !sycl::isfinite(sum) || sum == 0 || bits % 2 != 0) return sum;
  return sycl::bit_cast<float>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

#define SLUICE_UNARY(name)                                                                              \
  template <typename T>                                                                                 \
  sycl::detail::bfloat16s_t<T> name(const T& x) {                                                       \
    return sycl::detail::transform<sycl::detail::value_t<T>>([](float a) { return sycl::name(a); }, x); \
  }
// clang-format off
SLUICE_UNARY(ceil) SLUICE_UNARY(cos)   SLUICE_UNARY(exp)   SLUICE_UNARY(exp2) SLUICE_UNARY(exp10)
SLUICE_UNARY(fabs) SLUICE_UNARY(floor) SLUICE_UNARY(log)   SLUICE_UNARY(log2) SLUICE_UNARY(log10)
SLUICE_UNARY(rint) SLUICE_UNARY(rsqrt) SLUICE_UNARY(sin)   SLUICE_UNARY(sqrt) SLUICE_UNARY(trunc)
// clang-format on
#undef SLUICE_UNARY

            template <typename T, typename U, typename V = sycl::detail::bfloat16s_t<T>>
            V fmin(const T& x, const U& y) {
  return sycl::detail::transform<V>([](float a, float b) { return sycl::fmin(a, b); }, x, V(y));
}

template <typename T, typename U, typename V = sycl::detail::bfloat16s_t<T>>
V fmax(const T& x, const U& y) {
  return sycl::detail::transform<V>([](float a, float b) { return sycl::fmax(a, b); }, x, V(y));
}

template <typename A, typename B, typename C, typename V = sycl::detail::bfloat16s_t<A>>
V fma(const A& a, const B& b, const C& c) {
  return sycl::detail::transform<V>(
      [](float x, float y, float z) { return sycl::detail::fma_rounded_to_odd(x, y, z); }, a, V(b), V(c));
}

template <typename T, typename V = sycl::detail::bfloat16s_t<T>>
sycl::detail::truth_t<V> isnan(const T& x) {
  return sycl::detail::transform<sycl::detail::truth_t<V>>([](float a) { return sycl::isnan(a); }, x);
}

}  // namespace sycl::ext::oneapi::experimental
