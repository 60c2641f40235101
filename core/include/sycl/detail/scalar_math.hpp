#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>
#include <sycl/detail/vector_builtins.hpp>

// Every call into a target's math library passes through this file: libm, libdevice, or SPIR-V's OpenCL.std.
// For what only some of them have, derived_math.hpp holds templates, which yield to the overloads here.

// Lists of `F(T, result, name, (parameters), (arguments))` for a floating-point type `T`.
#define SLUICE_UNARY(F, T, name) F(T, T, name, (T x), (x))
#define SLUICE_BINARY(F, T, name) F(T, T, name, (T x, T y), (x, y))

// clang-format off
#define SLUICE_IN_EVERY_LIBRARY(F, T)                                                                       \
  SLUICE_UNARY(F, T, acos) SLUICE_UNARY(F, T, acosh) SLUICE_UNARY(F, T, asin) SLUICE_UNARY(F, T, asinh)     \
  SLUICE_UNARY(F, T, atan) SLUICE_UNARY(F, T, atanh) SLUICE_UNARY(F, T, ceil) SLUICE_UNARY(F, T, cos)       \
  SLUICE_UNARY(F, T, cosh) SLUICE_UNARY(F, T, erf) SLUICE_UNARY(F, T, erfc) SLUICE_UNARY(F, T, exp)         \
  SLUICE_UNARY(F, T, exp2) SLUICE_UNARY(F, T, exp10) SLUICE_UNARY(F, T, expm1) SLUICE_UNARY(F, T, fabs)     \
  SLUICE_UNARY(F, T, floor) SLUICE_UNARY(F, T, log) SLUICE_UNARY(F, T, log10) SLUICE_UNARY(F, T, log1p)     \
  SLUICE_UNARY(F, T, log2) SLUICE_UNARY(F, T, logb) SLUICE_UNARY(F, T, rint) SLUICE_UNARY(F, T, round)      \
  SLUICE_UNARY(F, T, sin) SLUICE_UNARY(F, T, sinh) SLUICE_UNARY(F, T, sqrt) SLUICE_UNARY(F, T, tan)         \
  SLUICE_UNARY(F, T, tanh) SLUICE_UNARY(F, T, tgamma) SLUICE_UNARY(F, T, trunc)                             \
  SLUICE_BINARY(F, T, atan2) SLUICE_BINARY(F, T, copysign) SLUICE_BINARY(F, T, fdim)                        \
  SLUICE_BINARY(F, T, fmod) SLUICE_BINARY(F, T, hypot) SLUICE_BINARY(F, T, nextafter)                       \
  SLUICE_BINARY(F, T, pow) SLUICE_BINARY(F, T, remainder)                                                   \
  F(T, T, fma, (T x, T y, T z), (x, y, z)) F(T, T, ldexp, (T x, int k), (x, k)) F(T, int, ilogb, (T x), (x))
#define SLUICE_IN_DEVICE_LIBRARIES(F, T)                                                                    \
  SLUICE_UNARY(F, T, cbrt) SLUICE_UNARY(F, T, cospi) SLUICE_UNARY(F, T, lgamma) SLUICE_UNARY(F, T, rsqrt)   \
  SLUICE_UNARY(F, T, sinpi) SLUICE_BINARY(F, T, fmax) SLUICE_BINARY(F, T, fmin)
#define SLUICE_IN_OPENCL(F, T)                                                                              \
  SLUICE_UNARY(F, T, acospi) SLUICE_UNARY(F, T, asinpi) SLUICE_UNARY(F, T, atanpi)                          \
  SLUICE_UNARY(F, T, tanpi) SLUICE_BINARY(F, T, atan2pi)
#define SLUICE_APPROXIMATE_ON_DEVICES(F)                                                                    \
  SLUICE_UNARY(F, float, cos) SLUICE_UNARY(F, float, exp) SLUICE_UNARY(F, float, exp10)                     \
  SLUICE_UNARY(F, float, log) SLUICE_UNARY(F, float, log10) SLUICE_UNARY(F, float, log2)                    \
  SLUICE_UNARY(F, float, sin) SLUICE_UNARY(F, float, tan)
// clang-format on

#define SLUICE_SUFFIXED_float(name) name##f
#define SLUICE_SUFFIXED_double(name) name
#define SLUICE_BOTH_TYPES(list, F) list(F, float) list(F, double)

// NOLINTBEGIN(bugprone-reserved-identifier)
#define SLUICE_FORWARD(space, R, name, parameters, call) \
  namespace sycl::detail::space {                        \
  inline R name parameters noexcept { return call; }     \
  }

#if !defined(__SLUICE_OFFLOAD__)

