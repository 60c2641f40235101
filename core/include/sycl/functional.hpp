#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

#include <sycl/detail/type_traits.hpp>

namespace sycl {

namespace detail {

enum class operation {
  other,
  plus,
  multiplies,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  minimum,
  maximum
};

/// Which of the standard operations the function object performs on values of type `T`. The function
/// objects of `std` count too: programs pass them to reductions.
template <typename FunctionObject, typename T>
inline constexpr operation operation_of = operation::other;
template <typename FunctionObject, typename T>
inline constexpr operation operation_of<const FunctionObject, T> = operation_of<FunctionObject, T>;

template <typename Operand, typename T>
inline constexpr bool operates_on =
    std::is_void_v<Operand> || std::is_same_v<std::remove_cv_t<Operand>, std::remove_cv_t<T>>;

/// `second` if it is ordered before `first` (after it, for `Largest`), else `first`; by element for a vec or
/// marray.
template <bool Largest, typename T, typename U>
constexpr auto extreme(const T& first, const U& second) {
  if constexpr (has_elements<T>) {
    value_t<T> result = first;
    const value_t<T> other(second);
    for (std::size_t i = 0; i < shape<T>::size; ++i) result[i] = extreme<Largest>(result[i], other[i]);
    return result;
  } else {
    using common = std::common_type_t<T, U>;
    const common& a = first;
    const common& b = second;
    return (Largest ? a < b : b < a) ? b : a;
  }
}

}  // namespace detail

#define SLUICE_OPERATION_OF(space, name)                                             \
  template <typename Operand, typename T>                                            \
  inline constexpr detail::operation detail::operation_of<space::name<Operand>, T> = \
      detail::operates_on<Operand, T> ? detail::operation::name : detail::operation::other;
#define SLUICE_FUNCTION_OBJECT(name, ...)                                        \
  template <typename T = void>                                                   \
  struct name {                                                                  \
    constexpr T operator()(const T& x, const T& y) const { return __VA_ARGS__; } \
  };                                                                             \
  template <>                                                                    \
  struct name<void> {                                                            \
    using is_transparent = void;                                                 \
    template <typename T, typename U>                                            \
    constexpr auto operator()(T&& x, U&& y) const -> decltype(__VA_ARGS__) {     \
      return __VA_ARGS__;                                                        \
    }                                                                            \
  };                                                                             \
  SLUICE_OPERATION_OF(sycl, name)
#define SLUICE_OPERATOR_OBJECT(name, op)                                                     \
  SLUICE_FUNCTION_OBJECT(name, std::forward<decltype(x)>(x) op std::forward<decltype(y)>(y)) \
  SLUICE_OPERATION_OF(std, name)

SLUICE_OPERATOR_OBJECT(plus, +)
SLUICE_OPERATOR_OBJECT(multiplies, *)
SLUICE_OPERATOR_OBJECT(bit_and, &)
SLUICE_OPERATOR_OBJECT(bit_or, |)
SLUICE_OPERATOR_OBJECT(bit_xor, ^)
SLUICE_OPERATOR_OBJECT(logical_and, &&)
SLUICE_OPERATOR_OBJECT(logical_or, ||)
SLUICE_FUNCTION_OBJECT(minimum, detail::extreme<false>(x, y))
SLUICE_FUNCTION_OBJECT(maximum, detail::extreme<true>(x, y))

#undef SLUICE_OPERATOR_OBJECT
#undef SLUICE_FUNCTION_OBJECT
#undef SLUICE_OPERATION_OF

namespace detail {

template <typename T>
constexpr bool has_identity(operation op) {
  switch (op) {
    case operation::other: return false;
    case operation::bit_and:
    case operation::bit_or:
    case operation::bit_xor: return std::is_integral_v<T>;
    case operation::logical_and:
    case operation::logical_or: return std::is_same_v<T, bool>;
    default: return is_number<T>;
  }
}

template <typename T, operation Op>
constexpr T identity_element() {
  using limits = std::numeric_limits<T>;
  if constexpr (Op == operation::multiplies || Op == operation::logical_and) {
    return T(1);
  } else if constexpr (Op == operation::bit_and) {
    return static_cast<T>(-1);
  } else if constexpr (Op == operation::minimum) {
    return limits::has_infinity ? limits::infinity() : limits::max();
  } else if constexpr (Op == operation::maximum && limits::has_infinity) {
    return -limits::infinity();
  } else if constexpr (Op == operation::maximum) {
    return limits::lowest();
  } else {
    return T();
  }
}

template <typename T, operation Op, bool Known = has_identity<element_t<T>>(Op)>
struct identity_value {};
template <typename T, operation Op>
struct identity_value<T, Op, true> {
  static constexpr T value = T(identity_element<element_t<T>, Op>());
};

}  // namespace detail

/// Known for vec and marray too, as that of their elements.
template <typename BinaryOperation, typename AccumulatorT>
struct known_identity : detail::identity_value<std::remove_cv_t<AccumulatorT>,
                                               detail::operation_of<BinaryOperation, AccumulatorT>> {};

template <typename BinaryOperation, typename AccumulatorT>
inline constexpr AccumulatorT known_identity_v = known_identity<BinaryOperation, AccumulatorT>::value;

template <typename BinaryOperation, typename AccumulatorT>
struct has_known_identity
    : std::bool_constant<detail::has_identity<detail::element_t<std::remove_cv_t<AccumulatorT>>>(
          detail::operation_of<BinaryOperation, AccumulatorT>)> {};

template <typename BinaryOperation, typename AccumulatorT>
inline constexpr bool has_known_identity_v = has_known_identity<BinaryOperation, AccumulatorT>::value;

}  // namespace sycl
