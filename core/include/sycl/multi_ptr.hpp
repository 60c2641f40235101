#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/type_traits.hpp>

namespace sycl {

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

/// Pointers are generic on every target, so no type carries a decoration.
template <typename T>
struct remove_decoration {
  using type = T;
};
template <typename T>
using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

/// Whether a `From*` may become a `To*` by adding const, or by forgetting the type.
template <typename From, typename To>
inline constexpr bool is_pointee_convertible =
    (std::is_void_v<To> || std::is_same_v<std::remove_const_t<From>, std::remove_const_t<To>>) &&
    (std::is_const_v<To> || !std::is_const_v<From>);

constexpr addrspace space_of(target where) {
  if (where == target::local) return addrspace_local;
  return where == target::constant_buffer ? addrspace::constant_space : addrspace_global;
}

constexpr bool is_global(addrspace space) {
  return space == addrspace_global || space == addrspace::ext_intel_global_device_space ||
         space == addrspace::ext_intel_global_host_space;
}

constexpr bool encloses(addrspace outer, addrspace inner) {
  return outer == inner || (outer == addrspace_global && is_global(inner)) ||
         (outer == addrspace_generic && inner != addrspace::constant_space);
}

}  // namespace detail

/// One template serves the typed, void and legacy interfaces. Comparing and subtracting two multi_ptrs is
/// left to the built-in operators, through the conversion to `pointer`.
template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;

  template <typename T, addrspace From>
  static constexpr bool converts_implicitly =
      detail::is_pointee_convertible<T, ElementType> && detail::encloses(Space, From);
  template <typename T, addrspace From>
  static constexpr bool converts_explicitly =
      !converts_implicitly<T, From> && detail::encloses(From, Space) &&
      (detail::is_pointee_convertible<T, ElementType> ||
       (std::is_void_v<T> && (std::is_const_v<ElementType> || !std::is_const_v<T>)));

 public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  constexpr multi_ptr() noexcept = default;
  constexpr multi_ptr(std::nullptr_t) noexcept {}
  template <bool Legacy = is_legacy, detail::require<!Legacy> = 0>
  constexpr explicit multi_ptr(pointer address) noexcept : address_(address) {}
  template <bool Legacy = is_legacy, detail::require<Legacy> = 0>
  constexpr multi_ptr(pointer address) noexcept : address_(address) {}

  template <typename T, addrspace From, access::decorated D,
            detail::require<converts_implicitly<T, From>> = 0>
  constexpr multi_ptr(const multi_ptr<T, From, D>& other) noexcept : address_(other.get()) {}
  template <typename T, addrspace From, access::decorated D,
            detail::require<converts_explicitly<T, From>> = 0>
  constexpr explicit multi_ptr(const multi_ptr<T, From, D>& other) noexcept
      : address_(static_cast<pointer>(other.get())) {}

  template <typename T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder,
            detail::require<converts_implicitly<std::conditional_t<Mode == access_mode::read, const T, T>,
                                                addrspace::ext_intel_global_device_space>> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, target::device, IsPlaceholder>& source)
      : address_(source.template get_multi_ptr<access::decorated::no>().get()) {}
  template <typename T, int Dimensions, detail::require<converts_implicitly<T, addrspace_local>> = 0>
  multi_ptr(const local_accessor<T, Dimensions>& source)
      : address_(source.template get_multi_ptr<access::decorated::no>().get()) {}
  template <typename T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder,
            detail::require<(Target == target::local || Target == target::constant_buffer) &&
                            converts_implicitly<T, detail::space_of(Target)>> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, Target, IsPlaceholder>& source)
      : address_(const_cast<T*>(static_cast<const T*>(source.get_pointer()))) {}

  constexpr reference operator[](difference_type index) const { return address_[index]; }
  constexpr reference operator*() const { return *address_; }
  constexpr pointer operator->() const noexcept { return address_; }
  constexpr pointer get() const noexcept { return address_; }
  constexpr pointer get_raw() const noexcept { return address_; }
  constexpr pointer get_decorated() const noexcept { return address_; }
  constexpr operator pointer() const noexcept { return address_; }

  void prefetch([[maybe_unused]] std::size_t num_elements) const noexcept {
#ifndef __SLUICE_OFFLOAD__
    // The hardware's prefetcher follows on from the first line.
    if (num_elements > 0) __builtin_prefetch(address_);
#endif
  }

  friend constexpr multi_ptr& operator+=(multi_ptr& p, difference_type n) noexcept {
    p.address_ += n;
    return p;
  }
  friend constexpr multi_ptr& operator-=(multi_ptr& p, difference_type n) noexcept { return p += -n; }
  friend constexpr multi_ptr operator+(multi_ptr p, difference_type n) noexcept { return p += n; }
  friend constexpr multi_ptr operator+(difference_type n, multi_ptr p) noexcept { return p += n; }
  friend constexpr multi_ptr operator-(multi_ptr p, difference_type n) noexcept { return p -= n; }
  friend constexpr multi_ptr& operator++(multi_ptr& p) noexcept { return p += 1; }
  friend constexpr multi_ptr& operator--(multi_ptr& p) noexcept { return p -= 1; }
  friend constexpr multi_ptr operator++(multi_ptr& p, int) noexcept { return ++p - 1; }
  friend constexpr multi_ptr operator--(multi_ptr& p, int) noexcept { return --p + 1; }

