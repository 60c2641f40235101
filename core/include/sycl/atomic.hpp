#pragma once

#include <sycl/access.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

/// The operations that take one operand, as `F(name)`.
#define SLUICE_ATOMIC_UPDATES(F) \
  F(exchange) F(fetch_add) F(fetch_sub) F(fetch_and) F(fetch_or) F(fetch_xor) F(fetch_min) F(fetch_max)

/// The atomic type of SYCL 1.2.1.
template <typename T, access::address_space AddressSpace = access::address_space::global_space>
class atomic {
 public:
  using value_type = T;

  template <typename PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer)
      : object_(reinterpret_cast<T*>(pointer.get())) {
    static_assert(sizeof(PointerT) == sizeof(T), "the pointer's element and the atomic differ in size");
  }

  void store(T operand, memory_order order = memory_order::relaxed) const {
    reference().store(operand, order);
  }
  T load(memory_order order = memory_order::relaxed) const { return reference().load(order); }
  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const {
    return reference().compare_exchange_strong(expected, desired, success, failure);
  }

#define SLUICE_MEMBER(name)                                             \
  T name(T operand, memory_order order = memory_order::relaxed) const { \
    return reference().name(operand, order);                            \
  }
  SLUICE_ATOMIC_UPDATES(SLUICE_MEMBER)
#undef SLUICE_MEMBER

 private:
  auto reference() const {
    return atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>(*object_);
  }

  T* object_;
};

template <typename T, access::address_space Space>
void atomic_store(atomic<T, Space> object, typename atomic<T, Space>::value_type operand,
                  memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}

template <typename T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <typename T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T& expected,
                                    typename atomic<T, Space>::value_type desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define SLUICE_FUNCTION(name)                                                             \
  template <typename T, access::address_space Space>                                      \
  T atomic_##name(atomic<T, Space> object, typename atomic<T, Space>::value_type operand, \
                  memory_order order = memory_order::relaxed) {                           \
    return object.name(operand, order);                                                   \
  }
SLUICE_ATOMIC_UPDATES(SLUICE_FUNCTION)
#undef SLUICE_FUNCTION
#undef SLUICE_ATOMIC_UPDATES

}  // namespace sycl
