#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/queue.hpp>

// sycl_ext_oneapi_enqueue_functions.

namespace sycl::detail {

/// The first parameter of an enqueue function: a queue, or the handler of a command group.
class command_target {
 public:
  command_target(const queue& to, source_location where = source_location::current()) noexcept
      : queue_(&to), where_(where) {}
  command_target(handler& group) noexcept : group_(&group) {}

  template <typename Operation>
  void add(const Operation& operation) const {
    if (group_) return operation(*group_);
    queue(*queue_).submit(operation, where_);
  }

 private:
  const queue* queue_ = nullptr;
  handler* group_ = nullptr;
  source_location where_{nullptr, 0};
};

/// `rest` is a kernel function's reductions, or a kernel object's arguments.
template <typename Name, typename Range, typename Kernel, typename... Rest>
void enqueue_kernel(command_target target, const Range& extent, const Kernel& function, const Rest&... rest) {
  target.add([&](handler& group) {
    if constexpr (std::is_same_v<Kernel, kernel>) {
      group.set_args(rest...);
      group.parallel_for(extent, function);
    } else {
      group.parallel_for<Name>(extent, rest..., function);
    }
  });
}

template <typename Properties>
constexpr void check_launch_properties() {
  static_assert(
      std::is_same_v<Properties, ext::oneapi::experimental::empty_properties_t>,
      "No property applies to a launch or a submission. A kernel gives its own by get(properties_tag).");
}

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Range, typename Properties = empty_properties_t>
class launch_config {
 public:
  launch_config(Range extent, Properties = {}) : impl_(extent) {
    sycl::detail::check_launch_properties<Properties>();
  }

 private:
  friend sycl::detail::impl_access;
  Range impl_;
};

template <typename CommandGroup>
event submit_with_event(queue to, CommandGroup&& function,
                        sycl::detail::source_location where = sycl::detail::source_location::current()) {
  return to.submit([&](handler& group) { function(group); }, where);
}
template <
    typename CommandGroup, typename Properties,
    std::enable_if_t<!std::is_same_v<std::decay_t<CommandGroup>, sycl::detail::source_location>, int> = 0>
event submit_with_event(const queue& to, Properties, CommandGroup&& function,
                        sycl::detail::source_location where = sycl::detail::source_location::current()) {
  sycl::detail::check_launch_properties<Properties>();
  return experimental::submit_with_event(to, function, where);
}
template <typename CommandGroup>
void submit(const queue& to, CommandGroup&& function,
            sycl::detail::source_location where = sycl::detail::source_location::current()) {
  experimental::submit_with_event(to, function, where);
}
template <typename CommandGroup, typename Properties>
void submit(const queue& to, Properties props, CommandGroup&& function,
            sycl::detail::source_location where = sycl::detail::source_location::current()) {
  experimental::submit_with_event(to, props, function, where);
}

template <typename Name = sycl::detail::unnamed_kernel, typename Kernel, typename... Arguments>
void single_task(sycl::detail::command_target target, const Kernel& function, const Arguments&... arguments) {
  target.add([&](handler& group) {
    if constexpr (std::is_same_v<Kernel, kernel>) {
      group.set_args(arguments...);
      group.single_task(function);
    } else {
      static_assert(sizeof...(Arguments) == 0, "Only a kernel object takes arguments.");
      group.single_task<Name>(function);
    }
  });
}

/// A number will do for a range of one dimension.
template <typename Name = sycl::detail::unnamed_kernel, typename Kernel, typename... Rest>
void parallel_for(sycl::detail::command_target target, range<1> extent, const Kernel& function,
                  const Rest&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, extent, function, rest...);
}
template <typename Name = sycl::detail::unnamed_kernel, int Dimensions, typename Kernel, typename... Rest,
          std::enable_if_t<Dimensions != 1, int> = 0>
void parallel_for(sycl::detail::command_target target, range<Dimensions> extent, const Kernel& function,
                  const Rest&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, extent, function, rest...);
}
template <typename Name = sycl::detail::unnamed_kernel, int Dimensions, typename Properties, typename Kernel,
          typename... Rest>
void parallel_for(sycl::detail::command_target target,
                  const launch_config<range<Dimensions>, Properties>& config, const Kernel& function,
                  const Rest&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, sycl::detail::impl_access::impl(config), function, rest...);
}

template <typename Name = sycl::detail::unnamed_kernel, int Dimensions, typename Kernel, typename... Rest>
void nd_launch(sycl::detail::command_target target, nd_range<Dimensions> extent, const Kernel& function,
               const Rest&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, extent, function, rest...);
}
template <typename Name = sycl::detail::unnamed_kernel, int Dimensions, typename Properties, typename Kernel,
          typename... Rest>
void nd_launch(sycl::detail::command_target target,
               const launch_config<nd_range<Dimensions>, Properties>& config, const Kernel& function,
               const Rest&... rest) {
  sycl::detail::enqueue_kernel<Name>(target, sycl::detail::impl_access::impl(config), function, rest...);
}

template <typename T>
void copy(sycl::detail::command_target target, const T* source, T* destination, std::size_t count) {
  target.add([&](handler& group) { group.copy(source, destination, count); });
}
template <typename T>
void fill(sycl::detail::command_target target, T* pointer, const T& pattern, std::size_t count) {
  target.add([&](handler& group) { group.fill(pointer, pattern, count); });
}
void memcpy(sycl::detail::command_target target, void* destination, const void* source, std::size_t bytes);
void memset(sycl::detail::command_target target, void* pointer, int value, std::size_t bytes);
void prefetch(sycl::detail::command_target target, const void* pointer, std::size_t bytes);
void mem_advise(sycl::detail::command_target target, const void* pointer, std::size_t bytes, int advice);

void barrier(sycl::detail::command_target target);
void partial_barrier(sycl::detail::command_target target, const std::vector<event>& awaited);

void execute_graph(sycl::detail::command_target target, const command_graph<graph_state::executable>& graph);

}  // namespace sycl::ext::oneapi::experimental
