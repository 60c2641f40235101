#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/vec.hpp>

// sycl_ext_oneapi_dot_accumulate: `c` plus the dot product of two vectors of four bytes. The sum wraps.

namespace sycl::detail {

template <typename T, typename Signed>
inline constexpr bool is_signed_or_not =
    std::is_same_v<T, Signed> || std::is_same_v<T, std::make_unsigned_t<Signed>>;

/// The bytes are signed if the word is.
template <typename Word>
auto bytes_of_word(Word word) {
  using byte = std::conditional_t<std::is_signed_v<Word>, std::int8_t, std::uint8_t>;
  return vec<byte, 4>(static_cast<byte>(word), static_cast<byte>(word >> 8), static_cast<byte>(word >> 16),
                      static_cast<byte>(word >> 24));
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi {

template <typename A, typename B,
          std::enable_if_t<sycl::detail::is_signed_or_not<A, std::int8_t> &&
                               sycl::detail::is_signed_or_not<B, std::int8_t>,
                           int> = 0>
std::int32_t dot_acc(vec<A, 4> a, vec<B, 4> b, std::int32_t c) {
  const std::int32_t product = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(product) + static_cast<std::uint32_t>(c));
}

template <typename A, typename B,
          std::enable_if_t<sycl::detail::is_signed_or_not<A, std::int32_t> &&
                               sycl::detail::is_signed_or_not<B, std::int32_t>,
                           int> = 0>
std::int32_t dot_acc(A a, B b, std::int32_t c) {
  return oneapi::dot_acc(sycl::detail::bytes_of_word(a), sycl::detail::bytes_of_word(b), c);
}

}  // namespace sycl::ext::oneapi
