#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>
#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

// How a builtin takes its arguments. Each builtin is a variadic template. That is the least specialized
// of overloads, so after `using namespace sycl;` it yields to an equally good one of <cmath>, <algorithm> or
// the program, and is never ambiguous with them.

namespace sycl::detail {

// The number that a class or an enumeration converts to best.
template <typename T>
struct offers {
  static T as_number(T);
};
template <typename... T>
struct offers_all : offers<T>... {
  using offers<T>::as_number...;
};
using numbers = offers_all<char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                           unsigned long, long long, unsigned long long, half, float, double>;

/// The scalar, vec or marray that an argument stands for.
template <typename T, typename Elementwise = elementwise_t<T>, typename = void>
struct argument : std::enable_if<!std::is_void_v<Elementwise>, value_t<Elementwise>> {};
template <typename T>
struct argument<T, void, std::void_t<decltype(numbers::as_number(std::declval<const T&>()))>> {
  using type = std::conditional_t<is_number<T>, std::remove_cv_t<T>,
                                  decltype(numbers::as_number(std::declval<const T&>()))>;
};

/// Scalars are spread over a vec or marray, and meet each other as in arithmetic.
template <typename A, typename B, bool Scalars = !has_elements<A> && !has_elements<B>>
struct common_argument : std::enable_if<std::is_same_v<A, B> || has_elements<A> != has_elements<B>,
                                        std::conditional_t<has_elements<A>, A, B>> {};
template <typename A, typename B>
struct common_argument<A, B, true> {
  using type = std::conditional_t<std::is_same_v<A, B>, A, decltype(A() + B())>;
};

template <typename Void, typename... Arguments>
struct common_arguments {};
template <typename A>
struct common_arguments<void, A> : argument<A> {};
template <typename A, typename B, typename... Rest>
struct common_arguments<
    std::void_t<typename argument<A>::type, typename common_arguments<void, B, Rest...>::type>, A, B, Rest...>
    : common_argument<typename argument<A>::type, typename common_arguments<void, B, Rest...>::type> {};

/// The one type that `Arity` arguments become.
template <std::size_t Arity, typename... Arguments>
using common_t =
    std::enable_if_t<sizeof...(Arguments) == Arity, typename common_arguments<void, Arguments...>::type>;

// The kinds of builtin: each names the type that a common argument type `V` is taken as, if it is taken.
template <typename V>
using floating_t = std::enable_if_t<is_floating<element_t<V>> || std::is_integral_v<V>,
                                    std::conditional_t<std::is_integral_v<V>, double, V>>;
template <typename V>
using integer_t =
    std::enable_if_t<std::is_integral_v<element_t<V>> && !std::is_same_v<element_t<V>, bool>, V>;
template <typename V>
using number_t = std::enable_if_t<is_number<element_t<V>>, V>;

/// An argument as the type `V` that the builtin works in.
template <typename V, typename T>
constexpr V converted(const T& value) {
  if constexpr (has_elements<V> && !has_elements<typename argument<T>::type>) {
    return V(detail::converted<element_t<V>>(value));
  } else {
    return static_cast<V>(static_cast<typename argument<T>::type>(value));
  }
}

}  // namespace sycl::detail

/// Defines `name` for the arguments that `kind` takes. The last argument is the value of one element of
/// `Result`, in terms of the pack `x` of the arguments' elements. `V` is the type of the arguments.
///
/// Arguments are passed by value, so that a constant need be neither defined nor captured; but not those that
/// are so strictly aligned that g++ would print a note about its ABI.
#define SLUICE_BUILTIN(...)                              \
  SLUICE_BUILTIN_TAKING(, alignof(V) <= 16, __VA_ARGS__) \
  SLUICE_BUILTIN_TAKING(const&, (alignof(V) > 16), __VA_ARGS__)
#define SLUICE_BUILTIN_TAKING(passing, condition, name, arity, kind, Result, ...)                        \
  template <typename First, typename... Others,                                                          \
            typename V = detail::kind<detail::common_t<arity, First, Others...>>,                        \
            detail::require<condition> = 0>                                                              \
  constexpr Result name(First passing first, Others passing... others) {                                 \
    return detail::transform<Result>([](auto... x) { return __VA_ARGS__; }, detail::converted<V>(first), \
                                     detail::converted<V>(others)...);                                   \
  }
