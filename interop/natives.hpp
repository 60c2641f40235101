#pragma once

#include <sycl/detail/native_handle.hpp>

#include "backends/handles.hpp"
#include "backends/level_zero/native_queue.hpp"
#include "core/platform/context_impl.hpp"
#include "core/runtime/errors.hpp"

/// Between the handles of the public headers and those of the backends.
namespace sycl::detail {

inline void check_backend(sluice::backend::Kind actual, backend named, const char* subject) {
  if (to_sycl(actual) == named) return;
  fail(errc::backend_mismatch, "the {} belongs to the {} backend, not to {}", subject, name_of(actual),
       name_of(to_kind(named)));
}

inline context_impl& checked_context(const context& object, backend named) {
  context_impl& impl = *impl_access::impl(object);
  check_backend(impl.platform().kind(), named, "context");
  return impl;
}

inline native_handle to_public(sluice::backend::NativeHandle handle) {
  return {static_cast<std::uintptr_t>(handle)};
}

inline native_handle to_public(const sluice::backend::Stream& stream) {
  if (stream.device().platform().plugin().kind() == sluice::backend::Kind::level_zero) {
    if (void* queue = sluice::backend::level_zero::as_command_queue(stream.native())) {
      return {reinterpret_cast<std::uintptr_t>(queue), true};
    }
  }
  return to_public(stream.native());
}

inline sluice::backend::NativeHandle to_backend(given_handle given) {
  if (!given.handle.is_command_queue) return sluice::backend::to_handle(given.handle.bits);
  return sluice::backend::level_zero::from_command_queue(reinterpret_cast<void*>(given.handle.bits));
}

inline sluice::backend::Ownership ownership_of(given_handle given) {
  return given.ownership == ext::oneapi::level_zero::ownership::transfer
             ? sluice::backend::Ownership::runtime
             : sluice::backend::Ownership::application;
}

}  // namespace sycl::detail
