#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/detail/host_execution.hpp>
#include <sycl/detail/vector_builtins.hpp>
#include <sycl/memory_model.hpp>

// Every work-item builtin passes through this header, which has a branch for vector code, fibers, PTX and
// SPIR-V. Axes are the driver's: 0 varies fastest.

// NOLINTBEGIN(bugprone-reserved-identifier)
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
extern "C" __attribute__((address_space(3), aligned(128))) char __sluice_dynamic_shared[];
#elif defined(__SLUICE_OFFLOAD__)
std::size_t __spirv_BuiltInGlobalInvocationId(int axis);
std::size_t __spirv_BuiltInLocalInvocationId(int axis);
std::size_t __spirv_BuiltInWorkgroupId(int axis);
std::size_t __spirv_BuiltInWorkgroupSize(int axis);
unsigned __spirv_BuiltInSubgroupId();
unsigned __spirv_BuiltInSubgroupLocalInvocationId();
unsigned __spirv_BuiltInSubgroupSize();
unsigned __spirv_BuiltInSubgroupMaxSize();
unsigned __spirv_BuiltInNumSubgroups();
__attribute__((convergent)) void __spirv_ControlBarrier(int execution, int memory, int semantics);
__attribute__((convergent)) unsigned __spirv_SubgroupShuffleINTEL(unsigned value, unsigned lane);
/// sluice-c++ replaces each call by the kernel's argument in local memory.
extern "C" __attribute__((const)) __attribute__((opencl_local)) char* __sluice_local_memory();
/// sluice-c++ replaces each call by a constant: see sycl::detail::tuned_for_speed.
extern "C" __attribute__((const)) bool __sluice_is_tuned();
#endif
#if defined(__SLUICE_OFFLOAD__)
/// Every work-item that runs a hierarchical kernel's group calls `body(context)`. sluice-c++ has the code
/// around the call take effect once, by means of the other two functions.
extern "C" [[clang::nomerge]] void __sluice_for_each_work_item(void (*body)(const void*), const void* context,
                                                               void (*barrier)(), bool (*is_leader)());
extern "C" void __sluice_uses_private_memory();
#endif
// NOLINTEND(bugprone-reserved-identifier)

