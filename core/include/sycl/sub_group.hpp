#pragma once

#include <cstdint>

#include <sycl/access.hpp>
#include <sycl/detail/collectives.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/item.hpp>

namespace sycl {

/// A warp on CUDA, the driver's sub-group on SPIR-V devices, and a vector on the TBB device.
class sub_group {
 public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  id<1> get_group_id() const noexcept { return place_.group; }
  id<1> get_local_id() const noexcept { return place_.lane; }
  range<1> get_local_range() const noexcept { return place_.size; }
  range<1> get_group_range() const noexcept { return place_.groups; }
  range<1> get_max_local_range() const noexcept { return place_.max_size; }
  std::uint32_t get_group_linear_id() const noexcept { return place_.group; }
  std::uint32_t get_local_linear_id() const noexcept { return place_.lane; }
  std::uint32_t get_group_linear_range() const noexcept { return place_.groups; }
  std::uint32_t get_local_linear_range() const noexcept { return place_.size; }
  bool leader() const noexcept { return place_.lane == 0; }

  // The functions that sub-groups had while they were an extension.
  void barrier(access::fence_space = access::fence_space::global_and_local) const {
    detail::sub_group_barrier(place_, fence_scope);
  }
  template <typename T>
  T shuffle(T x, id<1> source) const {
    return detail::broadcast(place_, x, source[0] < place_.size ? source[0] : place_.lane);
  }
  template <typename T>
  T shuffle_down(T x, std::uint32_t delta) const {
    return shuffle(x, place_.lane + delta);
  }
  template <typename T>
  T shuffle_up(T x, std::uint32_t delta) const {
    return shuffle(x, place_.lane - delta);
  }
  template <typename T>
  T shuffle_xor(T x, id<1> mask) const {
    return shuffle(x, place_.lane ^ mask[0]);
  }

  friend bool operator==(const sub_group& a, const sub_group& b) noexcept {
    return a.place_.group == b.place_.group && a.place_.size == b.place_.size;
  }
  friend bool operator!=(const sub_group& a, const sub_group& b) noexcept { return !(a == b); }

  friend detail::sub_group_place place_of(const sub_group& group) noexcept { return group.place_; }

 private:
  friend detail::index_factory;
  explicit sub_group(const detail::sub_group_place& place) noexcept : place_(place) {}

  detail::sub_group_place place_;
};

}  // namespace sycl
