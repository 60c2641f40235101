#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/accessor.hpp>
#include <sycl/detail/kernel_dispatch.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/device_global/device_global.hpp>
#include <sycl/image_sampler.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/local_accessor.hpp>

namespace sycl {

class interop_handle;

namespace ext::oneapi::experimental {
enum class graph_state { modifiable, executable };
enum class queue_state { executing, recording };
template <graph_state State = graph_state::modifiable>
class command_graph;
}  // namespace ext::oneapi::experimental

namespace detail {

class command_group;
class native_scope;

using ext::oneapi::experimental::device_global;

using replayable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

/// How to keep a callable of the application's until its command has run.
struct closure_type {
  std::size_t size;
  std::size_t alignment;
  /// Null if there is nothing to do.
  void (*destroy)(void* closure);
};

template <typename Closure, bool = std::is_trivially_destructible_v<Closure>>
inline constexpr closure_type closure_type_of{sizeof(Closure), alignof(Closure), nullptr};
template <typename Closure>
inline constexpr closure_type closure_type_of<Closure, false>{
    sizeof(Closure), alignof(Closure), [](void* closure) { static_cast<Closure*>(closure)->~Closure(); }};

/// The width, and the pitches that go with it, count elements.
struct rectangle {
  std::size_t width;
  std::size_t height;
  std::size_t element_bytes;
};

enum class host_work { task, task_with_interop, native_command };

/// `scope` is null for a plain task.
using host_function = void (*)(void* closure, const native_scope* scope);

template <typename T>
inline constexpr bool is_buffer_accessor = false;
template <typename T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
inline constexpr bool is_buffer_accessor<accessor<T, Dimensions, Mode, Target, IsPlaceholder>> =
    Target != target::local && Target != target::host_buffer;

template <typename T>
using if_buffer_accessor = std::enable_if_t<is_buffer_accessor<T>, int>;

/// How many parameters of a native kernel an image accessor fills: the image, and then any sampler.
template <typename T>
inline constexpr int image_parameters = 0;

}  // namespace detail

class handler {
  using unnamed = detail::unnamed_kernel;
  using location = detail::source_location;

 public:
  handler(const handler&) = delete;
  handler& operator=(const handler&) = delete;

  template <typename Accessor, detail::if_buffer_accessor<Accessor> = 0>
  void require(const Accessor& accessor, location where = location::current()) {
    detail::add_requirement(*this, request_of(accessor), nullptr, where);
  }

  void depends_on(const event& dependency);
  void depends_on(const std::vector<event>& dependencies);

  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle) {
    binding().use(detail::impl_access::impl(bundle));
  }
  template <auto& SpecName>
  void set_specialization_constant(detail::specialization_t<SpecName> value) {
    binding().set(detail::make_specialization<SpecName>(std::move(value)));
  }
  template <auto& SpecName>
  detail::specialization_t<SpecName> get_specialization_constant() {
    return detail::read_specialization<SpecName>(binding().values());
  }

  template <typename T>
  void set_arg(int index, const T& argument) {
    if constexpr (detail::is_buffer_accessor<T> || detail::image_parameters<T> > 0) {
      set_memory_argument(index, request_of(argument));
      if constexpr (detail::image_parameters<T> == 2) set_sampler_argument(index + 1, sampler_of(argument));
    } else if constexpr (std::is_base_of_v<detail::property_owner_tag<detail::property_owner::local_accessor>,
                                           T>) {
      set_local_argument(index, argument.byte_size());
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      set_pointer_argument(index, argument);
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "A kernel argument must be trivially copyable.");
      set_value_argument(index, __builtin_addressof(argument), sizeof(T));
    }
  }
  template <typename... Ts>
  void set_args(const Ts&... arguments) {
    [[maybe_unused]] int index = 0;
    ((set_arg(index, arguments), index += detail::image_parameters<Ts> == 2 ? 2 : 1), ...);
  }

  template <typename Name = unnamed, typename Kernel>
  void single_task(const Kernel& function) {
    detail::dispatch_single_task<Name>(*this, function);
  }
  template <typename Name = unnamed, typename Properties, typename Kernel,
            detail::if_properties<Properties> = 0>
  void single_task(Properties, const Kernel& function) {
    detail::dispatch_single_task<Name, Properties>(*this, function);
  }
  void single_task(const kernel& object) { set_kernel_object(object, {}); }

  // `rest` is any reductions and a kernel function, or a kernel object. The dimensions are spelled out so
  // that a number or a braced list will do for a range.
