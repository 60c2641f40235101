#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <sycl/detail/host_launch.hpp>
#include <sycl/detail/kernel_closure.hpp>
#include <sycl/detail/kernel_launch.hpp>
#include <sycl/detail/kernel_symbol.hpp>
#include <sycl/nd_range.hpp>

#if defined(__SLUICE_OFFLOAD__)
#include <sycl/detail/device_launch.hpp>
#elif defined(__SLUICE_TBB__)
#include <sycl/detail/vector_launch.hpp>
#endif

#if defined(SLUICE_HOST_CODE)
/// sluice-c++ adds it to this translation unit.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const sycl::detail::host_code_table __sluice_host_code;
#endif

/// Turns a kernel and its range into one call of `handler.ext_sluice_set_kernel(type, closure, shape)`.
namespace sycl::detail {

class unnamed_kernel;

#if defined(SLUICE_DEVICE_CODE)
/// What sluice-c++ made of this translation unit. Its link step looks for the bytes in the linked file.
[[gnu::used, gnu::retain]] static const char unit_device_code[] = SLUICE_DEVICE_CODE;
#if defined(SLUICE_HOST_CODE)
static constexpr const host_code_table* unit_host_code = &__sluice_host_code;
#else
static constexpr const host_code_table* unit_host_code = nullptr;
#endif
#endif

template <typename Name, typename Closure>
struct kernel_record {
  static constexpr kernel_type type{
      &raw_kernel_name<Name>,
      &host_launch<Closure, typename Closure::reduction_indices>::template launch<Name>, Closure::form,
      specialization_locator<Closure, decltype(Closure::kernel)>};

  // Before the program's own static objects, which may choose a device or launch the kernel.
  [[gnu::init_priority(101)]] static inline const kernel_registration registration{type,
                                                                                   shared_structures_version};
#if defined(SLUICE_DEVICE_CODE)
  [[gnu::init_priority(101)]] static inline const device_kernel_registration device_registration{
      type,
      __builtin_sycl_unique_stable_name(device_symbol<Name, Closure>),
      unit_device_code,
      sizeof(unit_device_code),
      reduction_sizes{Closure::reduction_bytes, Closure::shared_reduction_bytes},
      unit_host_code};
#endif