namespace sycl::detail {

/// A work-item's place in its work-group, by linear ids.
struct work_item_place {
  std::size_t group;
  std::size_t item;
  std::size_t group_size;
  /// Set once the work-item has been through a barrier. It is a local of the loop over work-items, so that
  /// the compiler sees when a kernel has none. Null in a hierarchical kernel, where one thread is the group.
  bool* synchronized;
};

struct sub_group_place {
  std::uint32_t group;
  std::uint32_t groups;
  std::uint32_t lane;
  std::uint32_t size;
  std::uint32_t max_size;
};

#if defined(__SLUICE_VECTOR_CODE__)

inline std::byte* local_memory_base() noexcept { return __sluice_local_memory(); }

inline void work_group_barrier(const work_item_place& place, memory_scope scope) noexcept {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  if (place.synchronized != nullptr) __sluice_barrier();
}

inline sub_group_place this_sub_group(const work_item_place& place) noexcept {
  const std::uint32_t size = __sluice_sub_group_size();
  // By way of the first lane, so that the compiler sees that all lanes agree.
  const std::uint32_t first = __sluice_shuffle_32(static_cast<std::uint32_t>(place.item), 0);
  return {first / size, (static_cast<std::uint32_t>(place.group_size) + size - 1) / size, __sluice_lane(),
          __sluice_active_lanes(), size};
}

inline void sub_group_barrier(const sub_group_place&, memory_scope scope) noexcept {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  __sluice_sub_group_barrier();
}

inline std::uint32_t shuffle_word(const sub_group_place&, std::uint32_t word, std::uint32_t lane) noexcept {
  return __sluice_shuffle_32(word, lane);
}

/// Uninitialized memory of the work-group, shared by every use of the same `Bytes`.
template <std::size_t Bytes>
void* static_local_memory() noexcept {
  alignas(128) static __thread char bytes[Bytes];
  return bytes;
}

#elif !defined(__SLUICE_OFFLOAD__)

inline std::byte* local_memory_base() noexcept { return host_local_memory; }

__attribute__((always_inline)) inline void work_group_barrier(const work_item_place& place,
                                                              memory_scope scope) {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  if (place.synchronized == nullptr) return;
  *place.synchronized = true;
  suspend_work_item(place.group, place.item);
}

inline sub_group_place this_sub_group(const work_item_place& place) {
  const std::uint32_t size = host_sub_group_size;
  const auto item = static_cast<std::uint32_t>(place.item);
  const auto items = static_cast<std::uint32_t>(place.group_size);
  if (size == 1) return {item, items, 0, 1, 1};
  *place.synchronized = true;
  join_sub_group(place.group, place.item);
  const std::uint32_t from_here = items - item / size * size;
  return {item / size, (items + size - 1) / size, item % size, from_here < size ? from_here : size, size};
}

inline std::uint32_t shuffle_word(const sub_group_place& place, std::uint32_t word,
                                  std::uint32_t lane) noexcept {
  return place.size == 1 ? word : suspend_in_sub_group(word, lane);
}

inline void sub_group_barrier(const sub_group_place& place, memory_scope scope) noexcept {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  shuffle_word(place, 0, 0);
}

#elif defined(__NVPTX__)

#define SLUICE_PTX_REGISTER(name, axis)                                      \
  static_cast<std::uint32_t>(axis == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
                             : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
                                         : __nvvm_read_ptx_sreg_##name##_z())
inline std::size_t local_id_on(int axis) noexcept { return SLUICE_PTX_REGISTER(tid, axis); }
inline std::size_t local_size_on(int axis) noexcept { return SLUICE_PTX_REGISTER(ntid, axis); }
inline std::size_t group_id_on(int axis) noexcept { return SLUICE_PTX_REGISTER(ctaid, axis); }
#undef SLUICE_PTX_REGISTER

inline std::byte* local_memory_base() noexcept { return (std::byte*)__sluice_dynamic_shared; }

inline void work_group_barrier(const work_item_place& place, memory_scope scope) noexcept {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  if (place.synchronized != nullptr) __syncthreads();
}

inline sub_group_place this_sub_group(const work_item_place& place) noexcept {
  constexpr std::uint32_t warp = 32;
  const auto item = static_cast<std::uint32_t>(place.item);
  const auto items = static_cast<std::uint32_t>(place.group_size);
  const std::uint32_t from_here = items - item / warp * warp;
  return {item / warp, (items + warp - 1) / warp, item % warp, from_here < warp ? from_here : warp, warp};
}

/// Lanes that a short warp lacks count as having ended. A mask that is no constant makes each shuffle a loop.
inline constexpr std::uint32_t whole_warp = ~0U;

inline void sub_group_barrier(const sub_group_place&, memory_scope scope) noexcept {
  if (scope > memory_scope::work_group) atomic_fence(memory_order::acq_rel, scope);
  __nvvm_bar_warp_sync(whole_warp);
}

inline std::uint32_t shuffle_word(const sub_group_place&, std::uint32_t word, std::uint32_t lane) noexcept {
  return __nvvm_shfl_sync_idx_i32(whole_warp, word, lane, 31);
}

#else

inline std::size_t local_id_on(int axis) noexcept { return __spirv_BuiltInLocalInvocationId(axis); }
inline std::size_t local_size_on(int axis) noexcept { return __spirv_BuiltInWorkgroupSize(axis); }
inline std::size_t group_id_on(int axis) noexcept { return __spirv_BuiltInWorkgroupId(axis); }
inline std::size_t global_id_on(int axis) noexcept { return __spirv_BuiltInGlobalInvocationId(axis); }

inline std::byte* local_memory_base() noexcept { return (std::byte*)__sluice_local_memory(); }

template <memory_scope Execution>
void control_barrier(memory_scope scope) noexcept {
  // SPIR-V wants constant operands.
  if (scope > Execution) atomic_fence(memory_order::acq_rel, memory_scope::device);
  __spirv_ControlBarrier(spirv_scope(Execution), spirv_scope(Execution),
                         spirv_semantics(memory_order::seq_cst));
}

inline void work_group_barrier(const work_item_place& place, memory_scope scope) noexcept {
  if (place.synchronized != nullptr) control_barrier<memory_scope::work_group>(scope);
}

inline sub_group_place this_sub_group(const work_item_place&) noexcept {
  return {__spirv_BuiltInSubgroupId(), __spirv_BuiltInNumSubgroups(),
          __spirv_BuiltInSubgroupLocalInvocationId(), __spirv_BuiltInSubgroupSize(),
          __spirv_BuiltInSubgroupMaxSize()};
}

inline void sub_group_barrier(const sub_group_place&, memory_scope scope) noexcept {
  control_barrier<memory_scope::sub_group>(scope);
}

inline std::uint32_t shuffle_word(const sub_group_place&, std::uint32_t word, std::uint32_t lane) noexcept {
  return __spirv_SubgroupShuffleINTEL(word, lane);
}

#endif

#if defined(__SLUICE_OFFLOAD__)
/// Uninitialized local memory, shared by every use of the same `Bytes` and `Owner` in a kernel.
template <std::size_t Bytes, typename Owner = void>
void* static_local_memory() noexcept {
  [[clang::loader_uninitialized]] static __attribute__((opencl_local, aligned(128))) char bytes[Bytes];
#if defined(__NVPTX__)
  return (void*)bytes;
#else
  // The offset is always zero, and keeps the address out of constant expressions, where sluice-c++ could
  // not replace the variable by the kernel's own.
  return (void*)(bytes + (local_size_on(0) == 0));
#endif
}

inline void barrier_for_all() noexcept {
  bool synchronized = false;
  work_group_barrier({0, 0, 0, &synchronized}, memory_scope::work_group);
}

inline bool is_first_work_item() noexcept { return (local_id_on(0) | local_id_on(1) | local_id_on(2)) == 0; }

template <typename Body>
void on_each_work_item(const Body& body) {
  __sluice_for_each_work_item([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body,
                              barrier_for_all, is_first_work_item);
}
#endif

/// Of local_memory_base(). OpenCL promises the first too, but Intel's runtime for CPUs gives only the second.
inline constexpr std::size_t usual_local_alignment = 128;
inline constexpr std::size_t least_local_alignment = 16;

/// The first place from `offset` that is aligned for `T`. The offset is a multiple of that alignment.
template <typename T>
T* local_memory_at(std::size_t offset) noexcept {
#if defined(__SLUICE_OFFLOAD__) && !defined(__NVPTX__)
  constexpr std::size_t certain = least_local_alignment;
#else
  constexpr std::size_t certain = usual_local_alignment;
#endif
  std::byte* const base = local_memory_base();
  if constexpr (alignof(T) > certain) offset += -reinterpret_cast<std::uintptr_t>(base) % alignof(T);
  return reinterpret_cast<T*>(base + offset);
}

}  // namespace sycl::detail