#define SLUICE_LIBM(T, R, name, parameters, arguments) \
  SLUICE_FORWARD(math, R, name, parameters, ::SLUICE_SUFFIXED_##T(name) arguments)
SLUICE_BOTH_TYPES(SLUICE_IN_EVERY_LIBRARY, SLUICE_LIBM)
#undef SLUICE_LIBM

namespace sycl::detail::math {
inline float cbrt(float x) noexcept { return ::cbrtf(x); }
/// glibc's double version errs by up to 4 ulp, where 2 are allowed.
inline double cbrt(double x) noexcept { return static_cast<double>(::cbrtl(x)); }
/// The plain lgamma writes the global signgam.
inline double lgamma(double x) noexcept {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}
inline float lgamma(float x) noexcept { return static_cast<float>(lgamma(double{x})); }
#if defined(__SLUICE_VECTOR_CODE__)
inline float rsqrt(float x) noexcept { return __sluice_rsqrt(x); }
#endif
}  // namespace sycl::detail::math

#elif defined(__NVPTX__)

#define SLUICE_IMPORT(space, symbol, R, name, parameters, arguments) \
  extern "C" R symbol parameters;                                    \
  SLUICE_FORWARD(space, R, name, parameters, symbol arguments)
#define SLUICE_LIBDEVICE(T, R, name, ...) \
  SLUICE_IMPORT(math, SLUICE_SUFFIXED_##T(__nv_##name), R, name, __VA_ARGS__)
#define SLUICE_APPROXIMATE(T, R, name, ...) \
  SLUICE_IMPORT(approximate, __nv_fast_##name##f, R, name, __VA_ARGS__)
SLUICE_BOTH_TYPES(SLUICE_IN_EVERY_LIBRARY, SLUICE_LIBDEVICE)
SLUICE_BOTH_TYPES(SLUICE_IN_DEVICE_LIBRARIES, SLUICE_LIBDEVICE)
SLUICE_APPROXIMATE_ON_DEVICES(SLUICE_APPROXIMATE)
SLUICE_IMPORT(approximate, __nv_fast_fdividef, float, divide, (float x, float y), (x, y))
SLUICE_IMPORT(approximate, __nv_fast_powf, float, powr, (float x, float y), (x, y))
SLUICE_FORWARD(approximate, float, exp2, (float x), __nvvm_ex2_approx_f(x))
SLUICE_FORWARD(approximate, float, sqrt, (float x), __nvvm_sqrt_approx_f(x))
#undef SLUICE_APPROXIMATE
#undef SLUICE_LIBDEVICE
#undef SLUICE_IMPORT

#else

#define SLUICE_IMPORT(space, symbol, R, name, parameters, arguments) \
  [[gnu::const]] R symbol parameters;                                \
  SLUICE_FORWARD(space, R, name, parameters, symbol arguments)
#define SLUICE_OPENCL(T, R, name, ...) SLUICE_IMPORT(math, __spirv_ocl_##name, R, name, __VA_ARGS__)
#define SLUICE_APPROXIMATE(T, R, name, ...) \
  SLUICE_IMPORT(approximate, __spirv_ocl_native_##name, R, name, __VA_ARGS__)
SLUICE_BOTH_TYPES(SLUICE_IN_EVERY_LIBRARY, SLUICE_OPENCL)
SLUICE_BOTH_TYPES(SLUICE_IN_DEVICE_LIBRARIES, SLUICE_OPENCL)
SLUICE_BOTH_TYPES(SLUICE_IN_OPENCL, SLUICE_OPENCL)
SLUICE_APPROXIMATE_ON_DEVICES(SLUICE_APPROXIMATE)
SLUICE_UNARY(SLUICE_APPROXIMATE, float, exp2)
SLUICE_UNARY(SLUICE_APPROXIMATE, float, rsqrt)
SLUICE_UNARY(SLUICE_APPROXIMATE, float, sqrt)
SLUICE_BINARY(SLUICE_APPROXIMATE, float, divide)
SLUICE_BINARY(SLUICE_APPROXIMATE, float, powr)
SLUICE_IMPORT(math, __spirv_ocl_u_mul_hi, std::uint64_t, high_product, (std::uint64_t x, std::uint64_t y),
              (x, y))
#undef SLUICE_APPROXIMATE
#undef SLUICE_OPENCL
#undef SLUICE_IMPORT

#endif
// NOLINTEND(bugprone-reserved-identifier)

#undef SLUICE_FORWARD
#undef SLUICE_BOTH_TYPES
#undef SLUICE_SUFFIXED_double
#undef SLUICE_SUFFIXED_float
#undef SLUICE_APPROXIMATE_ON_DEVICES
#undef SLUICE_IN_OPENCL
#undef SLUICE_IN_DEVICE_LIBRARIES
#undef SLUICE_IN_EVERY_LIBRARY
#undef SLUICE_BINARY
#undef SLUICE_UNARY

namespace sycl::detail::math {

#if !defined(__SLUICE_OFFLOAD__) || defined(__NVPTX__)
constexpr std::uint64_t high_product(std::uint64_t x, std::uint64_t y) noexcept {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(x) * y >> 64);
}
#endif

/// The type that a `T` is computed in.
template <typename T>
using widened_t = std::conditional_t<std::is_same_v<T, half>, float, T>;

template <typename T>
constexpr widened_t<T> widen(T value) noexcept {
  return value;
}

}  // namespace sycl::detail::math