#define SLUICE_PARALLEL_FOR(N)                                                      \
  template <typename Name = unnamed, typename... Rest>                              \
  void parallel_for(range<N> extent, const Rest&... rest) {                         \
    launch<Name>(extent, id<N>(), rest...);                                         \
  }                                                                                 \
  template <typename Name = unnamed, typename Kernel>                               \
  void parallel_for(range<N> extent, const id<N>& offset, const Kernel& function) { \
    launch<Name>(extent, offset, function);                                         \
  }
  SLUICE_PARALLEL_FOR(1)
  SLUICE_PARALLEL_FOR(2)
  SLUICE_PARALLEL_FOR(3)
#undef SLUICE_PARALLEL_FOR
  /// For a call that spells out the dimensions.
  template <typename Name, int Dimensions, typename... Rest>
  void parallel_for(detail::range_parameter<Dimensions> extent, const Rest&... rest) {
    parallel_for<Name>(extent, rest...);
  }

  template <typename Name = unnamed, int Dimensions, typename... Rest>
  void parallel_for(nd_range<Dimensions> extent, const Rest&... rest) {
    launch<Name>(extent, rest...);
  }

  template <typename Name = unnamed, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, const Kernel& function) {
    detail::dispatch_hierarchical<Name>(*this, groups, function);
  }
  template <typename Name = unnamed, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> group_size,
                               const Kernel& function) {
    detail::dispatch_hierarchical<Name>(*this, groups, group_size, function);
  }
  template <typename Name = unnamed, typename Properties, typename Kernel, int Dimensions,
            detail::if_properties<Properties> = 0>
  void parallel_for_work_group(range<Dimensions> groups, Properties, const Kernel& function) {
    detail::dispatch_hierarchical<Name, Properties>(*this, groups, function);
  }
  template <typename Name = unnamed, typename Properties, typename Kernel, int Dimensions,
            detail::if_properties<Properties> = 0>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> group_size, Properties,
                               const Kernel& function) {
    detail::dispatch_hierarchical<Name, Properties>(*this, groups, group_size, function);
  }

  template <typename Task>
  void host_task(Task&& task) {
    constexpr bool plain = std::is_invocable_v<std::decay_t<Task>&>;
    set_host_work<plain ? detail::host_work::task : detail::host_work::task_with_interop>(
        std::forward<Task>(task));
  }

  /// `enqueue` gets an interop_handle, and only puts work on its native queue. The command is complete when
  /// that work is.
  template <typename Function>
  void ext_codeplay_enqueue_native_command(Function&& enqueue) {
    set_host_work<detail::host_work::native_command>(std::forward<Function>(enqueue));
  }

  void ext_oneapi_graph(const detail::replayable_graph& graph);

  /// The queue's later commands wait for all its earlier ones, or for these events.
  void ext_oneapi_barrier();
  void ext_oneapi_barrier(const std::vector<event>& awaited);

  void memcpy(void* destination, const void* source, std::size_t bytes) {
    copy_usm(destination, source, bytes, 1);
  }
  template <typename T>
  void copy(const T* source, T* destination, std::size_t count) {
    copy_usm(destination, source, count, sizeof(T));
  }
  void memset(void* pointer, int value, std::size_t bytes) {
    fill(pointer, static_cast<unsigned char>(value), bytes);
  }
  template <typename T>
  void fill(void* pointer, const T& pattern, std::size_t count) {
    fill_usm(pointer, __builtin_addressof(pattern), sizeof(T), count);
  }
  void prefetch(const void* pointer, std::size_t bytes);
  void mem_advise(const void* pointer, std::size_t bytes, int advice);

  void ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                           std::size_t source_pitch, std::size_t width, std::size_t height) {
    copy_rows(destination, destination_pitch, source, source_pitch, {width, height, 1});
  }
  template <typename T>
  void ext_oneapi_copy2d(const T* source, std::size_t source_pitch, T* destination,
                         std::size_t destination_pitch, std::size_t width, std::size_t height) {
    copy_rows(destination, destination_pitch, source, source_pitch, {width, height, sizeof(T)});
  }
  void ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                           std::size_t height) {
    ext_oneapi_fill2d(destination, pitch, static_cast<unsigned char>(value), width, height);
  }
  template <typename T>
  void ext_oneapi_fill2d(void* destination, std::size_t pitch, const T& pattern, std::size_t width,
                         std::size_t height) {
    fill_rows(destination, pitch, __builtin_addressof(pattern), {width, height, sizeof(T)});
  }

  template <typename T, typename Properties>
  void memcpy(detail::device_global<T, Properties>& destination, const void* source,
              std::size_t bytes = sizeof(T), std::size_t offset = 0) {
    copy_to_variable({&destination, sizeof(destination)}, offset, source, bytes);
  }
  template <typename T, typename Properties>
  void memcpy(void* destination, const detail::device_global<T, Properties>& source,
              std::size_t bytes = sizeof(T), std::size_t offset = 0) {
    copy_from_variable({&source, sizeof(source)}, offset, destination, bytes);
  }
  template <typename T, typename Properties>
  void copy(const std::remove_all_extents_t<T>* source, detail::device_global<T, Properties>& destination,
            std::size_t count = sizeof(T) / sizeof(std::remove_all_extents_t<T>), std::size_t first = 0) {
    memcpy(destination, source, count * sizeof(*source), first * sizeof(*source));
  }
  template <typename T, typename Properties>
  void copy(const detail::device_global<T, Properties>& source,
            std::remove_const_t<std::remove_all_extents_t<T>>* destination,
            std::size_t count = sizeof(T) / sizeof(std::remove_all_extents_t<T>), std::size_t first = 0) {
    memcpy(destination, source, count * sizeof(*destination), first * sizeof(*destination));
  }

  template <typename Source, typename T, detail::if_buffer_accessor<Source> = 0>
  void copy(const Source& source, T* destination) {
    copy_out(request_of(source), destination, nullptr);
  }
  template <typename Source, typename T, detail::if_buffer_accessor<Source> = 0>
  void copy(const Source& source, std::shared_ptr<T> destination) {
    copy_out(request_of(source), destination.get(), destination);
  }
  template <typename T, typename Destination, detail::if_buffer_accessor<Destination> = 0>
  void copy(const T* source, const Destination& destination) {
    copy_in(source, request_of(destination), nullptr);
  }
  template <typename T, typename Destination, detail::if_buffer_accessor<Destination> = 0>
  void copy(std::shared_ptr<T> source, const Destination& destination) {
    copy_in(source.get(), request_of(destination), source);
  }
  template <typename Source, typename Destination, detail::if_buffer_accessor<Source> = 0,
            detail::if_buffer_accessor<Destination> = 0>
  void copy(const Source& source, const Destination& destination) {
    copy_between(request_of(source), request_of(destination));
  }
  template <typename Accessor, detail::if_buffer_accessor<Accessor> = 0>
  void fill(const Accessor& destination, const typename Accessor::value_type& value) {
    fill_accessor(request_of(destination), __builtin_addressof(value));
  }
  template <typename Accessor, detail::if_buffer_accessor<Accessor> = 0>
  void update_host(const Accessor& accessor) {
    bring_to_host(request_of(accessor));
  }

  /// Where every C++ kernel ends up; not for applications.
  template <typename Closure>
  void ext_sluice_set_kernel(const detail::kernel_type& type, const Closure& closure,
                             const detail::launch_shape& shape) {
    ::new (reserve_kernel(type, detail::closure_type_of<Closure>, shape)) Closure(closure);
    commit_closure_of<decltype(closure.kernel)>();
  }

 private:
  friend detail::impl_access;
  friend detail::command_group;
  explicit handler(detail::command_group& group) noexcept : impl_(&group) {}

  template <typename Name, int Dimensions, typename... Rest>
  void launch(range<Dimensions> extent, id<Dimensions> offset, const Rest&... rest) {
    detail::dispatch_range<Name>(*this, extent, offset, rest...);
  }
  template <typename Name, int Dimensions>
  void launch(range<Dimensions> extent, id<Dimensions> offset, const kernel& object) {
    set_kernel_object(object, detail::make_shape(extent, {}, offset));
  }
  template <typename Name, int Dimensions, typename... Rest>
  void launch(nd_range<Dimensions> extent, const Rest&... rest) {
    detail::dispatch_nd_range<Name>(*this, extent, rest...);
  }
  template <typename Name, int Dimensions>
  void launch(nd_range<Dimensions> extent, const kernel& object) {
    const detail::launch_shape shape =
        detail::make_shape(extent.get_global_range(), extent.get_local_range(), extent.get_offset());
    check_work_groups(shape);
    set_kernel_object(object, shape);
  }

  template <detail::host_work Kind, typename Function>
  void set_host_work(Function&& function) {
    using closure = std::decay_t<Function>;
    const detail::host_function call = [](void* stored, [[maybe_unused]] const detail::native_scope* scope) {
      if constexpr (Kind == detail::host_work::task) {
        (*static_cast<closure*>(stored))();
      } else {
        using handle = std::enable_if_t<sizeof(closure) != 0, interop_handle>;  // Complete only by now.
        handle interop = detail::impl_access::make<handle>(*scope);
        (*static_cast<closure*>(stored))(interop);
      }
    };
    ::new (reserve_host_work(Kind, call, detail::closure_type_of<closure>))
        closure(std::forward<Function>(function));
    commit_closure_of<closure>();
  }

  // A class with a reference among its members has no standard layout.
  template <typename Callable>
  void commit_closure_of() noexcept {
    std::is_standard_layout_v<Callable> ? commit_closure_without_references() : commit_closure();
  }

  // The caller constructs the closure in the room that these return, and then commits it.
  void* reserve_kernel(const detail::kernel_type& type, const detail::closure_type& closure,
                       const detail::launch_shape& shape);
  void* reserve_host_work(detail::host_work kind, detail::host_function call,
                          const detail::closure_type& closure);
  void commit_closure() noexcept;
  void commit_closure_without_references() noexcept;

  detail::bundle_binding& binding() noexcept;
  void check_work_groups(const detail::launch_shape& shape) const;
  void set_kernel_object(const kernel& object, const detail::launch_shape& shape);
  void set_value_argument(int index, const void* value, std::size_t bytes);
  void set_pointer_argument(int index, const volatile void* pointer);
  void set_memory_argument(int index, const detail::access_request& request);
  void set_local_argument(int index, std::size_t bytes);
  void set_sampler_argument(int index, image_sampler sampler);

  void copy_usm(void* destination, const void* source, std::size_t count, std::size_t element_bytes);
  void fill_usm(void* pointer, const void* pattern, std::size_t pattern_bytes, std::size_t count);
  void copy_rows(void* destination, std::size_t destination_pitch, const void* source,
                 std::size_t source_pitch, const detail::rectangle& extent);
  void fill_rows(void* destination, std::size_t pitch, const void* pattern, const detail::rectangle& extent);
  void copy_to_variable(const detail::device_variable& variable, std::size_t offset, const void* source,
                        std::size_t bytes);
  void copy_from_variable(const detail::device_variable& variable, std::size_t offset, void* destination,
                          std::size_t bytes);
  void copy_out(const detail::access_request& source, void* destination, std::shared_ptr<const void> owner);
  void copy_in(const void* source, const detail::access_request& destination,
               std::shared_ptr<const void> owner);
  void copy_between(const detail::access_request& source, const detail::access_request& destination);
  void fill_accessor(const detail::access_request& destination, const void* value);
  void bring_to_host(const detail::access_request& request);

  detail::command_group* impl_;
};

}  // namespace sycl
