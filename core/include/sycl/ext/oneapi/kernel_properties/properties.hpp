#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/aspect.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

// sycl_ext_oneapi_kernel_properties: a kernel's attributes as values.

namespace sycl::ext::oneapi::experimental {

/// A kernel's member function `get(properties_tag)` returns the properties that belong to its type.
struct properties_tag {};

template <typename Property>
struct has_compile_time_kernel_effect : std::false_type {};
template <typename Property>
inline constexpr bool has_compile_time_kernel_effect_v = has_compile_time_kernel_effect<Property>::value;

#define SLUICE_KERNEL_PROPERTY(name, T)                                               \
  struct name##_key : sycl::detail::key_of_property {                                 \
    template <T... Values>                                                            \
    using value_t = property_value<name##_key, std::integral_constant<T, Values>...>; \
  };                                                                                  \
  template <T... Values>                                                              \
  struct has_compile_time_kernel_effect<name##_key::value_t<Values...>> : std::true_type {};
SLUICE_KERNEL_PROPERTY(work_group_size, std::size_t)
SLUICE_KERNEL_PROPERTY(work_group_size_hint, std::size_t)
SLUICE_KERNEL_PROPERTY(sub_group_size, std::uint32_t)
SLUICE_KERNEL_PROPERTY(device_has, aspect)
#undef SLUICE_KERNEL_PROPERTY

#define SLUICE_EXTENTS_PROPERTY(name)                                                           \
  template <std::size_t... Extents>                                                             \
  struct property_value<name##_key, std::integral_constant<std::size_t, Extents>...> {          \
    static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 3 && ((Extents > 0) && ...), \
                  "A work-group has one to three extents, none of them zero.");                 \
    using key_t = name##_key;                                                                   \
    constexpr std::size_t operator[](int dimension) const {                                     \
      return std::array{Extents...}[static_cast<std::size_t>(dimension)];                       \
    }                                                                                           \
  };                                                                                            \
  template <std::size_t... Extents>                                                             \
  inline constexpr name##_key::value_t<Extents...> name;
SLUICE_EXTENTS_PROPERTY(work_group_size)
SLUICE_EXTENTS_PROPERTY(work_group_size_hint)
#undef SLUICE_EXTENTS_PROPERTY

template <std::uint32_t Size>
inline constexpr sub_group_size_key::value_t<Size> sub_group_size;

template <aspect... Aspects>
struct property_value<device_has_key, std::integral_constant<aspect, Aspects>...> {
  using key_t = device_has_key;
  static constexpr std::array<aspect, sizeof...(Aspects)> value{Aspects...};
};
template <aspect... Aspects>
inline constexpr device_has_key::value_t<Aspects...> device_has;

}  // namespace sycl::ext::oneapi::experimental
