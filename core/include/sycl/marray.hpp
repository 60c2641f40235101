#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/half.hpp>

namespace sycl {

template <typename DataT, std::size_t NumElements>
class marray : public detail::operators::elementwise<marray<DataT, NumElements>> {
  static_assert(NumElements > 0, "an marray has at least one element");

 public:
  using value_type = DataT;
  using reference = DataT&;
  using const_reference = const DataT&;
  using iterator = DataT*;
  using const_iterator = const DataT*;

  constexpr marray() = default;
  explicit constexpr marray(const DataT& value) { *this = value; }
  template <typename First, typename... Others,
            detail::require<detail::fill_exactly<marray, First, Others...>> = 0>
  constexpr marray(const First& first, const Others&... others) {
    DataT* position = detail::append<marray>(elements_, first);
    ((position = detail::append<marray>(position, others)), ...);
  }

  constexpr marray& operator=(const DataT& value) {
    for (DataT& element : elements_) element = value;
    return *this;
  }

  constexpr operator detail::conversion_if<NumElements == 1, DataT>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }
  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }

 private:
  DataT elements_[NumElements]{};
};

template <typename T, typename... U, detail::require<(std::is_same_v<T, U> && ...)> = 0>
marray(T, U...) -> marray<T, sizeof...(U) + 1>;

template <typename T, std::size_t N>
inline constexpr bool detail::has_copyable_parts<marray<T, N>> = is_device_copyable_v<T>;

#define SLUICE_MARRAY_ALIASES(name, T) SLUICE_SIZED_ALIASES(m##name, marray, T)
SLUICE_ALIASED_ELEMENTS(SLUICE_MARRAY_ALIASES)
SLUICE_MARRAY_ALIASES(bool, bool)
#undef SLUICE_MARRAY_ALIASES

}  // namespace sycl
