#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/span.hpp>
#include <sycl/vec.hpp>

// sycl_ext_oneapi_group_load_store: a group moves a block of memory to or from its work-items' variables.

namespace sycl::ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };

struct data_placement_key : sycl::detail::key_of_property {
  template <data_placement_enum Placement>
  using value_t = property_value<data_placement_key, std::integral_constant<data_placement_enum, Placement>>;
};
template <data_placement_enum Placement>
inline constexpr data_placement_key::value_t<Placement> data_placement;
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;

struct contiguous_memory_key : sycl::detail::key_of_property {
  using value_t = property_value<contiguous_memory_key>;
};
inline constexpr contiguous_memory_key::value_t contiguous_memory;

struct full_group_key : sycl::detail::key_of_property {
  using value_t = property_value<full_group_key>;
};
inline constexpr full_group_key::value_t full_group;

struct alignment_key : sycl::detail::key_of_property {
  template <int Bytes>
  using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};
template <int Bytes>
inline constexpr alignment_key::value_t<Bytes> alignment;

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Calls `move(i, block[k])` for each of the work-item's elements, between two barriers.
template <std::size_t Count, typename Properties, typename Group, typename Iterator, typename Move>
void move_block(const Group& g, Iterator block, const Move& move) {
  namespace experimental = ext::oneapi::experimental;
  static_assert(Count != dynamic_extent, "A group loads and stores only spans of a fixed size");
  if constexpr (Properties::template has_property<experimental::alignment_key>()) {
    static_assert(std::is_pointer_v<Iterator>, "Only a pointer can have the property alignment");
    constexpr int bytes = Properties::template get_property<experimental::alignment_key>().value;
    block = static_cast<Iterator>(__builtin_assume_aligned(block, bytes));
  }
  constexpr bool is_striped =
      std::is_base_of_v<experimental::data_placement_key::value_t<experimental::data_placement_enum::striped>,
                        Properties>;
  const std::size_t item = g.get_local_linear_id();
  group_barrier(g);
  for (std::size_t i = 0; i != Count; ++i)
    move(i, block[is_striped ? item + g.get_local_linear_range() * i : item * Count + i]);
  group_barrier(g);
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Group, typename Iterator, typename T, std::size_t Count,
          typename Properties = empty_properties_t, sycl::detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, span<T, Count> to, Properties = {}) {
  sycl::detail::move_block<Count, Properties>(g, from,
                                              [&](std::size_t i, const auto& element) { to[i] = element; });
}

template <typename Group, typename Iterator, typename T, int Count, typename Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, vec<T, Count>& to, Properties given = {}) {
  experimental::group_load(g, from, span<T, Count>(&to[0], Count), given);
}

template <typename Group, typename Iterator, typename T, typename Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0>
void group_load(Group g, Iterator from, T& to, Properties given = {}) {
  experimental::group_load(g, from, span<T, 1>(&to, 1), given);
}

template <typename Group, typename T, std::size_t Count, typename Iterator,
          typename Properties = empty_properties_t, sycl::detail::if_group<Group> = 0>
void group_store(Group g, span<T, Count> from, Iterator to, Properties = {}) {
  sycl::detail::move_block<Count, Properties>(g, to,
                                              [&](std::size_t i, auto&& element) { element = from[i]; });
}

template <typename Group, typename T, int Count, typename Iterator, typename Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0>
void group_store(Group g, const vec<T, Count>& from, Iterator to, Properties given = {}) {
  experimental::group_store(g, span<const T, Count>(&from[0], Count), to, given);
}

template <typename Group, typename T, typename Iterator, typename Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0>
void group_store(Group g, const T& from, Iterator to, Properties given = {}) {
  experimental::group_store(g, span<const T, 1>(&from, 1), to, given);
}

}  // namespace sycl::ext::oneapi::experimental
