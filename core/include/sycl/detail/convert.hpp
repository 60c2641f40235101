#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include <sycl/detail/scalar_math.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

template <rounding_mode Mode, typename T>
T round_to_integer(T value) {
  if constexpr (Mode == rounding_mode::rtz) return value;  // The cast that follows truncates.
  if constexpr (Mode == rounding_mode::rtp) return math::ceil(value);
  if constexpr (Mode == rounding_mode::rtn) return math::floor(value);
  return math::rint(value);
}

/// The sign of `rounded - exact`, computed without rounding.
template <typename To, typename From>
int rounding_direction(To rounded, From exact) {
  const math::widened_t<To> wide = rounded;
  if constexpr (std::is_integral_v<From>) {
    // Rounding may have left From's range.
    constexpr From half_range = std::numeric_limits<From>::max() / 2 + 1;
    if (wide >= 2 * static_cast<decltype(wide)>(half_range)) return 1;
    if (wide < static_cast<decltype(wide)>(std::numeric_limits<From>::lowest())) return -1;
  }
  const auto back = static_cast<From>(wide);
  return int{back > exact} - int{back < exact};
}

/// Without touching the floating-point environment: rounds to nearest, then steps back if that was the wrong
/// way.
template <typename To, rounding_mode Mode, typename From>
To round_to_floating(From value) {
  const auto nearest = static_cast<To>(value);
  if constexpr (Mode == rounding_mode::automatic || Mode == rounding_mode::rte ||
                std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits) {
    return nearest;
  } else {
    const bool negative = value < From();
    const bool downwards = Mode == rounding_mode::rtn || (Mode == rounding_mode::rtz && !negative);
    if (rounding_direction(nearest, value) != (downwards ? 1 : -1)) return nearest;
    const auto bits = sycl::bit_cast<bits_t<To>>(nearest);
    return sycl::bit_cast<To>(static_cast<bits_t<To>>(downwards == negative ? bits + 1 : bits - 1));
  }
}

/// `automatic` goes by the type converted from, so a floating-point value is rounded to nearest even.
template <typename To, rounding_mode Mode, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<From, std::byte>) {
    return detail::convert<To, Mode>(static_cast<unsigned char>(value));
  } else if constexpr (std::is_same_v<To, std::byte>) {
    return std::byte{detail::convert<unsigned char, Mode>(value)};
  } else if constexpr (!is_number<From>) {
    return detail::convert<To, Mode>(static_cast<float>(value));  // A bfloat16.
  } else if constexpr (!std::is_integral_v<To>) {
    return round_to_floating<To, Mode>(value);
  } else if constexpr (is_floating<From>) {
    return static_cast<To>(round_to_integer<Mode, math::widened_t<From>>(value));
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): these are numbers.
  }
}

}  // namespace detail
}  // namespace sycl
