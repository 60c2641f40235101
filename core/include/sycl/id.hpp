#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/index_array.hpp>
#include <sycl/detail/type_traits.hpp>
#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true>
class item;

template <int Dimensions = 1>
class id : public detail::index_array<id<Dimensions>, Dimensions> {
  using base = detail::index_array<id, Dimensions>;

 public:
  constexpr id() noexcept : base(0) {}
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  constexpr id(std::size_t dim0) noexcept : base(dim0) {}
  template <int D = Dimensions, std::enable_if_t<D == 2, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int D = Dimensions, std::enable_if_t<D == 3, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept : base(dim0, dim1, dim2) {}

  constexpr id(const range<Dimensions>& extent) noexcept : base(extent[0]) {
    if constexpr (Dimensions > 1) (*this)[1] = extent[1];
    if constexpr (Dimensions > 2) (*this)[2] = extent[2];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& position) noexcept : id(position.get_id()) {}

  constexpr operator detail::conversion_if<Dimensions == 1, std::size_t>() const noexcept {
    return this->get(0);
  }
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

/// The position of `index` when `extent` is laid out with its last dimension varying fastest.
template <int Dimensions>
constexpr std::size_t linearize(const id<Dimensions>& index, const range<Dimensions>& extent) noexcept {
  std::size_t linear = index[0];
  if constexpr (Dimensions > 1) linear = linear * extent[1] + index[1];
  if constexpr (Dimensions > 2) linear = linear * extent[2] + index[2];
  return linear;
}

/// The inverse of linearize.
template <int Dimensions>
constexpr id<Dimensions> delinearize(std::size_t linear, const range<Dimensions>& extent) noexcept {
  id<Dimensions> index;
  if constexpr (Dimensions > 2) {
    index[2] = linear % extent[2];
    linear /= extent[2];
  }
  if constexpr (Dimensions > 1) {
    index[1] = linear % extent[1];
    linear /= extent[1];
  }
  index[0] = linear;
  return index;
}

}  // namespace detail
}  // namespace sycl
