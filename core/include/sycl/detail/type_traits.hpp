#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl {

namespace detail {
// In a namespace of its own, so that argument-dependent lookup does not offer all of sycl::detail.
namespace binary16 {
class half;
}
}  // namespace detail
using half = detail::binary16::half;

template <typename DataT, int NumElements>
class vec;
template <typename DataT, std::size_t NumElements>
class marray;

template <typename To, typename From,
          std::enable_if_t<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                               std::is_trivially_copyable_v<From>,
                           int> = 0>
constexpr To bit_cast(const From& from) noexcept {
  return __builtin_bit_cast(To, from);
}

namespace detail {

template <bool Condition>
using require = std::enable_if_t<Condition, int>;

template <int>
struct unavailable_conversion {
  template <typename T>
  constexpr unavailable_conversion(const T&) {}
};
/// The type of a conversion that exists only under a condition. A conversion template would not do: it
/// cannot be followed by a standard conversion, as in `pointer[index]`.
template <bool Available, typename T, int Distinction = 0>
using conversion_if = std::conditional_t<Available, T, unavailable_conversion<Distinction>>;

template <std::size_t Bytes>
using signed_of_size =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;
/// The unsigned integer as large as `T`.
template <typename T>
using bits_t = std::make_unsigned_t<signed_of_size<sizeof(T)>>;

template <typename T>
inline constexpr bool is_floating = std::is_floating_point_v<T> || std::is_same_v<T, half>;
template <typename T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || std::is_same_v<T, half>;

template <typename T>
inline constexpr bool is_vec_element = is_number<T> || std::is_same_v<T, std::byte>;

/// What a scalar, vec, swizzle or marray is made of. `rebind` is the value type of the same shape.
template <typename T>
struct shape {
  using element = T;
  template <typename U>
  using rebind = U;
  static constexpr std::size_t size = 1;
  static constexpr bool is_vec = false;
  static constexpr bool is_marray = false;
};

template <typename T, int N>
struct shape<vec<T, N>> {
  using element = T;
  template <typename U>
  using rebind = vec<U, N>;
  static constexpr std::size_t size = N;
  static constexpr bool is_vec = true;
  static constexpr bool is_marray = false;
};

template <typename T, std::size_t N>
struct shape<marray<T, N>> {
  using element = T;
  template <typename U>
  using rebind = marray<U, N>;
  static constexpr std::size_t size = N;
  static constexpr bool is_vec = false;
  static constexpr bool is_marray = true;
};

template <typename T>
using element_t = typename shape<T>::element;
template <typename T, typename Element>
using rebind_t = typename shape<T>::template rebind<Element>;
/// `T` itself, or the vec that a swizzle stands for.
template <typename T>
using value_t = rebind_t<T, element_t<T>>;
template <typename T>
inline constexpr bool has_elements = shape<T>::is_vec || shape<T>::is_marray;

}  // namespace detail
}  // namespace sycl
