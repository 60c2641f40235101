#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <sycl/detail/builtin.hpp>
#include <sycl/detail/derived_math.hpp>

namespace sycl {

#define SLUICE_MATH_FROM(space, name, arity) \
  SLUICE_BUILTIN(name, arity, floating_t, V, detail::space::name(detail::math::widen(x)...))
#define SLUICE_MATH(name, arity) SLUICE_MATH_FROM(math, name, arity)

// clang-format off
SLUICE_MATH(acos, 1)      SLUICE_MATH(acosh, 1)   SLUICE_MATH(acospi, 1)  SLUICE_MATH(asin, 1)
SLUICE_MATH(asinh, 1)     SLUICE_MATH(asinpi, 1)  SLUICE_MATH(atan, 1)    SLUICE_MATH(atan2, 2)
SLUICE_MATH(atan2pi, 2)   SLUICE_MATH(atanh, 1)   SLUICE_MATH(atanpi, 1)  SLUICE_MATH(cbrt, 1)
SLUICE_MATH(ceil, 1)      SLUICE_MATH(copysign, 2) SLUICE_MATH(cos, 1)    SLUICE_MATH(cosh, 1)
SLUICE_MATH(cospi, 1)     SLUICE_MATH(erf, 1)     SLUICE_MATH(erfc, 1)    SLUICE_MATH(exp, 1)
SLUICE_MATH(exp10, 1)     SLUICE_MATH(exp2, 1)    SLUICE_MATH(expm1, 1)   SLUICE_MATH(fabs, 1)
SLUICE_MATH(fdim, 2)      SLUICE_MATH(floor, 1)   SLUICE_MATH(fma, 3)     SLUICE_MATH(fmax, 2)
SLUICE_MATH(fmin, 2)      SLUICE_MATH(fmod, 2)    SLUICE_MATH(hypot, 2)   SLUICE_MATH(lgamma, 1)
SLUICE_MATH(log, 1)       SLUICE_MATH(log10, 1)   SLUICE_MATH(log1p, 1)   SLUICE_MATH(log2, 1)
SLUICE_MATH(logb, 1)      SLUICE_MATH(mad, 3)     SLUICE_MATH(maxmag, 2)  SLUICE_MATH(minmag, 2)
SLUICE_MATH(pow, 2)       SLUICE_MATH(powr, 2)    SLUICE_MATH(remainder, 2) SLUICE_MATH(rint, 1)
SLUICE_MATH(round, 1)     SLUICE_MATH(rsqrt, 1)   SLUICE_MATH(sin, 1)     SLUICE_MATH(sinh, 1)
SLUICE_MATH(sinpi, 1)     SLUICE_MATH(sqrt, 1)    SLUICE_MATH(tan, 1)     SLUICE_MATH(tanh, 1)
SLUICE_MATH(tanpi, 1)     SLUICE_MATH(tgamma, 1)  SLUICE_MATH(trunc, 1)

// The common functions that have no integer form.
SLUICE_MATH(degrees, 1)   SLUICE_MATH(mix, 3)     SLUICE_MATH(radians, 1) SLUICE_MATH(sign, 1)
SLUICE_MATH(step, 2)

#define SLUICE_REDUCED_PRECISION(space)                                                                \
  SLUICE_MATH_FROM(space, cos, 1)  SLUICE_MATH_FROM(space, divide, 2) SLUICE_MATH_FROM(space, exp, 1)  \
  SLUICE_MATH_FROM(space, exp2, 1) SLUICE_MATH_FROM(space, exp10, 1)  SLUICE_MATH_FROM(space, log, 1)  \
  SLUICE_MATH_FROM(space, log2, 1) SLUICE_MATH_FROM(space, log10, 1)  SLUICE_MATH_FROM(space, powr, 2) \
  SLUICE_MATH_FROM(space, rsqrt, 1) SLUICE_MATH_FROM(space, sin, 1)   SLUICE_MATH_FROM(space, sqrt, 1) \
  SLUICE_MATH_FROM(space, tan, 1)                                                                      \
  SLUICE_BUILTIN(recip, 1, floating_t, V,                                                              \
                 detail::space::divide(decltype(detail::math::widen(x...)){1}, detail::math::widen(x...)))
// clang-format on

namespace native {
SLUICE_REDUCED_PRECISION(approximate)
}
namespace half_precision {
SLUICE_REDUCED_PRECISION(math)
}

#undef SLUICE_REDUCED_PRECISION
#undef SLUICE_MATH
#undef SLUICE_MATH_FROM

namespace detail {

template <typename V>
using with_int_t = rebind_t<V, int>;

template <typename V>
using nan_t = rebind_t<V, std::conditional_t<sizeof(element_t<V>) == 2, half,
                                             std::conditional_t<sizeof(element_t<V>) == 4, float, double>>>;

/// Returns the first result of `function` for each element, and stores the second through `out`.
template <typename V, typename Pointer, typename Function, typename... Sources>
V transform_and_store(const Pointer& out, Function function, const Sources&... sources) {
  using stored = std::remove_reference_t<decltype(*out)>;
  static_assert(shape<stored>::size == shape<V>::size, "the pointer's type has another number of elements");
  if constexpr (has_elements<V>) {
    V result{};
    for (std::size_t i = 0; i < shape<V>::size; ++i) {
      result[i] = detail::transform_and_store<element_t<V>>(&(*out)[i], function, sources[i]...);
    }
    return result;
  } else {
    const auto both = function(math::widen(sources)...);
    *out = static_cast<stored>(both.stored);
    return both.returned;
  }
}

}  // namespace detail

SLUICE_BUILTIN(smoothstep, 3, floating_t, V, detail::math::smoothstep(x...))

// For calls that name the template argument, which in these two is not the type of the first argument.
template <typename NonScalar, detail::require<detail::has_elements<NonScalar>> = 0>
detail::value_t<NonScalar> step(detail::element_t<NonScalar> edge, const detail::value_t<NonScalar>& x) {
  return sycl::step(edge, x);
}
template <typename NonScalar, detail::require<detail::has_elements<NonScalar>> = 0>
detail::value_t<NonScalar> smoothstep(detail::element_t<NonScalar> edge0, detail::element_t<NonScalar> edge1,
                                      const detail::value_t<NonScalar>& x) {
  return sycl::smoothstep(edge0, edge1, x);
}

SLUICE_BUILTIN(nextafter, 2, floating_t, V, detail::math::nextafter(x...))
SLUICE_BUILTIN(ilogb, 1, floating_t, detail::with_int_t<V>, detail::math::ilogb(detail::math::widen(x)...))

template <typename Code, typename V = detail::integer_t<detail::common_t<1, Code>>>
constexpr detail::nan_t<V> nan(const Code&) {
  return detail::nan_t<V>(detail::math::not_a_number<detail::element_t<detail::nan_t<V>>>);
}

#define SLUICE_WITH_INTEGER(name)                                                                            \
  template <typename X, typename N, typename V = detail::floating_t<detail::common_t<1, X>>,                 \
            typename = detail::integer_t<detail::common_t<2, N, detail::with_int_t<V>>>>                     \
  V name(const X& x, N n) {                                                                                  \
    return detail::transform<V>([](auto a, int k) { return detail::math::name(detail::math::widen(a), k); }, \
                                detail::converted<V>(x), detail::converted<detail::with_int_t<V>>(n));       \
  }
SLUICE_WITH_INTEGER(ldexp)
SLUICE_WITH_INTEGER(pown)
SLUICE_WITH_INTEGER(rootn)
#undef SLUICE_WITH_INTEGER

// The second overload is for calls that name the template argument, which for scalars is the pointer's type.
#define SLUICE_WITH_POINTER(name, ...)                                                             \
  template <typename X, typename Pointer, typename V = detail::floating_t<detail::common_t<1, X>>, \
            typename = decltype(*std::declval<const Pointer&>())>                                  \
  V name(const X& x, const Pointer& out) {                                                         \
    return detail::transform_and_store<V>(                                                         \
        out, [](auto a) { return detail::math::__VA_ARGS__(a); }, detail::converted<V>(x));        \
  }                                                                                                \
  template <typename Pointer, typename X, typename V = detail::floating_t<detail::common_t<1, X>>> \
  V name(const X& x, const std::remove_cv_t<Pointer>& out) {                                       \
    return sycl::name(x, out);                                                                     \
  }
SLUICE_WITH_POINTER(fract, fract<detail::element_t<V>>)
SLUICE_WITH_POINTER(frexp, frexp)
SLUICE_WITH_POINTER(lgamma_r, lgamma_r)
SLUICE_WITH_POINTER(modf, modf)
SLUICE_WITH_POINTER(sincos, sincos)
#undef SLUICE_WITH_POINTER

template <typename X, typename Y, typename Pointer,
          typename V = detail::floating_t<detail::common_t<2, X, Y>>>
V remquo(const X& x, const Y& y, const Pointer& quotient) {
  return detail::transform_and_store<V>(
      quotient, [](auto a, auto b) { return detail::math::remquo(a, b); }, detail::converted<V>(x),
      detail::converted<V>(y));
}
template <typename Pointer, typename X, typename Y,
          typename V = detail::floating_t<detail::common_t<2, X, Y>>>
V remquo(const X& x, const Y& y, const std::remove_cv_t<Pointer>& quotient) {
  return sycl::remquo(x, y, quotient);
}

}  // namespace sycl
