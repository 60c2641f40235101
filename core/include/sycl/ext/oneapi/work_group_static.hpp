#pragma once

#include <type_traits>

#include <sycl/detail/host_execution.hpp>

namespace sycl::ext::oneapi::experimental {

/// sluice-c++ knows these variables by the tag in their symbols, and moves them to local memory.
template <typename T>
class [[gnu::abi_tag("sluice_local")]] work_group_static final {
  static_assert(std::is_trivially_default_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "An object in local memory is neither constructed nor destroyed.");
  static_assert(alignof(T) <= 128, "Local memory is aligned to 128 bytes.");

 public:
  work_group_static() = default;
  work_group_static(const work_group_static&) = delete;
  work_group_static& operator=(const work_group_static&) = delete;

  operator T&() const { return *operator&(); }

  template <typename U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  const work_group_static& operator=(const T& value) const {
    *operator&() = value;
    return *this;
  }

  T* operator&() const {
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
    return __builtin_addressof(value_);
#else
    return static_cast<T*>(sycl::detail::work_group_variable(this, sizeof(T), alignof(T)));
#endif
  }

 private:
  mutable T value_;
};

}  // namespace sycl::ext::oneapi::experimental
