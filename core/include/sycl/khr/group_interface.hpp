#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if __cplusplus > 202002L && __has_include(<mdspan>)
#include <mdspan>
#endif

#include <sycl/feature_macros.hpp>
#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::detail {

/// What khr's three kinds of group have in common.
template <typename Derived, int Dimensions, typename Size, std::size_t StaticExtent>
class khr_group {
 public:
  using id_type = sycl::id<Dimensions>;
  using linear_id_type = Size;
  using range_type = sycl::range<Dimensions>;
  using size_type = Size;
  static constexpr int dimensions = Dimensions;

  linear_id_type linear_id() const noexcept {
    return static_cast<Size>(linearize(self().id(), self().range()));
  }

#if defined(__cpp_lib_mdspan)
  using extents_type = decltype([]<std::size_t... D>(std::index_sequence<D...>) {
    return std::extents<Size, (static_cast<void>(D), StaticExtent)...>();
  }(std::make_index_sequence<Dimensions>()));

  constexpr extents_type extents() const noexcept {
    if constexpr (rank_dynamic() == 0) {
      return {};
    } else {
      return [&]<std::size_t... D>(std::index_sequence<D...>) {
        return extents_type(self().wrapped_.get_local_range()[D]...);
      }(std::make_index_sequence<Dimensions>());
    }
  }
  constexpr Size extent(std::size_t r) const noexcept { return extents().extent(r); }
  static constexpr std::size_t rank() noexcept { return extents_type::rank(); }
  static constexpr std::size_t rank_dynamic() noexcept { return extents_type::rank_dynamic(); }
  static constexpr std::size_t static_extent(std::size_t r) noexcept {
    return extents_type::static_extent(r);
  }
#endif

 private:
  constexpr const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }
};

/// The value of std::dynamic_extent.
inline constexpr std::size_t any_extent = ~std::size_t{0};

/// One of SYCL's groups, seen through khr's interface.
template <typename Group>
class khr_view
    : public khr_group<khr_view<Group>, Group::dimensions, typename Group::linear_id_type, any_extent> {
 public:
  static constexpr memory_scope fence_scope = Group::fence_scope;

  khr_view(const Group& wrapped) noexcept : wrapped_(wrapped) {}
  operator Group() const noexcept { return wrapped_; }

  typename Group::id_type id() const noexcept { return wrapped_.get_group_id(); }
  typename Group::range_type range() const noexcept { return wrapped_.get_group_range(); }
  typename Group::linear_id_type size() const noexcept { return wrapped_.get_local_linear_range(); }

  friend bool operator==(const khr_view& a, const khr_view& b) noexcept { return a.wrapped_ == b.wrapped_; }
  friend bool operator!=(const khr_view& a, const khr_view& b) noexcept { return !(a == b); }
  friend const Group& wrapped_by(const khr_view& view) noexcept { return view.wrapped_; }

 private:
  friend typename khr_view::khr_group;
  Group wrapped_;
};

}  // namespace sycl::detail

namespace sycl::khr {

template <int Dimensions = 1>
class work_group : public sycl::detail::khr_view<group<Dimensions>> {
 public:
  work_group(const group<Dimensions>& g) noexcept : work_group::khr_view(g) {}
};

class sub_group : public sycl::detail::khr_view<sycl::sub_group> {
 public:
  sub_group(const sycl::sub_group& g) noexcept : khr_view(g) {}

  size_type max_size() const noexcept { return place_of(wrapped_by(*this)).max_size; }
};

template <typename ParentGroup>
class member_item : public sycl::detail::khr_group<member_item<ParentGroup>, ParentGroup::dimensions,
                                                   typename ParentGroup::size_type, 1> {
 public:
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  typename ParentGroup::id_type id() const noexcept { return wrapped_by(parent_).get_local_id(); }
  typename ParentGroup::range_type range() const noexcept { return wrapped_by(parent_).get_local_range(); }
  constexpr typename ParentGroup::size_type size() const noexcept { return 1; }

  friend bool operator==(const member_item& a, const member_item& b) noexcept {
    return a.parent_ == b.parent_ && a.id() == b.id();
  }
  friend bool operator!=(const member_item& a, const member_item& b) noexcept { return !(a == b); }

 private:
  friend sycl::detail::index_factory;
  explicit member_item(const ParentGroup& parent) noexcept : parent_(parent) {}

  ParentGroup parent_;
};

template <typename Group, typename = decltype(wrapped_by(std::declval<const Group&>()))>
member_item<Group> get_member_item(const Group& g) noexcept {
  return sycl::detail::index_factory::make<member_item<Group>>(g);
}

template <typename Group, typename = decltype(wrapped_by(std::declval<const Group&>()))>
bool leader_of(const Group& g) noexcept {
  return wrapped_by(g).leader();
}
template <typename ParentGroup>
bool leader_of(const member_item<ParentGroup>&) noexcept {
  return true;
}

}  // namespace sycl::khr
