#pragma once

#include <sycl/detail/native_handle.hpp>

namespace sycl {

/// What a host task or a native command knows of its queue. The handles are lent for the length of the call:
/// no reference is taken. Naming another backend than the queue's throws errc::backend_mismatch.
class interop_handle {
 public:
  interop_handle() = delete;

  backend get_backend() const noexcept { return detail::backend_of(*scope_); }

  template <backend Backend = backend::opencl>
  backend_return_t<Backend, queue> get_native_queue() const {
    return detail::restore_type<backend_return_t<Backend, queue>>(detail::lend_queue(*scope_, Backend));
  }
  template <backend Backend = backend::opencl>
  backend_return_t<Backend, device> get_native_device() const {
    return detail::restore_type<backend_return_t<Backend, device>>(detail::lend_device(*scope_, Backend));
  }
  template <backend Backend = backend::opencl>
  backend_return_t<Backend, context> get_native_context() const {
    return detail::restore_type<backend_return_t<Backend, context>>(detail::lend_context(*scope_, Backend));
  }

  /// The start of the accessor's buffer or sub-buffer, whatever its offset. Throws errc::invalid unless the
  /// accessor is one of this command group's, with a device target.
  template <backend Backend = backend::opencl, typename T, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder>
  auto get_native_mem(const accessor<T, Dimensions, Mode, Target, IsPlaceholder>& access) const {
    return memory<Backend, buffer<T>>(request_of(access));
  }
  template <backend Backend = backend::opencl, typename T, int Dimensions, access_mode Mode>
  auto get_native_mem(
      const unsampled_image_accessor<T, Dimensions, Mode, image_target::device>& access) const {
    return memory<Backend, unsampled_image<Dimensions>>(request_of(access));
  }
  template <backend Backend = backend::opencl, typename T, int Dimensions>
  auto get_native_mem(const sampled_image_accessor<T, Dimensions, image_target::device>& access) const {
    return memory<Backend, sampled_image<Dimensions>>(request_of(access));
  }

 private:
  friend detail::impl_access;
  explicit interop_handle(const detail::native_scope& scope) noexcept : scope_(&scope) {}

  template <backend Backend, typename Object>
  backend_return_t<Backend, Object> memory(const detail::access_request& request) const {
    return detail::restore_type<backend_return_t<Backend, Object>>(
        detail::lend_memory(*scope_, Backend, request));
  }

  const detail::native_scope* scope_;
};

}  // namespace sycl
