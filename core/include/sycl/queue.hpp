#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include <sycl/context.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/event.hpp>
#include <sycl/handler.hpp>

namespace sycl {

class queue;

namespace property::queue {
struct in_order : detail::property_base<detail::property_key::queue_in_order, detail::property_owner::queue> {
};
struct enable_profiling
    : detail::property_base<detail::property_key::queue_enable_profiling, detail::property_owner::queue> {};
}  // namespace property::queue

namespace detail {
template <property_key Key>
using queue_property = property_base<Key, property_owner::queue>;
}

namespace ext::oneapi::property::queue {
struct priority_low : sycl::detail::queue_property<sycl::detail::property_key::queue_priority_low> {};
struct priority_normal : sycl::detail::queue_property<sycl::detail::property_key::queue_priority_normal> {};
struct priority_high : sycl::detail::queue_property<sycl::detail::property_key::queue_priority_high> {};
/// The queue's events can be neither waited for nor depended on.
struct discard_events : sycl::detail::queue_property<sycl::detail::property_key::queue_discard_events> {};
}  // namespace ext::oneapi::property::queue

namespace ext::intel::property::queue {
struct immediate_command_list
    : sycl::detail::queue_property<sycl::detail::property_key::queue_immediate_command_list> {};
struct no_immediate_command_list
    : sycl::detail::queue_property<sycl::detail::property_key::queue_no_immediate_command_list> {};
}  // namespace ext::intel::property::queue

namespace info::queue {
SLUICE_INFO_DESCRIPTOR(sycl::queue, context, sycl::context);
SLUICE_INFO_DESCRIPTOR(sycl::queue, device, sycl::device);
}  // namespace info::queue

namespace detail {

class queue_impl;

/// The range parameter of a variadic shortcut, which notes where the user wrote it.
template <typename Range>
struct located {
  using location = source_location;
  template <typename R>
  using if_is = std::enable_if_t<std::is_same_v<R, Range>, int>;

  located(const Range& given, location at = location::current()) : value(given), where(at) {}
  template <typename R = range<1>, if_is<R> = 0>
  located(std::size_t x, location at = location::current()) : value(x), where(at) {}
  template <typename R = range<2>, if_is<R> = 0>
  located(std::size_t x, std::size_t y, location at = location::current()) : value(x, y), where(at) {}
  template <typename R = range<3>, if_is<R> = 0>
  located(std::size_t x, std::size_t y, std::size_t z, location at = location::current())
      : value(x, y, z), where(at) {}

  Range value;
  location where;
};

/// The dependencies parameter of a shortcut: nothing, an event, or a list of them.
class event_list {
 public:
  event_list() noexcept = default;
  event_list(const event& one) noexcept : first_(&one), count_(1) {}
  event_list(const std::vector<event>& all) noexcept : first_(all.data()), count_(all.size()) {}
  event_list(const std::initializer_list<event>& all) noexcept : count_(all.size()) { first_ = all.begin(); }

  void add_to(handler& group) const {
    for (std::size_t i = 0; i < count_; ++i) group.depends_on(first_[i]);
  }

 private:
  const event* first_ = nullptr;
  std::size_t count_ = 0;
};

template <typename First>
using unless_events = std::enable_if_t<!std::is_convertible_v<const First&, event_list>, int>;

template <typename CommandGroup>
void call_command_group(void* function, handler& group) {
  (*static_cast<CommandGroup*>(function))(group);
}

}  // namespace detail

class queue : public detail::shared_handle<queue, detail::queue_impl>,
              public detail::info_interface<queue>,
              public detail::property_interface<queue, detail::property_owner::queue> {
  using props = const property_list&;
  using location = detail::source_location;
  using events = detail::event_list;
  using unnamed = detail::unnamed_kernel;

 public:
  queue() : queue(device()) {}
  explicit queue(props p) : queue(device(), p) {}
  explicit queue(const async_handler& on_error, props p = {}) : queue(device(), on_error, p) {}
  explicit queue(const device& dev, props p = {}) : queue(dev, async_handler(), p) {}
  explicit queue(const device& dev, const async_handler& on_error, props p = {});
  explicit queue(const context& ctx, const device& dev, props p = {}) : queue(ctx, dev, async_handler(), p) {}
  explicit queue(const context& ctx, const device& dev, const async_handler& on_error, props p = {});

  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const Selector& selector, props p = {}) : queue(device(selector), p) {}
  template <typename Selector, detail::if_device_selector<Selector> = 0>
  explicit queue(const Selector& selector, const async_handler& on_error, props p = {})
      : queue(device(selector), on_error, p) {}
  // Constrained in a parameter, which is looked at only once `ctx` fits: asking whether an error handler that
  // takes `auto` is a selector would compile its body for a device.
  template <typename Selector>
  explicit queue(const context& ctx, const Selector& selector,
                 detail::if_device_selector<Selector, props> p = {})
      : queue(ctx, selector, async_handler(), p) {}
  template <typename Selector>
  explicit queue(const context& ctx, const Selector& selector, const async_handler& on_error,
                 detail::if_device_selector<Selector, props> p = {})
      : queue(ctx, device(selector), on_error, p) {}

