#pragma once

#if defined(__SLUICE_OFFLOAD__) && !defined(__NVPTX__)
void __spirv_MemoryBarrier(int scope, int semantics);  // NOLINT(bugprone-reserved-identifier)
#endif

namespace sycl {

enum class memory_order { relaxed, acquire, release, acq_rel, seq_cst };

inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;

enum class memory_scope { work_item, sub_group, work_group, device, system };

inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

namespace detail {

/// The order as the compiler's `__atomic` builtins spell it.
constexpr int builtin_order(memory_order order) noexcept {
  switch (order) {
    case memory_order::relaxed: return __ATOMIC_RELAXED;
    case memory_order::acquire: return __ATOMIC_ACQUIRE;
    case memory_order::release: return __ATOMIC_RELEASE;
    case memory_order::acq_rel: return __ATOMIC_ACQ_REL;
    default: return __ATOMIC_SEQ_CST;
  }
}

/// SPIR-V's Scope operand, which counts from CrossDevice (0) down to Invocation (4).
constexpr int spirv_scope(memory_scope scope) noexcept {
  return static_cast<int>(memory_scope::system) - static_cast<int>(scope);
}

/// SPIR-V's Memory Semantics operand, for local and global memory alike.
constexpr int spirv_semantics(memory_order order) noexcept {
  constexpr int all_memory = 0x100 | 0x200;
  return order == memory_order::relaxed ? 0 : (1 << static_cast<int>(order)) | all_memory;
}

}  // namespace detail

inline void atomic_fence(memory_order order, [[maybe_unused]] memory_scope scope) noexcept {
  if (order == memory_order::relaxed) return;
#if !defined(__SLUICE_OFFLOAD__)
  __atomic_thread_fence(detail::builtin_order(order));
#elif defined(__NVPTX__)
  if (scope == memory_scope::system) {
    __nvvm_membar_sys();
  } else if (scope == memory_scope::device) {
    __nvvm_membar_gl();
  } else {
    __nvvm_membar_cta();
  }
#else
  // The operands have to be constants.
  constexpr int semantics = detail::spirv_semantics(memory_order::seq_cst);
  constexpr int all_devices = detail::spirv_scope(memory_scope::system);
  constexpr int device = detail::spirv_scope(memory_scope::device);
  constexpr int work_group = detail::spirv_scope(memory_scope::work_group);
  if (scope == memory_scope::system) {
    __spirv_MemoryBarrier(all_devices, semantics);
  } else if (scope == memory_scope::device) {
    __spirv_MemoryBarrier(device, semantics);
  } else {
    __spirv_MemoryBarrier(work_group, semantics);
  }
#endif
}

}  // namespace sycl