  static const kernel_type& get() noexcept {
    static_cast<void>(&registration);
#if defined(__SLUICE_OFFLOAD__) || defined(__SLUICE_TBB__)
    static_cast<void>(&device_entry<device_symbol<Name, Closure>, Closure>);
#elif defined(SLUICE_DEVICE_CODE)
    static_cast<void>(&device_registration);
#endif
    return type;
  }
};

template <typename Kernel, typename Position, typename... Others>
constexpr bool accepts() {
  if constexpr (std::is_void_v<Position>) {
    return std::is_invocable_v<const Kernel&, Others&...>;
  } else {
    return std::is_invocable_v<const Kernel&, Position&, Others&...>;
  }
}

template <typename T>
struct type_holder {
  using type = T;
};

/// The first of the candidates that the kernel takes, with or without a kernel_handler; else the last.
template <typename Kernel, typename... Reducers, typename Candidate, typename... Others>
constexpr auto choose_position(type_holder<Candidate> candidate, Others... others) {
  // Lazily: asking a generic lambda instantiates its body, which may not compile for other arguments.
  if constexpr (std::disjunction_v<
                    std::bool_constant<sizeof...(Others) == 0>,
                    std::is_invocable<const Kernel&, Candidate&, Reducers&...>,
                    std::is_invocable<const Kernel&, Candidate&, Reducers&..., kernel_handler&>>) {
    return candidate;
  } else {
    return choose_position<Kernel, Reducers...>(others...);
  }
}

template <typename Name, kernel_form Form, typename Position, typename Handler, typename Kernel,
          typename... Reductions>
void set_kernel(Handler& handler, const launch_shape& shape, const Kernel& kernel,
                const Reductions&... reductions) {
  using name =
      std::conditional_t<std::is_same_v<Name, unnamed_kernel>, typename users_function<Kernel>::type, Name>;
  if constexpr (accepts<Kernel, Position, typename Reductions::reducer_type...>()) {
    using closure = kernel_closure<Form, Position, Kernel, Reductions...>;
    handler.ext_sluice_set_kernel(kernel_record<name, closure>::get(), closure{{{reductions}...}, kernel},
                                  shape);
  } else if constexpr (accepts<Kernel, Position, typename Reductions::reducer_type..., kernel_handler>()) {
    set_kernel<name, Form, Position>(handler, shape, with_kernel_handler<Kernel>{kernel, {}}, reductions...);
  } else {
    static_assert(
        !std::is_same_v<Kernel, Kernel>,
        "The kernel cannot be called. It must be const (not `mutable`) and take: an item or id for a "
        "range, an nd_item for an nd_range, a group for parallel_for_work_group, nothing for "
        "single_task; then one `auto&` for each reduction; then, optionally, a kernel_handler.");
  }
}

template <int Dimensions>
launch_shape make_shape(const range<Dimensions>& global, const range<Dimensions>& local,
                        const id<Dimensions>& offset) noexcept {
  launch_shape shape;
  shape.dimensions = Dimensions;
  for (int d = 0; d < Dimensions; ++d) {
    shape.global[d] = global[d];
    shape.local[d] = local[d];
    shape.offset[d] = offset[d];
  }
  return shape;
}

template <typename Name, kernel_form Form, int Dimensions, typename Handler, typename Kernel,
          typename... Reductions>
void set_parallel_kernel(Handler& handler, const launch_shape& shape, const Kernel& kernel,
                         const Reductions&... reductions) {
  if constexpr (Form == kernel_form::nd_range) {
    set_kernel<Name, Form, nd_item<Dimensions>>(handler, shape, kernel, reductions...);
  } else {
    using position = decltype(choose_position<Kernel, typename Reductions::reducer_type...>(
        type_holder<item<Dimensions>>(), type_holder<id<Dimensions>>(),
        type_holder<item<Dimensions, false>>()));
    set_kernel<Name, Form, typename position::type>(handler, shape, kernel, reductions...);
  }
}

/// `arguments` point to the reductions, which `Index` counts, and then to the kernel.
template <typename Name, kernel_form Form, int Dimensions, typename Properties, typename Handler,
          typename Arguments, std::size_t... Index>
void set_last_as_kernel(Handler& handler, const launch_shape& shape, const Arguments& arguments,
                        std::index_sequence<Index...>) {
  set_parallel_kernel<Name, Form, Dimensions>(
      handler, shape, add_properties<Properties>(*slot_at<sizeof...(Index)>(arguments)),
      *slot_at<Index>(arguments)...);
}

template <typename Name, kernel_form Form, int Dimensions, typename Properties = no_properties,
          typename Handler, typename First, typename... Rest>
void dispatch_parallel(Handler& handler, const launch_shape& shape, const First& first, const Rest&... rest) {
  if constexpr (ext::oneapi::experimental::is_property_list_v<First>) {
    dispatch_parallel<Name, Form, Dimensions, First>(handler, shape, rest...);
  } else if constexpr (sizeof...(Rest) == 0) {
    set_parallel_kernel<Name, Form, Dimensions>(handler, shape, add_properties<Properties>(first));
  } else {
    set_last_as_kernel<Name, Form, Dimensions, Properties>(
        handler, shape,
        pack<const First*, const Rest*...>{{__builtin_addressof(first)}, {__builtin_addressof(rest)}...},
        std::index_sequence_for<Rest...>());
  }
}

template <typename Name = unnamed_kernel, typename Properties = no_properties, typename Handler,
          typename Kernel>
void dispatch_single_task(Handler& handler, const Kernel& kernel) {
  set_kernel<Name, kernel_form::single_task, void>(handler, launch_shape(),
                                                   add_properties<Properties>(kernel));
}

/// `rest` is properties or none, then any reductions, then the kernel.
template <typename Name = unnamed_kernel, typename Handler, int Dimensions, typename... Rest>
void dispatch_range(Handler& handler, range<Dimensions> extent, id<Dimensions> offset, const Rest&... rest) {
  dispatch_parallel<Name, kernel_form::range, Dimensions>(handler, make_shape(extent, {}, offset), rest...);
}

template <typename Name = unnamed_kernel, typename Handler, int Dimensions, typename... Rest>
void dispatch_nd_range(Handler& handler, nd_range<Dimensions> extent, const Rest&... rest) {
  dispatch_parallel<Name, kernel_form::nd_range, Dimensions>(
      handler, make_shape(extent.get_global_range(), extent.get_local_range(), extent.get_offset()), rest...);
}

template <typename Name = unnamed_kernel, typename Properties = no_properties, typename Handler,
          int Dimensions, typename Kernel>
void dispatch_hierarchical(Handler& handler, range<Dimensions> groups, range<Dimensions> group_size,
                           const Kernel& kernel) {
  set_kernel<Name, kernel_form::hierarchical, group<Dimensions>>(
      handler, make_shape(groups * group_size, group_size, {}), add_properties<Properties>(kernel));
}

template <typename Name = unnamed_kernel, typename Properties = no_properties, typename Handler,
          int Dimensions, typename Kernel>
void dispatch_hierarchical(Handler& handler, range<Dimensions> groups, const Kernel& kernel) {
  launch_shape shape = make_shape(groups, range<Dimensions>::filled(1), {});
  shape.local_is_open = true;
  set_kernel<Name, kernel_form::hierarchical, group<Dimensions>>(handler, shape,
                                                                 add_properties<Properties>(kernel));
}

}  // namespace sycl::detail