  backend get_backend() const noexcept;
  context get_context() const;
  device get_device() const;
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }

  template <typename CommandGroup>
  event submit(CommandGroup function, location where = location::current()) {
    return submit(&detail::call_command_group<CommandGroup>, __builtin_addressof(function), where);
  }
  /// The secondary queue is never used: work does not move to another device unasked.
  template <typename CommandGroup>
  event submit(CommandGroup function, const queue&, location where = location::current()) {
    return submit(function, where);
  }

  void wait(location where = location::current());
  void wait_and_throw(location where = location::current());
  void throw_asynchronous();

  event ext_oneapi_graph(const detail::replayable_graph& graph, events after = {},
                         location where = location::current());
  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  /// errc::invalid unless the queue is recording.
  ext::oneapi::experimental::command_graph<> ext_oneapi_get_graph() const;

  bool khr_empty() const;
  /// Commands start without being flushed.
  void khr_flush() const {}
  bool ext_oneapi_empty() const { return khr_empty(); }
  void ext_oneapi_prod() const { khr_flush(); }

  event ext_oneapi_submit_barrier(location where = location::current());
  event ext_oneapi_submit_barrier(const std::vector<event>& awaited, location where = location::current());

  template <typename Name = unnamed, typename Kernel>
  event single_task(const Kernel& function, location where = location::current()) {
    return single_task<Name>(events(), function, where);
  }
  template <typename Name = unnamed, typename Kernel>
  event single_task(events after, const Kernel& function, location where = location::current()) {
    return shortcut(after, where, [&](handler& h) {
      if constexpr (std::is_same_v<Kernel, kernel>) {
        h.single_task(function);
      } else {
        h.single_task<Name>(function);
      }
    });
  }
  template <typename Name = unnamed, typename Properties, typename Kernel,
            detail::if_properties<Properties> = 0>
  event single_task(Properties properties, const Kernel& function, location where = location::current()) {
    return single_task<Name>(events(), properties, function, where);
  }
  template <typename Name = unnamed, typename Properties, typename Kernel,
            detail::if_properties<Properties> = 0>
  event single_task(events after, Properties properties, const Kernel& function,
                    location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.single_task<Name>(properties, function); });
  }

#define SLUICE_PARALLEL_FOR(Range)                                                                          \
  template <typename Name = unnamed, typename... Rest>                                                      \
  event parallel_for(detail::located<Range> extent, events after, const Rest&... rest) {                    \
    return shortcut(after, extent.where, [&](handler& h) { h.parallel_for<Name>(extent.value, rest...); }); \
  }                                                                                                         \
  template <typename Name = unnamed, typename First, typename... Rest, detail::unless_events<First> = 0>    \
  event parallel_for(detail::located<Range> extent, const First& first, const Rest&... rest) {              \
    return parallel_for<Name>(extent, events(), first, rest...);                                            \
  }
  SLUICE_PARALLEL_FOR(range<1>)
  SLUICE_PARALLEL_FOR(range<2>)
  SLUICE_PARALLEL_FOR(range<3>)
  SLUICE_PARALLEL_FOR(nd_range<1>)
  SLUICE_PARALLEL_FOR(nd_range<2>)
  SLUICE_PARALLEL_FOR(nd_range<3>)
