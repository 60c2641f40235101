#pragma once

#include <cstddef>

#include <sycl/id.hpp>
#include <sycl/range.hpp>

namespace sycl {

namespace detail {
/// Makes the objects that only the runtime may construct.
struct index_factory {
  template <typename T, typename... Arguments>
  static constexpr T make(const Arguments&... arguments) noexcept {
    return T(arguments...);
  }
};
}  // namespace detail

template <int Dimensions, bool WithOffset>
class item {
 public:
  static constexpr int dimensions = Dimensions;

  item() = delete;

  constexpr id<Dimensions> get_id() const noexcept { return index_; }
  constexpr std::size_t get_id(int dimension) const noexcept { return index_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return index_[dimension]; }
  constexpr range<Dimensions> get_range() const noexcept { return extent_; }
  constexpr std::size_t get_range(int dimension) const noexcept { return extent_[dimension]; }
  constexpr std::size_t get_linear_id() const noexcept {
    return detail::linearize(index_ - offset_, extent_);
  }

  template <bool Available = WithOffset, std::enable_if_t<Available, int> = 0>
  constexpr id<Dimensions> get_offset() const noexcept {
    return offset_;
  }

  constexpr operator detail::conversion_if<!WithOffset, item<Dimensions, true>, 1>() const noexcept {
    return detail::index_factory::make<item<Dimensions, true>>(index_, extent_);
  }
  constexpr operator detail::conversion_if<Dimensions == 1, std::size_t>() const noexcept {
    return index_[0];
  }

  friend constexpr bool operator==(const item& a, const item& b) noexcept {
    return a.index_ == b.index_ && a.extent_ == b.extent_ && a.offset_ == b.offset_;
  }
  friend constexpr bool operator!=(const item& a, const item& b) noexcept { return !(a == b); }

 private:
  friend detail::index_factory;
  /// `index` includes the offset.
  constexpr item(const id<Dimensions>& index, const range<Dimensions>& extent,
                 const id<Dimensions>& offset = {}) noexcept
      : index_(index), extent_(extent), offset_(offset) {}

  id<Dimensions> index_;
  range<Dimensions> extent_;
  id<Dimensions> offset_;
};

}  // namespace sycl
