#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/swizzle.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/half.hpp>

namespace sycl {

using byte = std::uint8_t;

// The short names of SYCL 1.2.1.
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

/// Trivial, like a scalar: `vec v;` leaves the elements uninitialized and `vec v{};` zeroes them.
template <typename DataT, int NumElements>
class vec : public detail::operators::vec_interface<vec<DataT, NumElements>, DataT, NumElements> {
  static_assert(detail::is_vec_element<DataT>,
                "the elements of a vec are arithmetic, half, bfloat16 or std::byte");

  static constexpr int stored = NumElements == 3 ? 4 : NumElements;
  static constexpr std::size_t alignment = sizeof(DataT) * stored < 64 ? sizeof(DataT) * stored : 64;

 public:
  vec() = default;
  template <int N = NumElements, detail::require<N == 1> = 0>
  constexpr vec(const DataT& value) : elements_{value} {}
  template <int N = NumElements, detail::require<(N > 1)> = 0>
  explicit constexpr vec(const DataT& value) : elements_{} {
    *this = value;
  }
  template <typename First, typename... Others,
            detail::require<detail::fill_exactly<vec, First, Others...>> = 0>
  constexpr vec(const First& first, const Others&... others) : elements_{} {
    DataT* position = detail::append<vec>(elements_, first);
    ((position = detail::append<vec>(position, others)), ...);
  }
  template <typename T, bool Distinct, detail::require<std::is_same_v<const T, const DataT>> = 0>
  constexpr vec(const detail::operators::swizzled_vec<T, NumElements, Distinct>& view)
      : vec(detail::transform<vec>([](DataT element) { return element; }, view)) {}

  template <typename T, detail::require<std::is_convertible_v<const T&, DataT>> = 0>
  constexpr vec& operator=(const T& value) {
    const auto element = static_cast<DataT>(value);
    for (int i = 0; i < NumElements; ++i) elements_[i] = element;
    return *this;
  }

  constexpr DataT& operator[](int index) noexcept { return elements_[index]; }
  constexpr const DataT& operator[](int index) const noexcept { return elements_[index]; }

  template <access::address_space = access::address_space::generic_space,
            access::decorated = access::decorated::legacy>
  void load(std::size_t offset, const DataT* pointer) {
    for (int i = 0; i < NumElements; ++i) elements_[i] = pointer[offset * NumElements + i];
  }
  /// As DPC++ allows.
  template <typename Accessor, typename = typename Accessor::template accessor_ptr<access::decorated::no>>
  void load(std::size_t offset, const Accessor& from) {
    load(offset, from.template get_multi_ptr<access::decorated::no>().get());
  }

 private:
  friend detail::operators::vec_interface<vec, DataT, NumElements>;

  template <int Count, bool Distinct>
  constexpr detail::operators::swizzled_vec<DataT, Count, Distinct> view(
      detail::index_list indexes) noexcept {
    return {elements_, indexes};
  }
  template <int Count, bool Distinct>
  constexpr detail::operators::swizzled_vec<const DataT, Count, Distinct> view(
      detail::index_list indexes) const noexcept {
    return {elements_, indexes};
  }

  alignas(alignment) DataT elements_[stored];
};

template <typename T, typename... U, detail::require<(std::is_same_v<T, U> && ...)> = 0>
vec(T, U...) -> vec<T, sizeof...(U) + 1>;
template <typename T, int Size, bool Distinct>
vec(detail::operators::swizzled_vec<T, Size, Distinct>) -> vec<std::remove_const_t<T>, Size>;

#define SLUICE_VEC_ALIASES(name, T) SLUICE_SIZED_ALIASES(name, vec, T)
SLUICE_ALIASED_ELEMENTS(SLUICE_VEC_ALIASES)
SLUICE_VEC_ALIASES(schar, schar)
SLUICE_VEC_ALIASES(longlong, longlong)
SLUICE_VEC_ALIASES(ulonglong, ulonglong)
#undef SLUICE_VEC_ALIASES

}  // namespace sycl
