#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/type_traits.hpp>

// The operators of vec, swizzles and marray, written once. Only argument-dependent lookup finds them.

namespace sycl::detail {

/// Element `index` of `source`; a scalar stands for all its elements.
template <typename T>
constexpr decltype(auto) element_at(const T& source, [[maybe_unused]] std::size_t index) {
  if constexpr (has_elements<T>) {
    return source[index];
  } else {
    return source;
  }
}

/// The `Result` whose elements are `function` of the corresponding elements of `sources`. In a vec of signed
/// integers, true becomes -1.
template <typename Result, typename Function, typename... Sources>
constexpr Result transform(Function function, const Sources&... sources) {
  using element = element_t<Result>;
  if constexpr (has_elements<Result>) {
    constexpr std::size_t size = shape<Result>::size;
    Result result{};
#ifndef __clang__
#pragma GCC unroll 16
#endif
    for (std::size_t i = 0; i < size; ++i) {
      const auto value = function(detail::element_at(sources, i)...);
      if constexpr (std::is_same_v<decltype(value), const bool> && std::is_signed_v<element> &&
                    shape<Result>::is_vec) {
        result[i] = static_cast<element>(value ? -1 : 0);
      } else {
        result[i] = static_cast<element>(value);
      }
    }
    return result;
  } else {
    return static_cast<Result>(function(sources...));
  }
}

/// What comparing two `T` gives.
template <typename T>
using truth_t = rebind_t<T, std::conditional_t<shape<T>::is_vec, signed_of_size<sizeof(element_t<T>)>, bool>>;

namespace operators {
/// The base class that brings `Derived` the operators below.
template <typename Derived>
struct elementwise {};
}  // namespace operators

template <typename Derived>
Derived elementwise_base(const operators::elementwise<Derived>*);
void elementwise_base(...);

/// The vec, swizzle or marray that `T` is or derives from, else void.
template <typename T>
using elementwise_t = decltype(detail::elementwise_base(static_cast<std::remove_reference_t<T>*>(nullptr)));

template <typename Operand, typename Value>
inline constexpr bool joins =
    std::is_convertible_v<const Operand&, element_t<Value>> || std::is_convertible_v<const Operand&, Value>;
template <typename Operand>
inline constexpr bool joins<Operand, void> = false;

/// The vec or marray that both operands become, given the ones they are (or void).
template <typename A, typename B, typename ValueA = value_t<elementwise_t<A>>,
          typename ValueB = value_t<elementwise_t<B>>>
struct common_operand : std::enable_if<joins<B, ValueA> || joins<A, ValueB>,
                                       std::conditional_t<joins<B, ValueA>, ValueA, ValueB>> {};
template <typename A, typename B, typename Value>
struct common_operand<A, B, Value, Value> : std::enable_if<!std::is_void_v<Value>, Value> {};

template <typename T>
using like_const_t =
    std::conditional_t<std::is_const_v<std::remove_reference_t<T>>, const elementwise_t<T>, elementwise_t<T>>;

/// Compilers warn about bitwise and multiplicative operators on bool.
template <typename T>
using promoted_t = std::conditional_t<std::is_same_v<T, bool>, int, const T&>;

namespace operators {

#define SLUICE_BINARY_OPERATOR(op, name, Result)                                      \
  struct name {                                                                       \
    template <typename T>                                                             \
    constexpr auto operator()(const T& a, const T& b) const                           \
        -> decltype(std::declval<promoted_t<T>>() op b) {                             \
      return static_cast<promoted_t<T>>(a) op static_cast<promoted_t<T>>(b);          \
    }                                                                                 \
  };                                                                                  \
  template <typename A, typename B, typename V = typename common_operand<A, B>::type, \
            typename = std::invoke_result_t<name, element_t<V>, element_t<V>>>        \
  constexpr Result operator op(const A& a, const B& b) {                              \
    return detail::transform<Result>(name(), V(a), V(b));                             \
  }
#define SLUICE_ASSIGNING_OPERATOR(op, name)                                                    \
  SLUICE_BINARY_OPERATOR(op, name, V)                                                          \
  template <typename A, typename B, typename Target = like_const_t<A>>                         \
  constexpr auto operator op## =                                                               \
      (A && a, const B& b)->decltype(std::declval<Target&>() = std::declval<Target&>() op b) { \
    Target& target = a;                                                                        \
    return target = target op b;                                                               \
  }
#define SLUICE_UNARY_OPERATOR(op, name, Result)                                                       \
  struct name {                                                                                       \
    template <typename T>                                                                             \
    constexpr auto operator()(const T& a) const -> decltype(op std::declval<promoted_t<T>>()) {       \
      return op static_cast<promoted_t<T>>(a);                                                        \
    }                                                                                                 \
  };                                                                                                  \
  template <typename A, typename V = value_t<A>, typename = std::invoke_result_t<name, element_t<V>>> \
  constexpr Result operator op(const elementwise<A>& a) {                                             \
    return detail::transform<Result>(name(), static_cast<const A&>(a));                               \
  }
#define SLUICE_STEP_OPERATOR(op, assignment)                                                          \
  template <typename A,                                                                               \
            require<!std::is_same_v<elementwise_t<A>, vec<bool, shape<elementwise_t<A>>::size>>> = 0, \
            typename V = std::enable_if_t<has_elements<elementwise_t<A>>, value_t<elementwise_t<A>>>> \
  constexpr auto operator op(A&& a)->decltype(a assignment element_t<V>(1)) {                         \
    return a assignment element_t<V>(1);                                                              \
  }                                                                                                   \
  template <typename A, typename V = value_t<elementwise_t<A>>>                                       \
  constexpr auto operator op(A&& a, int)->decltype(V(operator op(a))) {                               \
    const V old(a);                                                                                   \
    op a;                                                                                             \
    return old;                                                                                       \
  }

SLUICE_ASSIGNING_OPERATOR(+, add)
SLUICE_ASSIGNING_OPERATOR(-, subtract)
SLUICE_ASSIGNING_OPERATOR(*, multiply)
SLUICE_ASSIGNING_OPERATOR(/, divide)
SLUICE_ASSIGNING_OPERATOR(%, modulo)
SLUICE_ASSIGNING_OPERATOR(&, and_bits)
SLUICE_ASSIGNING_OPERATOR(|, or_bits)
SLUICE_ASSIGNING_OPERATOR(^, xor_bits)
SLUICE_ASSIGNING_OPERATOR(<<, shift_left)
SLUICE_ASSIGNING_OPERATOR(>>, shift_right)
SLUICE_BINARY_OPERATOR(&&, both, truth_t<V>)
SLUICE_BINARY_OPERATOR(||, either, truth_t<V>)
SLUICE_BINARY_OPERATOR(==, equal, truth_t<V>)
SLUICE_BINARY_OPERATOR(!=, unequal, truth_t<V>)
SLUICE_BINARY_OPERATOR(<, less, truth_t<V>)
SLUICE_BINARY_OPERATOR(>, greater, truth_t<V>)
SLUICE_BINARY_OPERATOR(<=, at_most, truth_t<V>)
SLUICE_BINARY_OPERATOR(>=, at_least, truth_t<V>)
SLUICE_UNARY_OPERATOR(+, keep, V)
SLUICE_UNARY_OPERATOR(-, negate, V)
SLUICE_UNARY_OPERATOR(~, invert_bits, V)
SLUICE_UNARY_OPERATOR(!, deny, truth_t<V>)
SLUICE_STEP_OPERATOR(++, +=)
SLUICE_STEP_OPERATOR(--, -=)

#undef SLUICE_STEP_OPERATOR
#undef SLUICE_UNARY_OPERATOR
#undef SLUICE_ASSIGNING_OPERATOR
#undef SLUICE_BINARY_OPERATOR

}  // namespace operators

/// How many elements an argument gives to the constructor of `Value`; none if it does not fit there.
template <typename Value, typename Argument, typename Part = elementwise_t<Argument>>
inline constexpr std::size_t elements_given =
    std::is_same_v<element_t<Part>, element_t<Value>> && shape<Part>::is_vec == shape<Value>::is_vec
        ? shape<Part>::size
        : std::size_t{std::is_convertible_v<const Argument&, element_t<Value>>};

template <typename Value, typename... Arguments>
inline constexpr bool fill_exactly =
    sizeof...(Arguments) > 1 && ((elements_given<Value, Arguments> > 0) && ...) &&
    (elements_given<Value, Arguments> + ... + 0) == shape<Value>::size;

/// Writes a constructor's argument at `position`, and returns the position after it.
template <typename Value, typename Argument>
constexpr element_t<Value>* append(element_t<Value>* position, const Argument& argument) {
  if constexpr (elements_given<Value, Argument> > 1) {
    for (std::size_t i = 0; i < elements_given<Value, Argument>; ++i) position[i] = argument[i];
  } else {
    *position = static_cast<element_t<Value>>(argument);
  }
  return position + elements_given<Value, Argument>;
}

/// The aliases such as float4, as `F(name, element type)`.
// clang-format off
#define SLUICE_ALIASED_ELEMENTS(F)                                                              \
  F(char, std::int8_t) F(uchar, std::uint8_t) F(short, std::int16_t) F(ushort, std::uint16_t)   \
  F(int, std::int32_t) F(uint, std::uint32_t) F(long, std::int64_t) F(ulong, std::uint64_t)     \
  F(half, half) F(float, float) F(double, double)
// clang-format on
#define SLUICE_SIZED_ALIASES(name, array, T) \
  using name##2 = array<T, 2>;               \
  using name##3 = array<T, 3>;               \
  using name##4 = array<T, 4>;               \
  using name##8 = array<T, 8>;               \
  using name##16 = array<T, 16>;

}  // namespace sycl::detail