#undef SLUICE_PARALLEL_FOR
  // For calls that spell out the dimensions.
  template <typename Name, int Dimensions, typename... Rest>
  event parallel_for(detail::located<detail::range_parameter<Dimensions>> extent, const Rest&... rest) {
    return parallel_for<Name>(extent, rest...);
  }
  template <typename Name, int Dimensions, typename... Rest>
  event parallel_for(detail::located<std::enable_if_t<Dimensions != 0, nd_range<Dimensions>>> extent,
                     const Rest&... rest) {
    return parallel_for<Name>(extent, rest...);
  }

  event memcpy(void* destination, const void* source, std::size_t bytes, events after = {},
               location where = location::current());
  event memset(void* pointer, int value, std::size_t bytes, events after = {},
               location where = location::current());
  event prefetch(const void* pointer, std::size_t bytes, events after = {},
                 location where = location::current());
  event mem_advise(const void* pointer, std::size_t bytes, int advice, events after = {},
                   location where = location::current());

  template <typename T>
  event copy(const T* source, T* destination, std::size_t count, events after = {},
             location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.copy(source, destination, count); });
  }
  template <typename T>
  event fill(void* pointer, const T& pattern, std::size_t count, events after = {},
             location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.fill(pointer, pattern, count); });
  }

  event ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                            std::size_t source_pitch, std::size_t width, std::size_t height,
                            events after = {}, location where = location::current());
  event ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                            std::size_t height, events after = {}, location where = location::current());
  template <typename T>
  event ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination,
                          std::size_t destination_pitch, std::size_t width, std::size_t height,
                          events after = {}, location where = location::current()) {
    return shortcut(after, where, [&](handler& h) {
      h.ext_oneapi_copy2d(source, source_pitch, destination, destination_pitch, width, height);
    });
  }
  template <typename T>
  event ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& pattern, std::size_t width,
                          std::size_t height, events after = {}, location where = location::current()) {
    return shortcut(after, where,
                    [&](handler& h) { h.ext_oneapi_fill2d(destination, pitch, pattern, width, height); });
  }

  template <typename T, typename Properties>
  event memcpy(detail::device_global<T, Properties>& destination, const void* source,
               std::size_t bytes = sizeof(T), std::size_t offset = 0, events after = {},
               location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.memcpy(destination, source, bytes, offset); });
  }
  template <typename T, typename Properties>
  event memcpy(void* destination, const detail::device_global<T, Properties>& source,
               std::size_t bytes = sizeof(T), std::size_t offset = 0, events after = {},
               location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.memcpy(destination, source, bytes, offset); });
  }
  template <typename T, typename Properties>
  event copy(const std::remove_all_extents_t<T>* source, detail::device_global<T, Properties>& destination,
             std::size_t count = sizeof(T) / sizeof(std::remove_all_extents_t<T>), std::size_t first = 0,
             events after = {}, location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.copy(source, destination, count, first); });
  }
  template <typename T, typename Properties>
  event copy(const detail::device_global<T, Properties>& source,
             std::remove_const_t<std::remove_all_extents_t<T>>* destination,
             std::size_t count = sizeof(T) / sizeof(std::remove_all_extents_t<T>), std::size_t first = 0,
             events after = {}, location where = location::current()) {
    return shortcut(after, where, [&](handler& h) { h.copy(source, destination, count, first); });
  }

  /// One side at least is a placeholder accessor.
  template <typename Source, typename Destination,
            std::enable_if_t<detail::is_buffer_accessor<Source> || detail::is_buffer_accessor<Destination>,
                             int> = 0>
  event copy(Source source, Destination destination, location where = location::current()) {
    return submit([&](handler& h) { h.copy(source, destination); }, where);
  }
  template <typename Accessor, detail::if_buffer_accessor<Accessor> = 0>
  event fill(const Accessor& destination, const typename Accessor::value_type& value,
             location where = location::current()) {
    return submit([&](handler& h) { h.fill(destination, value); }, where);
  }
  template <typename Accessor, detail::if_buffer_accessor<Accessor> = 0>
  event update_host(const Accessor& accessor, location where = location::current()) {
    return submit([&](handler& h) { h.update_host(accessor); }, where);
  }

 private:
  friend detail::impl_access;
  explicit queue(std::shared_ptr<detail::queue_impl> impl) noexcept : handle(std::move(impl)) {}
  const property_list& properties() const noexcept;

  event submit(void (*call)(void* function, handler& group), void* function, location where);

  template <typename Operation>
  event shortcut(events after, location where, Operation operation) {
    return submit(
        [&](handler& group) {
          after.add_to(group);
          operation(group);
        },
        where);
  }
};

}  // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::handle_hash {};
