#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl::detail {

/// The host's object, which the TBB device works on, and which stands for the instances on other devices.
struct device_variable {
  const void* address;
  std::size_t bytes;
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

/// A promise that only one device image uses the variable. Each device has one instance either way.
struct device_image_scope_key : sycl::detail::key_of_property {
  using value_t = property_value<device_image_scope_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope;

/// sluice-c++ knows these variables by the tag in their symbols, and passes kernels the device's instance.
template <typename T, typename PropertyList = empty_properties_t>
class [[gnu::abi_tag("sluice_global")]] device_global {
  static_assert(std::is_trivially_destructible_v<T>, "A device_global is never destroyed.");
  using scalar = std::remove_const_t<std::remove_all_extents_t<T>>;
  /// Numbers convert, as they would if they were written in the braces of a `T`.
  template <typename Argument>
  using initializer = std::conditional_t<std::is_arithmetic_v<scalar>, scalar, Argument&&>;

 public:
  using element_type = std::remove_extent_t<T>;

  constexpr device_global() : value_{} {}
  template <typename... Arguments,
            std::enable_if_t<!(std::is_same_v<std::decay_t<Arguments>, device_global> || ...), int> = 0>
  constexpr explicit device_global(Arguments&&... arguments)
      : value_{static_cast<initializer<Arguments>>(arguments)...} {}
  constexpr device_global(const device_global&) = default;
  device_global& operator=(const device_global&) = delete;

  T& get() noexcept { return value_; }
  const T& get() const noexcept { return value_; }
  operator T&() noexcept { return value_; }
  operator const T&() const noexcept { return value_; }

  template <access::decorated IsDecorated>
  multi_ptr<T, addrspace_global, IsDecorated> get_multi_ptr() noexcept {
    return multi_ptr<T, addrspace_global, IsDecorated>(__builtin_addressof(get()));
  }
  template <access::decorated IsDecorated>
  multi_ptr<const T, addrspace_global, IsDecorated> get_multi_ptr() const noexcept {
    return multi_ptr<const T, addrspace_global, IsDecorated>(__builtin_addressof(get()));
  }

  device_global& operator=(const T& value) noexcept {
    get() = value;
    return *this;
  }

  // Templates of the index too, or they would be ambiguous with the built-in operator on the conversion.
  template <typename Index, typename U = T>
  auto operator[](Index index) noexcept -> decltype(std::declval<U&>()[index]) {
    return get()[index];
  }
  template <typename Index, typename U = T>
  auto operator[](Index index) const noexcept -> decltype(std::declval<const U&>()[index]) {
    return get()[index];
  }
  T& operator->() noexcept { return value_; }
  const T& operator->() const noexcept { return value_; }

  template <typename Key>
  static constexpr bool has_property() {
    return PropertyList::template has_property<Key>();
  }
  template <typename Key>
  static constexpr auto get_property() {
    return PropertyList::template get_property<Key>();
  }

 private:
  /// The host may copy to a variable that is constant for kernels.
  std::remove_const_t<T> value_;
};

template <typename T, typename PropertyList>
struct is_property_key_of<device_image_scope_key, device_global<T, PropertyList>> : std::true_type {};

}  // namespace sycl::ext::oneapi::experimental
