#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#define SYCL_DEVICE_COPYABLE 1

namespace sycl {

template <typename T>
struct is_device_copyable;

template <typename T>
inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

namespace detail {

// Apart from is_device_copyable, so that a program's partial specializations are never ambiguous with these.
template <typename T>
inline constexpr bool has_copyable_parts = false;
template <typename T>
inline constexpr bool has_copyable_parts<const T> = is_device_copyable_v<T>;
template <typename T>
inline constexpr bool has_copyable_parts<volatile T> = is_device_copyable_v<T>;
template <typename T>
inline constexpr bool has_copyable_parts<const volatile T> = is_device_copyable_v<T>;
template <typename T, std::size_t N>
inline constexpr bool has_copyable_parts<std::array<T, N>> = N == 0 || is_device_copyable_v<T>;
template <typename T>
inline constexpr bool has_copyable_parts<std::optional<T>> = is_device_copyable_v<T>;
template <typename T, typename U>
inline constexpr bool has_copyable_parts<std::pair<T, U>> =
    is_device_copyable_v<T> && is_device_copyable_v<U>;
template <typename... T>
inline constexpr bool has_copyable_parts<std::tuple<T...>> = (is_device_copyable_v<T> && ...);
template <typename... T>
inline constexpr bool has_copyable_parts<std::variant<T...>> = (is_device_copyable_v<T> && ...);

template <typename T>
constexpr bool copyable_by_default() {
  if constexpr (std::is_array_v<T>) {
    return is_device_copyable_v<std::remove_extent_t<T>>;
  } else {
    return std::is_trivially_copyable_v<T> || has_copyable_parts<T>;
  }
}

}  // namespace detail

template <typename T>
struct is_device_copyable : std::bool_constant<detail::copyable_by_default<T>()> {};

}  // namespace sycl
