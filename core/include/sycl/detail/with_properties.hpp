#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

/// Gives a kernel the attributes that its properties stand for.
namespace sycl::detail {

/// The argument of an annotation: see tools/compiler/passes/sycl_attributes.hpp.
struct annotated_numbers {
  std::uint64_t count, first = 0, second = 0, third = 0;
};

#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_TBB__)
#define SLUICE_ANNOTATE(name, ...) [[clang::annotate("sycl::" #name, annotated_numbers{__VA_ARGS__})]]
#else
#define SLUICE_ANNOTATE(name, ...)
#endif

// sluice-c++ takes the attributes of the functions in this namespace that a kernel's entry point calls.
template <std::size_t... Extents>
SLUICE_ANNOTATE(reqd_work_group_size, sizeof...(Extents), Extents...)
void declare_property(ext::oneapi::experimental::work_group_size_key::value_t<Extents...>) {}
template <std::size_t... Extents>
SLUICE_ANNOTATE(work_group_size_hint, sizeof...(Extents), Extents...)
void declare_property(ext::oneapi::experimental::work_group_size_hint_key::value_t<Extents...>) {}
template <std::uint32_t Size>
SLUICE_ANNOTATE(reqd_sub_group_size, 1, Size)
void declare_property(ext::oneapi::experimental::sub_group_size_key::value_t<Size>) {}
template <aspect... Aspects>
SLUICE_ANNOTATE(device_has, 1, ((std::uint64_t{1} << static_cast<int>(Aspects)) | ... | 0))
void declare_property(ext::oneapi::experimental::device_has_key::value_t<Aspects...>) {}
#undef SLUICE_ANNOTATE

template <typename... Values>
void declare_properties(const ext::oneapi::experimental::properties<Values...>*) {
  (detail::declare_property(Values()), ...);
}

using no_properties = ext::oneapi::experimental::empty_properties_t;

template <typename Kernel, typename = void>
struct embedded_properties {
  using type = no_properties;
};
template <typename Kernel>
using properties_getter_t =
    std::decay_t<decltype(std::declval<Kernel&>().get(ext::oneapi::experimental::properties_tag()))>;
template <typename Kernel>
struct embedded_properties<
    Kernel, std::enable_if_t<ext::oneapi::experimental::is_property_list_v<properties_getter_t<Kernel>>>> {
  using type = properties_getter_t<Kernel>;
};

template <typename Kernel, typename Given>
struct with_properties {
  Kernel kernel;

  template <typename... Arguments>
  auto operator()(Arguments&... arguments) const -> decltype(kernel(arguments...)) {
    detail::declare_properties(static_cast<const Given*>(nullptr));
    detail::declare_properties(static_cast<const typename embedded_properties<Kernel>::type*>(nullptr));
    return kernel(arguments...);
  }
};

/// The kernel itself, unless it is given properties or has some of its own.
template <typename Given, typename Kernel>
decltype(auto) add_properties(const Kernel& kernel) {
  if constexpr (std::is_same_v<Given, no_properties> &&
                std::is_same_v<typename embedded_properties<Kernel>::type, no_properties>) {
    return kernel;
  } else {
    return with_properties<Kernel, Given>{kernel};
  }
}

}  // namespace sycl::detail
