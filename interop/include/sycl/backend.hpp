#pragma once

#include <sycl/detail/native_handle.hpp>

/// Native handles out of SYCL objects, and SYCL objects around native handles.
namespace sycl {

namespace detail {

template <backend Backend>
inline constexpr bool is_level_zero = Backend == backend::ext_oneapi_level_zero;

template <typename T, typename = void>
inline constexpr bool has_kernel_pointer = false;
template <typename T>
inline constexpr bool has_kernel_pointer<T, std::void_t<typename T::value_type, typename T::iterator>> = true;

template <backend Backend, typename Image, int Dimensions, typename... Sampler>
Image make_image_around(const backend_input_t<Backend, Image>& input, const context& in,
                        const event& available, source_location where, Sampler... sampler) {
  const given_handle given = erase_type(input);
  image_shape shape;
  if constexpr (is_level_zero<Backend>) {
    shape = shape_of_image(input.Format, input.Range);
  } else {
    shape = shape_of_native_image(Backend, given, in, Dimensions);
  }
  return impl_access::make<Image>(adopt_image(Backend, given, in, available, shape, where), shape,
                                  sampler...);
}

}  // namespace detail

/// On OpenCL each handle comes with a reference, which the caller releases.
template <backend Backend, typename T>
backend_return_t<Backend, T> get_native(const T& object) {
  using result = backend_return_t<Backend, T>;
  if constexpr (detail::has_kernel_pointer<T>) {
    const typename T::value_type* first = object.get_pointer();
    return const_cast<result>(first);
  } else if constexpr (detail::is_handle_list<result>) {
    result natives;
    for (const detail::native_handle handle :
         detail::natives_of(object, Backend, detail::handle_count::all)) {
      natives.push_back(detail::restore_type<typename result::value_type>(handle));
    }
    return natives;
  } else {
    return detail::restore_type<result>(
        detail::natives_of(object, Backend, detail::handle_count::one).front());
  }
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& input) {
  return detail::adopt_platform(Backend, detail::erase_types(input));
}

template <backend Backend>
device make_device(const backend_input_t<Backend, device>& input) {
  return detail::adopt_device(Backend, detail::erase_type(input));
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context>& input, const async_handler& handler = {}) {
  if constexpr (detail::is_level_zero<Backend>) {
    return detail::adopt_context(Backend, detail::erase_type(input), input.DeviceList, handler);
  } else {
    return detail::adopt_context(Backend, detail::erase_type(input), {}, handler);
  }
}

template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& input, const context& target,
                 const async_handler& handler = {}) {
  if constexpr (detail::is_level_zero<Backend>) {
    return detail::adopt_queue(Backend, detail::erase_type(input), target, &input.Device, handler,
                               input.Properties);
  } else {
    return detail::adopt_queue(Backend, detail::erase_type(input), target, nullptr, handler, {});
  }
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event>& input, const context& target) {
  return detail::adopt_event(Backend, detail::erase_types(input), target);
}

template <backend Backend, std::enable_if_t<Backend == backend::opencl, int> = 0>
event make_event(cl_event input, const context& target) {
  return detail::adopt_event(Backend, detail::erase_types(input), target);
}

template <backend Backend, typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
buffer<T, Dimensions, AllocatorT> make_buffer(
    const backend_input_t<Backend, buffer<T, Dimensions, AllocatorT>>& input, const context& target,
    const event& available = {}, detail::source_location where = detail::source_location::current()) {
  static_assert(Dimensions == 1, "A buffer around native memory has one dimension; reinterpret it for more.");
  const auto [impl, elements] = detail::adopt_buffer(Backend, detail::erase_type(input), target, available,
                                                     sizeof(T), alignof(T), where);
  return detail::impl_access::make<buffer<T, Dimensions, AllocatorT>>(impl, range<1>(elements), AllocatorT());
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator>
unsampled_image<Dimensions, AllocatorT> make_unsampled_image(
    const backend_input_t<Backend, unsampled_image<Dimensions, AllocatorT>>& input, const context& target,
    const event& available = {}, detail::source_location where = detail::source_location::current()) {
  return detail::make_image_around<Backend, unsampled_image<Dimensions, AllocatorT>, Dimensions>(
      input, target, available, where);
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator>
sampled_image<Dimensions, AllocatorT> make_sampled_image(
    const backend_input_t<Backend, sampled_image<Dimensions, AllocatorT>>& input, const context& target,
    image_sampler sampler, const event& available = {},
    detail::source_location where = detail::source_location::current()) {
  return detail::make_image_around<Backend, sampled_image<Dimensions, AllocatorT>, Dimensions>(
      input, target, available, where, sampler);
}

template <backend Backend, bundle_state State>
kernel_bundle<State> make_kernel_bundle(const backend_input_t<Backend, kernel_bundle<State>>& input,
                                        const context& target) {
  return detail::impl_access::make<kernel_bundle<State>>(
      detail::adopt_bundle(Backend, detail::erase_types(input), target, target.get_devices(), State));
}

template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel>& input, const context& target) {
  if constexpr (detail::is_level_zero<Backend>) {
    return detail::adopt_kernel(Backend, detail::erase_type(input), target,
                                detail::impl_access::impl(input.KernelBundle));
  } else {
    return detail::adopt_kernel(Backend, detail::erase_type(input), target, nullptr);
  }
}

}  // namespace sycl
