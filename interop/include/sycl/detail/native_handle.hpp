#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <sycl/backend_traits.hpp>

/// Drivers' handles with their types erased, and the library's side of interop. Each function throws
/// errc::backend_mismatch if its SYCL object is of another backend than the one named.
namespace sycl::detail {

struct native_handle {
  std::uintptr_t bits = 0;
  /// Tells a Level Zero command queue from a command list.
  bool is_command_queue = false;
};
using native_handles = std::vector<native_handle>;

/// A handle on its way in.
struct given_handle {
  native_handle handle;
  ext::oneapi::level_zero::ownership ownership = ext::oneapi::level_zero::ownership::keep;
};

using level_zero_queue = native_table<backend::ext_oneapi_level_zero>::queue_handle;

template <typename T>
inline constexpr bool is_handle_list = false;
template <typename T>
inline constexpr bool is_handle_list<std::vector<T>> = true;

template <typename Native>
Native restore_type(native_handle handle) {
  if constexpr (is_handle_list<Native>) {
    return {restore_type<typename Native::value_type>(handle)};
  } else if constexpr (std::is_same_v<Native, level_zero_queue>) {
    if (handle.is_command_queue) return restore_type<std::variant_alternative_t<0, Native>>(handle);
    return restore_type<std::variant_alternative_t<1, Native>>(handle);
  } else if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<Native>(handle.bits);
  } else {
    return static_cast<Native>(handle.bits);
  }
}

template <typename Native>
given_handle erase_type(const Native& input) {
  if constexpr (std::is_pointer_v<Native>) {
    return {{reinterpret_cast<std::uintptr_t>(input)}};
  } else if constexpr (std::is_integral_v<Native>) {
    return {{static_cast<std::uintptr_t>(input)}};
  } else if constexpr (std::is_same_v<Native, level_zero_queue>) {
    if (input.index() == 0) return {{erase_type(std::get<0>(input)).handle.bits, true}};
    return erase_type(std::get<1>(input));
  } else {
    return {erase_type(input.NativeHandle).handle, input.Ownership};
  }
}

/// One handle or a list, as a list.
template <typename Native>
std::vector<given_handle> erase_types(const Native& input) {
  if constexpr (is_handle_list<Native>) {
    std::vector<given_handle> handles;
    handles.reserve(input.size());
    for (const auto& one : input) handles.push_back(erase_type(one));
    return handles;
  } else {
    return {erase_type(input)};
  }
}

/// With `one` the result has exactly one handle, or the call throws errc::invalid.
enum class handle_count { one, all };

native_handles natives_of(const platform& object, backend of, handle_count count);
native_handles natives_of(const device& object, backend of, handle_count count);
native_handles natives_of(const context& object, backend of, handle_count count);
native_handles natives_of(const queue& object, backend of, handle_count count);
native_handles natives_of(const event& object, backend of, handle_count count);
native_handles natives_of(const kernel& object, backend of, handle_count count);
native_handles natives_of(const kernel_bundle_base& object, backend of, handle_count count);
native_handles natives_of(buffer_impl& object, backend of, handle_count count);

template <typename Object, typename Impl>
native_handles natives_of(const shared_handle<Object, Impl>& object, backend of, handle_count count) {
  return natives_of(*impl_access::impl(object), of, count);
}

/// On CUDA the handles are those of the platform's devices.
platform adopt_platform(backend of, const std::vector<given_handle>& given);
device adopt_device(backend of, given_handle given);
context adopt_context(backend of, given_handle given, const std::vector<device>& devices,
                      const async_handler& handler);
/// `on` is null where the handle names its own device.
queue adopt_queue(backend of, given_handle given, const context& in, const device* on,
                  const async_handler& handler, const property_list& properties);
event adopt_event(backend of, const std::vector<given_handle>& given, const context& in);
bundle_pointer adopt_bundle(backend of, const std::vector<given_handle>& given, const context& in,
                            const std::vector<device>& devices, bundle_state state);
/// `from` is null where the handle keeps its own program alive.
kernel adopt_kernel(backend of, given_handle given, const context& in, bundle_pointer from);

struct adopted_buffer {
  std::shared_ptr<buffer_impl> impl;
  std::size_t elements;
};
adopted_buffer adopt_buffer(backend of, given_handle given, const context& in, const event& available,
                            std::size_t element_bytes, std::size_t alignment, source_location where);

/// As the driver describes the image; errc::invalid if it has other dimensions, or no SYCL format.
image_shape shape_of_native_image(backend of, given_handle given, const context& in, int dimensions);
std::shared_ptr<buffer_impl> adopt_image(backend of, given_handle given, const context& in,
                                         const event& available, const image_shape& shape,
                                         source_location where);

// For interop_handle. These lend their handles.
backend backend_of(const native_scope& scope) noexcept;
native_handle lend_queue(const native_scope& scope, backend of);
native_handle lend_device(const native_scope& scope, backend of);
native_handle lend_context(const native_scope& scope, backend of);
native_handle lend_memory(const native_scope& scope, backend of, const access_request& request);

}  // namespace sycl::detail
