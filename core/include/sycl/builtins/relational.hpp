#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/builtin.hpp>
#include <sycl/detail/derived_math.hpp>

namespace sycl {

namespace detail {

template <typename T>
constexpr bool differ(T x, T y) {
  return x < y || x > y;
}

/// An integer counts by its highest bit, as in OpenCL.
template <typename T>
constexpr bool is_set(T condition) {
  if constexpr (std::is_same_v<T, bool>) {
    return condition;
  } else {
    return math::signbit(condition);
  }
}

template <typename V>
constexpr std::size_t count_set(const V& conditions) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < shape<V>::size; ++i) count += is_set(detail::element_at(conditions, i));
  return count;
}

template <typename T>
constexpr T select_bits(T a, T b, T mask) {
  const auto chosen = sycl::bit_cast<bits_t<T>>(mask);
  return sycl::bit_cast<T>(static_cast<bits_t<T>>((sycl::bit_cast<bits_t<T>>(a) & ~chosen) |
                                                  (sycl::bit_cast<bits_t<T>>(b) & chosen)));
}

template <typename V>
using condition_t = std::enable_if_t<std::is_integral_v<element_t<V>>, V>;
template <typename V>
using verdict_t = std::conditional_t<shape<V>::is_vec, int, bool>;

}  // namespace detail

#define SLUICE_RELATION(name, arity, ...) \
  SLUICE_BUILTIN(name, arity, floating_t, detail::truth_t<V>, __VA_ARGS__)
SLUICE_RELATION(isequal, 2, detail::operators::equal()(x...))
SLUICE_RELATION(isnotequal, 2, detail::operators::unequal()(x...))
SLUICE_RELATION(isgreater, 2, detail::operators::greater()(x...))
SLUICE_RELATION(isgreaterequal, 2, detail::operators::at_least()(x...))
SLUICE_RELATION(isless, 2, detail::operators::less()(x...))
SLUICE_RELATION(islessequal, 2, detail::operators::at_most()(x...))
SLUICE_RELATION(islessgreater, 2, detail::differ(x...))
SLUICE_RELATION(isordered, 2, !(detail::math::isnan(x) || ...))
SLUICE_RELATION(isunordered, 2, (detail::math::isnan(x) || ...))
SLUICE_RELATION(isfinite, 1, detail::math::isfinite(x...))
SLUICE_RELATION(isinf, 1, detail::math::isinf(x...))
SLUICE_RELATION(isnan, 1, detail::math::isnan(x...))
SLUICE_RELATION(isnormal, 1, detail::math::isnormal(x...))
SLUICE_RELATION(signbit, 1, detail::math::signbit(x...))
#undef SLUICE_RELATION

SLUICE_BUILTIN(bitselect, 3, number_t, V, detail::select_bits(x...))

template <typename T, typename V = detail::condition_t<detail::common_t<1, T>>>
constexpr detail::verdict_t<V> any(const T& conditions) {
  return detail::count_set(detail::converted<V>(conditions)) > 0;
}

template <typename T, typename V = detail::condition_t<detail::common_t<1, T>>>
constexpr detail::verdict_t<V> all(const T& conditions) {
  return detail::count_set(detail::converted<V>(conditions)) == detail::shape<V>::size;
}

/// `b` where the condition holds, else `a`. Only the elements of a vec count by their highest bit.
template <typename A, typename B, typename Condition,
          typename V = detail::number_t<detail::common_t<2, A, B>>,
          typename C = detail::condition_t<detail::common_t<1, Condition>>,
          detail::require<!detail::has_elements<C> || detail::shape<C>::size == detail::shape<V>::size> = 0>
constexpr V select(const A& a, const B& b, const Condition& condition) {
  return detail::transform<V>(
      [](auto x, auto y, auto c) { return (detail::shape<C>::is_vec ? detail::is_set(c) : c != 0) ? y : x; },
      detail::converted<V>(a), detail::converted<V>(b), detail::converted<C>(condition));
}

}  // namespace sycl
