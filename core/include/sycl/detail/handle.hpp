#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace sycl::detail {

/// The one friend of the public classes: the runtime's way in and out of them.
struct impl_access {
  template <typename T>
  static const auto& impl(const T& object) noexcept {
    return object.impl_;
  }

  /// Calls a private constructor.
  template <typename T, typename... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  static decltype(auto) properties(const T& object) noexcept {
    return object.properties();
  }
};

/// SYCL's common reference semantics: copies share one implementation object, and are equal if they do.
/// `Pointer` is a smart pointer, or a plain one to an object that lasts as long as the process.
template <typename Derived, typename Pointer>
class handle {
 public:
  friend bool operator==(const Derived& a, const Derived& b) noexcept {
    return static_cast<const handle&>(a).impl_ == static_cast<const handle&>(b).impl_;
  }
  friend bool operator!=(const Derived& a, const Derived& b) noexcept { return !(a == b); }

 protected:
  friend impl_access;
  explicit handle(Pointer impl) noexcept : impl_(std::move(impl)) {}

  Pointer impl_;
};

template <typename Derived, typename Impl>
using shared_handle = handle<Derived, std::shared_ptr<Impl>>;

/// The base of a handle's std::hash.
struct handle_hash {
  template <typename Derived, typename Pointer>
  std::size_t operator()(const handle<Derived, Pointer>& object) const noexcept {
    if constexpr (std::is_pointer_v<Pointer>) {
      return std::hash<const void*>()(impl_access::impl(object));
    } else {
      return std::hash<const void*>()(impl_access::impl(object).get());
    }
  }
};

}  // namespace sycl::detail