#define SLUICE_COMPARE_WITH_NULL(op)                                     \
  friend bool operator op(const multi_ptr& p, std::nullptr_t) noexcept { \
    return p.bits() op multi_ptr().bits();                               \
  }                                                                      \
  friend bool operator op(std::nullptr_t, const multi_ptr& p) noexcept { \
    return multi_ptr().bits() op p.bits();                               \
  }
  SLUICE_COMPARE_WITH_NULL(==)
  SLUICE_COMPARE_WITH_NULL(!=)
  SLUICE_COMPARE_WITH_NULL(<)
  SLUICE_COMPARE_WITH_NULL(>)
  SLUICE_COMPARE_WITH_NULL(<=)
  SLUICE_COMPARE_WITH_NULL(>=)
#undef SLUICE_COMPARE_WITH_NULL

 private:
  std::uintptr_t bits() const noexcept { return reinterpret_cast<std::uintptr_t>(address_); }

  pointer address_ = nullptr;
};

template <typename T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read && Target != target::local, const T, T>,
                 detail::space_of(Target), access::decorated::no>;
template <typename T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, addrspace_local, access::decorated::no>;

/// Null when `pointer` lies in another address space of a CUDA device. Other devices reach all their memory
/// through a pointer of any space.
template <access::address_space Space, access::decorated DecorateAddress, typename ElementType>
multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType* pointer) noexcept {
#if defined(__SLUICE_OFFLOAD__) && defined(__NVPTX__)
  if (detail::is_global(Space) && !__nvvm_isspacep_global(pointer)) return nullptr;
  if (Space == addrspace_local && !__nvvm_isspacep_shared(pointer)) return nullptr;
  if (Space == addrspace_private && !__nvvm_isspacep_local(pointer)) return nullptr;
#endif
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer);
}

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
multi_ptr<ElementType, Space, DecorateAddress> make_ptr(ElementType* pointer) noexcept {
  return address_space_cast<Space, DecorateAddress>(pointer);
}

#define SLUICE_POINTER_ALIASES(space)                                                        \
  template <typename ElementType, access::decorated IsDecorated = access::decorated::legacy> \
  using space##_ptr = multi_ptr<ElementType, addrspace::space##_space, IsDecorated>;         \
  template <typename ElementType>                                                            \
  using raw_##space##_ptr = space##_ptr<ElementType, access::decorated::no>;                 \
  template <typename ElementType>                                                            \
  using decorated_##space##_ptr = space##_ptr<ElementType, access::decorated::yes>;
SLUICE_POINTER_ALIASES(global)
SLUICE_POINTER_ALIASES(local)
SLUICE_POINTER_ALIASES(private)
SLUICE_POINTER_ALIASES(generic)
#undef SLUICE_POINTER_ALIASES

template <typename ElementType>
using constant_ptr = multi_ptr<ElementType, addrspace::constant_space, access::decorated::legacy>;

}  // namespace sycl
