#pragma once

#include <cstdint>
#include <type_traits>

#include <sycl/detail/type_traits.hpp>
#include <sycl/functional.hpp>
#include <sycl/memory_model.hpp>

// Every atomic access of every target passes through this file.
//
// LLVM's PTX back end drops the order and scope of a read-modify-write, and its SPIR-V back end turns atomic
// loads and stores into plain ones. So on devices each access is relaxed, and fences around it give the
// order.

#if defined(__SLUICE_OFFLOAD__) && !defined(__NVPTX__)
#define SLUICE_DECLARE_ATOMICS(T)                                  \
  T __spirv_AtomicLoad(const T*, int scope, int semantics);        \
  void __spirv_AtomicStore(T*, int scope, int semantics, T value); \
  T __spirv_AtomicCompareExchange(T*, int scope, int if_equal, int if_unequal, T value, T comparator);
SLUICE_DECLARE_ATOMICS(std::uint32_t)
SLUICE_DECLARE_ATOMICS(std::uint64_t)
#undef SLUICE_DECLARE_ATOMICS

// The scope operand has to be a constant.
#define SLUICE_SPIRV_ATOMIC(name, object, scope, ...)                                                      \
  ((scope) == memory_scope::system ? __spirv_Atomic##name(bits_at(object), spirv_all_devices, __VA_ARGS__) \
                                   : __spirv_Atomic##name(bits_at(object), spirv_device, __VA_ARGS__))
#endif

namespace sycl::detail::atomics {

inline constexpr int spirv_all_devices = spirv_scope(memory_scope::system);
inline constexpr int spirv_device = spirv_scope(memory_scope::device);

/// The parts of an order that a read and a write can have.
constexpr memory_order read_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::acquire;
  return order == memory_order::release ? memory_order::relaxed : order;
}
constexpr memory_order write_part(memory_order order) noexcept {
  if (order == memory_order::acq_rel) return memory_order::release;
  return order == memory_order::acquire ? memory_order::relaxed : order;
}

/// Gives its order to the access made during its life.
class ordering {
 public:
#ifdef __SLUICE_OFFLOAD__
  ordering(memory_order order, memory_scope scope) noexcept : order_(order), scope_(scope) {
    atomic_fence(write_part(order_), scope_);
  }
  ~ordering() { atomic_fence(read_part(order_), scope_); }

  int scope() const noexcept {
    if (scope_ == memory_scope::system) return __MEMORY_SCOPE_SYSTEM;
    return scope_ == memory_scope::device ? __MEMORY_SCOPE_DEVICE : __MEMORY_SCOPE_WRKGRP;
  }
#define SLUICE_ATOMIC(ordered, name, ...) \
  __scoped_atomic_##name(__VA_ARGS__, __ATOMIC_RELAXED, (ordered).scope())
#else
  ordering(memory_order order, memory_scope) noexcept : order_(order) {}

  int order() const noexcept { return builtin_order(order_); }
#define SLUICE_ATOMIC(ordered, name, ...) __atomic_##name(__VA_ARGS__, (ordered).order())
#endif

 private:
  memory_order order_;
#ifdef __SLUICE_OFFLOAD__
  memory_scope scope_;
#endif
};

/// All but arithmetic is done on an object's bits.
template <typename T>
bits_t<T>* bits_at(T* object) noexcept {
  return reinterpret_cast<bits_t<T>*>(object);
}

template <typename T>
T load(T* object, memory_order order, memory_scope scope) noexcept {
  const ordering ordered(read_part(order), scope);
#ifdef SLUICE_SPIRV_ATOMIC
  return sycl::bit_cast<T>(SLUICE_SPIRV_ATOMIC(Load, object, scope, 0));
#else
  return sycl::bit_cast<T>(SLUICE_ATOMIC(ordered, load_n, bits_at(object)));
#endif
}

template <typename T>
void store(T* object, T value, memory_order order, memory_scope scope) noexcept {
  const ordering ordered(write_part(order), scope);
  const auto bits = sycl::bit_cast<bits_t<T>>(value);
#ifdef SLUICE_SPIRV_ATOMIC
  SLUICE_SPIRV_ATOMIC(Store, object, scope, 0, bits);
#else
  SLUICE_ATOMIC(ordered, store_n, bits_at(object), bits);
#endif
}

/// Never fails spuriously.
template <typename T>
bool compare_exchange(T* object, T& expected, T desired, memory_order success, memory_order failure,
                      memory_scope scope) noexcept {
  const memory_order order = read_part(failure) > read_part(success) ? memory_order::seq_cst : success;
  const ordering ordered(order, scope);
  auto seen = sycl::bit_cast<bits_t<T>>(expected);
  const auto bits = sycl::bit_cast<bits_t<T>>(desired);
#ifdef SLUICE_SPIRV_ATOMIC
  const auto comparator = seen;
  seen = SLUICE_SPIRV_ATOMIC(CompareExchange, object, scope, 0, 0, bits, comparator);
  const bool exchanged = seen == comparator;
#elif defined(__SLUICE_OFFLOAD__)
  const bool exchanged =
      SLUICE_ATOMIC(ordered, compare_exchange_n, bits_at(object), &seen, bits, false, __ATOMIC_RELAXED);
#else
  const bool exchanged = __atomic_compare_exchange_n(bits_at(object), &seen, bits, false, ordered.order(),
                                                     builtin_order(read_part(order)));
#endif
  if (!exchanged) expected = sycl::bit_cast<T>(seen);
  return exchanged;
}

/// Replaces the object's value by `change(value)`, and returns the value replaced.
template <typename T, typename Change>
T update(T* object, Change change, memory_order order, memory_scope scope) noexcept {
  T seen = load(object, memory_order::relaxed, scope);
  while (!compare_exchange(object, seen, change(seen), order, memory_order::relaxed, scope)) {
  }
  return seen;
}

#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
template <typename T>
T add_in_system_scope(T* object, T operand) noexcept {
  T old;
#define SLUICE_ADD(type, reg) \
  asm volatile("atom.sys.add." type " %0, [%1], %2;" : "=" reg(old) : "l"(object), reg(operand) : "memory")
  if constexpr (std::is_same_v<T, float>) {
    SLUICE_ADD("f32", "f");
  } else if constexpr (std::is_same_v<T, double>) {
    SLUICE_ADD("f64", "d");
  } else if constexpr (sizeof(T) == 4) {
    SLUICE_ADD("u32", "r");
  } else {
    SLUICE_ADD("u64", "l");
  }
#undef SLUICE_ADD
  return old;
}
inline constexpr bool adds_floats = true;
/// Whether the compiler's read-modify-write builtins are atomic in the scope. Its compare-and-swap always is.
constexpr bool builtins_reach(memory_scope scope) noexcept { return scope != memory_scope::system; }
#else
#if defined(__SLUICE_VECTOR_CODE__)
inline constexpr bool adds_floats = true;
#else
inline constexpr bool adds_floats = false;
#endif
constexpr bool builtins_reach(memory_scope) noexcept { return true; }
#endif

template <typename T>
T exchange(T* object, T value, memory_order order, memory_scope scope) noexcept {
  if (!builtins_reach(scope)) return update(object, [value](T) { return value; }, order, scope);
  const ordering ordered(order, scope);
  return sycl::bit_cast<T>(
      SLUICE_ATOMIC(ordered, exchange_n, bits_at(object), sycl::bit_cast<bits_t<T>>(value)));
}

/// The value that fetch<Op> stores. Integers wrap around.
template <operation Op, typename T>
constexpr T combine(T a, T b) noexcept {
  if constexpr (Op == operation::minimum || Op == operation::maximum) {
    return extreme<Op == operation::maximum>(a, b);
  } else if constexpr (is_floating<T>) {
    return a + b;
  } else if constexpr (Op == operation::plus) {
    return static_cast<T>(static_cast<bits_t<T>>(a) + static_cast<bits_t<T>>(b));
  } else {
    return static_cast<T>(Op == operation::bit_and ? a & b : Op == operation::bit_or ? a | b : a ^ b);
  }
}

template <typename T>
constexpr T negated(T value) noexcept {
  if constexpr (is_floating<T>) {
    return -value;
  } else {
    return static_cast<T>(0U - static_cast<bits_t<T>>(value));
  }
}

template <operation Op, typename T>
T fetch(T* object, T operand, memory_order order, memory_scope scope) noexcept {
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  if constexpr (Op == operation::plus && sizeof(T) >= 4) {
    if (!builtins_reach(scope)) {
      const ordering ordered(order, scope);
      return add_in_system_scope(object, operand);
    }
  }
#endif
  if constexpr (std::is_integral_v<T> || (adds_floats && Op == operation::plus && sizeof(T) >= 4)) {
    if (builtins_reach(scope)) {
      const ordering ordered(order, scope);
      if constexpr (Op == operation::plus) return SLUICE_ATOMIC(ordered, fetch_add, object, operand);
      if constexpr (Op == operation::bit_and) return SLUICE_ATOMIC(ordered, fetch_and, object, operand);
      if constexpr (Op == operation::bit_or) return SLUICE_ATOMIC(ordered, fetch_or, object, operand);
      if constexpr (Op == operation::bit_xor) return SLUICE_ATOMIC(ordered, fetch_xor, object, operand);
#ifdef __SLUICE_OFFLOAD__
      if constexpr (Op == operation::minimum) return SLUICE_ATOMIC(ordered, fetch_min, object, operand);
      if constexpr (Op == operation::maximum) return SLUICE_ATOMIC(ordered, fetch_max, object, operand);
#endif
    }
  }
  if constexpr (Op == operation::minimum || Op == operation::maximum) {
    // Most candidates lose, and a read leaves the cache line shared.
    if (order == memory_order::relaxed) {
      const T seen = load(object, order, scope);
      if (Op == operation::minimum ? seen <= operand : seen >= operand) return seen;
    }
  }
  return update(object, [operand](T value) { return combine<Op>(value, operand); }, order, scope);
}

template <operation Op, typename T>
T fetch_in_local_memory(T* object, T operand, memory_order order, memory_scope scope) noexcept {
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_VECTOR_CODE__)
  return fetch<Op>(object, operand, order,
                   scope < memory_scope::work_group ? scope : memory_scope::work_group);
#else
  // The items of a work-group take turns on one thread, so the bus needs no lock.
  const T old = load(object, order, scope);
  store(object, combine<Op>(old, operand), order, scope);
  return old;
#endif
}

#undef SLUICE_ATOMIC
#undef SLUICE_SPIRV_ATOMIC

}  // namespace sycl::detail::atomics
