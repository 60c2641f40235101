#pragma once

#include <type_traits>

#include "backends/operations.hpp"

/// Small tools for writing a backend.
namespace sluice::backend {

/// A driver's handle, which is a pointer or an integer.
template <class T>
NativeHandle to_handle(T native) {
  if constexpr (std::is_pointer_v<T>) {
    return NativeHandle{reinterpret_cast<std::uintptr_t>(native)};
  } else {
    return NativeHandle{static_cast<std::uintptr_t>(native)};
  }
}

template <class T>
T from_handle(NativeHandle handle) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(static_cast<std::uintptr_t>(handle));
  } else {
    return static_cast<T>(handle);
  }
}

/// A visitor for an Address or an Argument, made of one lambda for each alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace sluice::backend
