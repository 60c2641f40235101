#pragma once

#include <cstddef>

#include <sycl/access.hpp>
#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

template <int Dimensions = 1>
class nd_item : public detail::group_copies<nd_item<Dimensions>> {
 public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  id<Dimensions> get_global_id() const noexcept { return position_ + offset_; }
  std::size_t get_global_id(int dimension) const noexcept {
    return position_[dimension] + offset_[dimension];
  }
  std::size_t get_global_linear_id() const noexcept {
    return detail::linearize(position_, get_global_range());
  }
  id<Dimensions> get_local_id() const noexcept { return group_.get_local_id(); }
  std::size_t get_local_id(int dimension) const noexcept { return group_.get_local_id(dimension); }
  std::size_t get_local_linear_id() const noexcept { return group_.get_local_linear_id(); }

  group<Dimensions> get_group() const noexcept { return group_; }
  std::size_t get_group(int dimension) const noexcept { return group_[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return group_.get_group_linear_id(); }
  sub_group get_sub_group() const noexcept {
    return detail::index_factory::make<sub_group>(detail::this_sub_group(place_of(group_)));
  }

  range<Dimensions> get_group_range() const noexcept { return group_.get_group_range(); }
  std::size_t get_group_range(int dimension) const noexcept { return group_.get_group_range(dimension); }
  range<Dimensions> get_global_range() const noexcept { return group_.get_global_range(); }
  std::size_t get_global_range(int dimension) const noexcept { return group_.get_global_range(dimension); }
  range<Dimensions> get_local_range() const noexcept { return group_.get_local_range(); }
  std::size_t get_local_range(int dimension) const noexcept { return group_.get_local_range(dimension); }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), offset_};
  }

  // The barrier and fence of SYCL 1.2.1.
  void barrier(access::fence_space = access::fence_space::global_and_local) const { group_barrier(group_); }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space space = access::fence_space::global_and_local) const noexcept {
    group_.mem_fence(space);
  }

  friend bool operator==(const nd_item& a, const nd_item& b) noexcept {
    return a.group_ == b.group_ && a.position_ == b.position_ && a.offset_ == b.offset_;
  }
  friend bool operator!=(const nd_item& a, const nd_item& b) noexcept { return !(a == b); }

  friend detail::work_item_place place_of(const nd_item& item) noexcept { return place_of(item.group_); }

 private:
  friend detail::index_factory;
  /// `position` is the global id without the offset.
  nd_item(const group<Dimensions>& g, const id<Dimensions>& position, const id<Dimensions>& offset) noexcept
      : group_(g), position_(position), offset_(offset) {}

  group<Dimensions> group_;
  id<Dimensions> position_;
  id<Dimensions> offset_;
};

}  // namespace sycl
