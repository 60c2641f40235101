#pragma once

#include <cstddef>
#include <limits>

#include <sycl/builtins/math.hpp>
#include <sycl/detail/builtin.hpp>

namespace sycl {

/// `V` is a scalar, vec or marray of float or double.
namespace detail::geometry {

template <typename V>
using widened_t = rebind_t<V, math::widened_t<element_t<V>>>;

template <typename To, typename From>
To cast(const From& from) {
  return detail::transform<To>([](auto x) { return x; }, from);
}

template <typename V>
element_t<V> dot(const V& a, const V& b) {
  element_t<V> sum = detail::element_at(a, 0) * detail::element_at(b, 0);
  for (std::size_t i = 1; i < shape<V>::size; ++i) sum += detail::element_at(a, i) * detail::element_at(b, i);
  return sum;
}

template <typename V>
V cross(const V& a, const V& b) {
  static_assert(shape<V>::size == 3 || shape<V>::size == 4, "cross needs three or four elements");
  V product{};
  product[0] = a[1] * b[2] - a[2] * b[1];
  product[1] = a[2] * b[0] - a[0] * b[2];
  product[2] = a[0] * b[1] - a[1] * b[0];
  return product;
}

/// A power of two that brings a vector with this sum of squares to where its squares neither overflow nor
/// underflow.
template <typename T>
T safe_scale(T squares) {
  using limits = std::numeric_limits<T>;
  constexpr T large = sizeof(T) == 4 ? static_cast<T>(0x1p100F) : static_cast<T>(0x1p600);
  return squares > limits::max() ? 1 / large : squares < limits::min() / limits::epsilon() ? large : 1;
}

template <typename V>
element_t<V> fast_length(const V& p) {
  return math::sqrt(geometry::dot(p, p));
}
template <typename V>
element_t<V> fast_distance(const V& a, const V& b) {
  return geometry::fast_length(a - b);
}
template <typename V>
V fast_normalize(const V& p) {
  const element_t<V> squares = geometry::dot(p, p);
  return squares == 0 ? p : p * math::rsqrt(squares);
}

template <typename V>
element_t<V> length(const V& p) {
  const element_t<V> scale = safe_scale(geometry::dot(p, p));
  return scale == 1 ? geometry::fast_length(p) : geometry::fast_length(p * scale) / scale;
}
template <typename V>
element_t<V> distance(const V& a, const V& b) {
  return geometry::length(a - b);
}

template <typename V>
V normalize(const V& direction) {
  using T = element_t<V>;
  V p = direction;
  const T scale = safe_scale(geometry::dot(p, p));
  if (scale != 1) {
    p *= scale;
    // Infinite elements alone decide the direction.
    if (math::isinf(geometry::dot(p, p))) {
      p = detail::transform<V>([](T x) { return math::copysign(math::isinf(x) ? T{1} : T{0}, x); }, p);
    }
  }
  const T size = geometry::fast_length(p);
  return size == 0 ? p : p / size;
}

}  // namespace detail::geometry

#define SLUICE_GEOMETRIC(name, arity, Result)                                                        \
  template <typename... A, typename V = detail::floating_t<detail::common_t<arity, A...>>>           \
  Result name(const A&... arguments) {                                                               \
    namespace geometry = detail::geometry;                                                           \
    return geometry::cast<Result>(                                                                   \
        geometry::name(geometry::cast<geometry::widened_t<V>>(detail::converted<V>(arguments))...)); \
  }
SLUICE_GEOMETRIC(cross, 2, V)
SLUICE_GEOMETRIC(dot, 2, detail::element_t<V>)
SLUICE_GEOMETRIC(distance, 2, detail::element_t<V>)
SLUICE_GEOMETRIC(length, 1, detail::element_t<V>)
SLUICE_GEOMETRIC(normalize, 1, V)
SLUICE_GEOMETRIC(fast_distance, 2, detail::element_t<V>)
SLUICE_GEOMETRIC(fast_length, 1, detail::element_t<V>)
SLUICE_GEOMETRIC(fast_normalize, 1, V)
#undef SLUICE_GEOMETRIC

}  // namespace sycl
