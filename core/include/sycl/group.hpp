#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/checker_hooks.hpp>
#include <sycl/detail/index_walk.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/device_event.hpp>
#include <sycl/h_item.hpp>
#include <sycl/item.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

template <typename T, int Dimensions>
class private_memory;

namespace detail {

/// Where a device takes private_memory objects from, as offsets into local memory.
struct private_arena {
  std::size_t next;
  std::size_t end;
};

}  // namespace detail

template <int Dimensions = 1>
class group : public detail::group_copies<group<Dimensions>> {
 public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return group_id_; }
  std::size_t get_group_id(int dimension) const noexcept { return group_id_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return group_id_[dimension]; }
  id_type get_local_id() const noexcept { return local_id_; }
  std::size_t get_local_id(int dimension) const noexcept { return local_id_[dimension]; }
  range_type get_local_range() const noexcept { return local_range_; }
  std::size_t get_local_range(int dimension) const noexcept { return local_range_[dimension]; }
  range_type get_group_range() const noexcept { return group_range_; }
  std::size_t get_group_range(int dimension) const noexcept { return group_range_[dimension]; }
  range_type get_max_local_range() const noexcept { return local_range_; }
  std::size_t get_group_linear_id() const noexcept { return detail::linearize(group_id_, group_range_); }
  std::size_t get_local_linear_id() const noexcept { return detail::linearize(local_id_, local_range_); }
  std::size_t get_group_linear_range() const noexcept { return group_range_.size(); }
  std::size_t get_local_linear_range() const noexcept { return local_range_.size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // The names of SYCL 1.2.1.
  id_type get_id() const noexcept { return group_id_; }
  std::size_t get_id(int dimension) const noexcept { return group_id_[dimension]; }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return group_range_ * local_range_; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  template <typename WorkItemFunction>
  void parallel_for_work_item(const WorkItemFunction& function) const {
#if defined(__SLUICE_VECTOR_CODE__)
    visit_tile(function, id_type(), local_range_, local_range_);
#elif defined(__SLUICE_OFFLOAD__)
    share_out(local_range_, [&](const id_type& local) {
#if defined(__NVPTX__)
      // Only PTX may have more threads than work-items: this test slows OpenCL's vectorizers down.
      for (int d = 0; d != Dimensions; ++d) {
        if (local[d] >= local_range_[d]) return;
      }
#endif
      visit_work_item(function, local, local_range_, local);
    });
#else
    SLUICE_CHECK(begin_phase(local_range_.size()));
    detail::walk_indices<false>(local_range_, 0, local_range_.size(), [&](const id_type& local, std::size_t) {
      visit_work_item(function, local, local_range_, local);
      return true;
    });
    SLUICE_CHECK(begin_phase(1));
#endif
  }

  template <typename WorkItemFunction>
  void parallel_for_work_item(range_type logical_range, const WorkItemFunction& function) const {
#if defined(__SLUICE_VECTOR_CODE__)
    // Logical work-items that share a physical one, and so its private memory, must not share a vector.
    const range_type tiles = (logical_range + local_range_ - 1) / local_range_;
    id_type tile;
    for (std::size_t left = tiles.size(); left != 0; --left, detail::next_index(tile, tiles)) {
      const id_type corner = tile * id_type(local_range_);
      range_type size = local_range_;
      for (int d = 0; d != Dimensions; ++d)
        size[d] = logical_range[d] - corner[d] < size[d] ? logical_range[d] - corner[d] : size[d];
      visit_tile(function, corner, size, logical_range);
    }
#elif defined(__SLUICE_OFFLOAD__)
    share_out(logical_range, [&](const id_type& local) {
      id_type physical = local;
      for (int d = 0; d != Dimensions; ++d) {
        if (local[d] >= logical_range[d]) return;
        if (local[d] >= local_range_[d]) physical[d] %= local_range_[d];
      }
      visit_work_item(function, local, logical_range, physical);
    });
#else
    SLUICE_CHECK(begin_phase(logical_range.size()));
    detail::walk_indices<false>(
        logical_range, 0, logical_range.size(), [&](const id_type& local, std::size_t) {
          visit_work_item(function, local, logical_range, local % id_type(local_range_));
          return true;
        });
    SLUICE_CHECK(begin_phase(1));
#endif
  }

  friend bool operator==(const group& a, const group& b) noexcept {
    return a.group_id_ == b.group_id_ && a.local_range_ == b.local_range_ && a.group_range_ == b.group_range_;
  }
  friend bool operator!=(const group& a, const group& b) noexcept { return !(a == b); }

  friend detail::work_item_place place_of(const group& g) noexcept {
    return {g.get_group_linear_id(), g.get_local_linear_id(), g.get_local_linear_range(), g.synchronized_};
  }

 private:
  friend detail::index_factory;
  template <typename, int>
  friend class private_memory;

  group(const id_type& group_id, const range_type& group_range, const id_type& local_id,
        const range_type& local_range, bool* synchronized, detail::private_arena* arena = nullptr) noexcept
      : group_id_(group_id),
        group_range_(group_range),
        local_id_(local_id),
        local_range_(local_range),
        synchronized_(synchronized),
        arena_(arena) {}

  template <typename WorkItemFunction>
  void visit_work_item(const WorkItemFunction& function, const id_type& logical,
                       const range_type& logical_range, const id_type& physical) const {
    using factory = detail::index_factory;
    using plain_item = item<Dimensions, false>;
    auto work_item = factory::make<h_item<Dimensions>>(
        factory::make<plain_item>(group_id_ * id_type(local_range_) + physical, get_global_range()),
        factory::make<plain_item>(logical, logical_range), factory::make<plain_item>(physical, local_range_));
    function(work_item);
    SLUICE_CHECK(next_work_item());
  }

#if defined(__SLUICE_VECTOR_CODE__)
  template <typename WorkItemFunction>
  void visit_tile(const WorkItemFunction& function, const id_type& corner, const range_type& size,
                  const range_type& logical_range) const {
    detail::for_each_work_item(size, id_type(), function,
                               [*this, corner, logical_range](const WorkItemFunction& own) {
                                 const auto physical = detail::on_axes<id_type>(__sluice_local_id);
                                 visit_work_item(own, corner + physical, logical_range, physical);
                               });
  }
#elif defined(__SLUICE_OFFLOAD__)
  /// Covers `extent` with tiles of the work-items that run the group. All go round the loop equally often.
  template <typename Visit>
  static void share_out(const range_type& extent, const Visit& visit) {
    detail::on_each_work_item([&] {
      const id_type own = detail::from_axes<Dimensions>(detail::local_id_on);
      const id_type tile = detail::from_axes<Dimensions>(detail::local_size_on);
      id_type corner;
      const auto advances = [&](int d) {
        if ((corner[d] += tile[d]) < extent[d]) return true;
        corner[d] = 0;
        return false;
      };
#pragma nounroll
      do {
        visit(corner + own);
      } while (advances(Dimensions - 1) || (Dimensions > 2 && advances(1)) ||
               (Dimensions > 1 && advances(0)));
    });
  }
#endif

  id_type group_id_;
  range_type group_range_;
  id_type local_id_;
  range_type local_range_;
  bool* synchronized_;
  detail::private_arena* arena_;
};

template <typename T>
struct is_group : std::false_type {};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {};
template <>
struct is_group<sub_group> : std::true_type {};
template <typename T>
inline constexpr bool is_group_v = is_group<T>::value;

template <typename Group, std::enable_if_t<is_group_v<Group>, int> = 0>
void group_barrier(Group g, memory_scope scope = Group::fence_scope) {
  if constexpr (std::is_same_v<Group, sub_group>) {
    detail::sub_group_barrier(place_of(g), scope);
  } else {
    detail::work_group_barrier(place_of(g), scope);
  }
}

}  // namespace sycl
