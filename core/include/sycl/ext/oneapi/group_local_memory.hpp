#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include <sycl/detail/collectives.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

// sycl_ext_oneapi_local_memory

#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
/// With the kernel's calls inlined, sluice-c++ gives each call of it a variable in local memory.
extern "C" void* __sluice_group_memory(std::size_t bytes,
                                       std::size_t alignment);  // NOLINT(bugprone-reserved-identifier)
#endif

namespace sycl::detail {

template <typename T, int Dimensions>
void* group_memory_for([[maybe_unused]] const group<Dimensions>& g) {
  static_assert(std::is_trivially_destructible_v<T>, "An object in local memory is never destroyed.");
  static_assert(alignof(T) <= 128, "Local memory is aligned to 128 bytes.");
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
  return __sluice_group_memory(sizeof(T), alignof(T));
#else
  const work_item_place place = place_of(g);
  return detail::broadcast(
      place, g.leader() ? allocate_for_work_group(place.group, sizeof(T), alignof(T)) : nullptr, 0);
#endif
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi {

template <typename T, int Dimensions>
local_ptr<T> group_local_memory_for_overwrite(group<Dimensions> g) {
  void* const memory = sycl::detail::group_memory_for<T>(g);
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (g.leader()) ::new (memory) T;
    group_barrier(g);
  }
  return static_cast<T*>(memory);
}

template <typename T, int Dimensions, typename... Arguments>
local_ptr<T> group_local_memory(group<Dimensions> g, Arguments&&... arguments) {
  void* const memory = sycl::detail::group_memory_for<T>(g);
  if (g.leader()) {
    if constexpr (std::is_aggregate_v<T>) {
      ::new (memory) T{std::forward<Arguments>(arguments)...};
    } else {
      ::new (memory) T(std::forward<Arguments>(arguments)...);
    }
  }
  group_barrier(g);
  return static_cast<T*>(memory);
}

}  // namespace sycl::ext::oneapi
