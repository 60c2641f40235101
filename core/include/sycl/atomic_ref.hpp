#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/atomic_operations.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {

template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert((detail::is_number<T> || std::is_pointer_v<T>) && sizeof(T) <= 8 && !std::is_const_v<T>,
                "atomic_ref needs a modifiable integer, floating-point number or pointer");
  static_assert(AddressSpace != access::address_space::private_space &&
                    AddressSpace != access::address_space::constant_space,
                "atomic_ref needs global, local or generic memory");

  using operation = detail::operation;

 public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = detail::atomics::read_part(DefaultOrder);
  static constexpr memory_order default_write_order = detail::atomics::write_part(DefaultOrder);
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) noexcept : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return is_always_lock_free; }

  void store(T operand, memory_order order = default_write_order,
             memory_scope scope = DefaultScope) const noexcept {
    detail::atomics::store(object_, operand, order, scope);
  }
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }
  T load(memory_order order = default_read_order, memory_scope scope = DefaultScope) const noexcept {
    return detail::atomics::load(object_, order, scope);
  }
  operator T() const noexcept { return load(); }
  T exchange(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept {
    return detail::atomics::exchange(object_, operand, order, scope);
  }

#define SLUICE_COMPARE_EXCHANGE(name)                                                                     \
  bool name(T& expected, T desired, memory_order success, memory_order failure,                           \
            memory_scope scope = DefaultScope) const noexcept {                                           \
    return detail::atomics::compare_exchange(object_, expected, desired, success, failure, scope);        \
  }                                                                                                       \
  bool name(T& expected, T desired, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) \
      const noexcept {                                                                                    \
    return name(expected, desired, order, order, scope);                                                  \
  }
  SLUICE_COMPARE_EXCHANGE(compare_exchange_weak)
  SLUICE_COMPARE_EXCHANGE(compare_exchange_strong)
#undef SLUICE_COMPARE_EXCHANGE

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    if constexpr (std::is_pointer_v<T>) {
      const auto bytes = static_cast<detail::bits_t<T>>(operand) * sizeof(std::remove_pointer_t<T>);
      return reinterpret_cast<T>(
          fetch<operation::plus>(detail::atomics::bits_at(object_), bytes, order, scope));
    } else {
      return fetch<operation::plus>(object_, operand, order, scope);
    }
  }
  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = DefaultScope) const noexcept {
    return fetch_add(detail::atomics::negated(operand), order, scope);
  }
  T operator+=(difference_type operand) const noexcept {
    if constexpr (std::is_pointer_v<T>) {
      return fetch_add(operand) + operand;
    } else {
      return detail::atomics::combine<operation::plus>(fetch_add(operand), operand);
    }
  }
  T operator-=(difference_type operand) const noexcept { return *this += detail::atomics::negated(operand); }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }

#define SLUICE_FETCH(name, op, available)                                                                  \
  template <typename U = T, detail::require<available<U>> = 0>                                             \
  T name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope) const noexcept { \
    return fetch<operation::op>(object_, operand, order, scope);                                           \
  }
  SLUICE_FETCH(fetch_and, bit_and, std::is_integral_v)
  SLUICE_FETCH(fetch_or, bit_or, std::is_integral_v)
  SLUICE_FETCH(fetch_xor, bit_xor, std::is_integral_v)
  SLUICE_FETCH(fetch_min, minimum, detail::is_number)
  SLUICE_FETCH(fetch_max, maximum, detail::is_number)
#undef SLUICE_FETCH

  T operator&=(T operand) const noexcept { return static_cast<T>(fetch_and(operand) & operand); }
  T operator|=(T operand) const noexcept { return static_cast<T>(fetch_or(operand) | operand); }
  T operator^=(T operand) const noexcept { return static_cast<T>(fetch_xor(operand) ^ operand); }

 private:
  template <operation Op, typename U>
  static U fetch(U* object, U operand, memory_order order, memory_scope scope) noexcept {
    if constexpr (AddressSpace == access::address_space::local_space) {
      return detail::atomics::fetch_in_local_memory<Op>(object, operand, order, scope);
    } else {
      return detail::atomics::fetch<Op>(object, operand, order, scope);
    }
  }

  T* object_;
};

}  // namespace sycl
