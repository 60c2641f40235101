#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <sycl/detail/handle.hpp>
#include <sycl/exception.hpp>

namespace sycl {

namespace detail {

/// Every property has a key of its own, which is its bit in a property_list.
enum class property_key {
  queue_in_order,
  queue_enable_profiling,
  queue_arena,
  queue_constraints,
  queue_priority,
  buffer_use_host_ptr,
  buffer_use_mutex,
  buffer_context_bound,
  buffer_name,
  image_use_host_ptr,
  image_use_mutex,
  image_context_bound,
  no_init,
  initialize_to_identity,
  graph_no_cycle_check,
  graph_buffers_outlive,
  graph_enable_profiling,
  node_depends_on,
  node_depends_on_all_leaves,
  queue_priority_low,
  queue_priority_normal,
  queue_priority_high,
  queue_discard_events,
  queue_immediate_command_list,
  queue_no_immediate_command_list,
};

/// The kind of class that a property is for.
enum class property_owner {
  context,
  queue,
  buffer,
  image,
  accessor,
  local_accessor,
  reduction,
  stream,
  usm_allocator,
  graph,
  graph_node,
};

using property_mask = std::uint64_t;

struct property_tag {};

/// The base of every property. One without data members is a flag, and is stored as its bit alone.
template <property_key Key, property_owner Owner>
struct property_base : property_tag {
  static constexpr property_mask sluice_bit = property_mask{1} << static_cast<int>(Key);
  static constexpr property_owner sluice_owner = Owner;
};

/// A property may be kept as a base of its own, `sluice_stored_as`, which is all that the library knows.
template <typename Property, typename = void>
struct stored_property {
  using type = Property;
};
template <typename Property>
struct stored_property<Property, std::void_t<typename Property::sluice_stored_as>> {
  using type = typename Property::sluice_stored_as;
};
template <typename Property>
using stored_property_t = typename stored_property<Property>::type;

template <property_owner>
struct property_owner_tag {};

template <typename Property, typename SyclObject>
constexpr bool belongs_to() {
  if constexpr (std::is_base_of_v<property_tag, Property>) {
    return std::is_base_of_v<property_owner_tag<Property::sluice_owner>, SyclObject>;
  } else {
    return false;
  }
}

}  // namespace detail

template <typename Property>
struct is_property : std::bool_constant<std::is_base_of_v<detail::property_tag, Property>> {};
template <typename Property>
inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename SyclObject>
struct is_property_of : std::bool_constant<detail::belongs_to<Property, SyclObject>()> {};
template <typename Property, typename SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

/// A list of flags allocates nothing. Of two properties of one type, the last counts.
class property_list {
 public:
  property_list() noexcept = default;

  template <typename... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... props) : present_((Properties::sluice_bit | ... | 0)) {
    (store<detail::stored_property_t<Properties>>(std::move(props)), ...);
  }

  template <typename Property>
  bool has_property() const noexcept {
    if constexpr (is_property_v<Property>) {
      return (present_ & Property::sluice_bit) != 0;
    } else {
      return false;
    }
  }

  template <typename Property>
  Property get_property() const {
    if (!has_property<Property>()) {
      detail::throw_error(errc::invalid, "get_property: the object was not constructed with this property");
    }
    if constexpr (std::is_empty_v<Property>) {
      return Property();
    } else {
      const entry* found = values_.get();
      while (found->bit != Property::sluice_bit) found = found->next.get();
      return Property(static_cast<const entry_of<detail::stored_property_t<Property>>*>(found)->value);
    }
  }

 private:
  struct entry {
    detail::property_mask bit;
    std::shared_ptr<const entry> next;
  };
  template <typename Property>
  struct entry_of : entry {
    entry_of(Property property, std::shared_ptr<const entry> rest)
        : entry{Property::sluice_bit, std::move(rest)}, value(std::move(property)) {}
    Property value;
  };

  template <typename Property>
  void store([[maybe_unused]] Property property) {
    if constexpr (!std::is_empty_v<Property>) {
      values_ = std::make_shared<entry_of<Property>>(std::move(property), std::move(values_));
    }
  }

  detail::property_mask present_ = 0;
  std::shared_ptr<const entry> values_;
};

namespace detail {

/// SYCL's property interface, as an empty base. `Derived` befriends impl_access and has a `properties()`
/// that gives a property_list, by reference or by value.
template <typename Derived, property_owner Owner>
class property_interface : public property_owner_tag<Owner> {
 public:
  template <typename Property>
  bool has_property() const noexcept {
    return impl_access::properties(static_cast<const Derived&>(*this)).template has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return impl_access::properties(static_cast<const Derived&>(*this)).template get_property<Property>();
  }
};

}  // namespace detail
}  // namespace sycl
