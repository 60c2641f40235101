#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/access.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/item.hpp>

namespace sycl {

template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr;

/// The work-items of a group copy together when they are asked to; waiting is a barrier.
class device_event {
 public:
  void wait() noexcept { detail::work_group_barrier(place_, memory_scope::work_group); }

 private:
  friend detail::index_factory;
  explicit device_event(const detail::work_item_place& place) noexcept : place_(place) {}

  detail::work_item_place place_;
};

namespace detail {

/// The asynchronous copies of `group` and `nd_item`.
template <typename Derived>
class group_copies {
 public:
  /// Copies from global to local memory or back. The stride applies to the global side.
  template <typename To, typename From, access::address_space ToSpace, access::address_space FromSpace,
            access::decorated ToDecoration, access::decorated FromDecoration,
            std::enable_if_t<std::is_same_v<To, std::remove_const_t<From>> && ToSpace != FromSpace, int> = 0>
  device_event async_work_group_copy(multi_ptr<To, ToSpace, ToDecoration> destination,
                                     multi_ptr<From, FromSpace, FromDecoration> source, std::size_t count,
                                     std::size_t stride = 1) const noexcept {
    const work_item_place place = place_of(static_cast<const Derived&>(*this));
    const bool gathers = ToSpace == access::address_space::local_space;
    const std::size_t step = place.synchronized == nullptr ? 1 : place.group_size;
    for (std::size_t i = place.item; i < count; i += step) {
      destination.get()[gathers ? i : i * stride] = source.get()[gathers ? i * stride : i];
    }
    return index_factory::make<device_event>(place);
  }

  template <typename... Events>
  void wait_for(Events... events) const noexcept {
    (events.wait(), ...);
  }
};

}  // namespace detail
}  // namespace sycl
