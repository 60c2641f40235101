#include <sycl/queue.hpp>

#include "core/queue/command_group.hpp"
#include "core/storage/memory_object.hpp"

namespace sycl {

using detail::impl_access;

queue::queue(const device& dev, const async_handler& on_error, props p)
    : queue(detail::default_context_for(*impl_access::impl(dev))->handle(), dev, on_error, p) {}

queue::queue(const context& ctx, const device& dev, const async_handler& on_error, props p)
    : handle(std::make_shared<detail::queue_impl>(impl_access::impl(ctx), *impl_access::impl(dev), on_error,
                                                  p)) {}

backend queue::get_backend() const noexcept { return detail::to_sycl(impl_->device().kind()); }
context queue::get_context() const { return impl_->context()->handle(); }
device queue::get_device() const { return impl_->device().handle(); }
const property_list& queue::properties() const noexcept { return impl_->properties(); }

context info::queue::context::query(const sycl::queue& subject) { return subject.get_context(); }
device info::queue::device::query(const sycl::queue& subject) { return subject.get_device(); }

event queue::submit(void (*call)(void* function, handler& group), void* function, location where) {
  detail::command_group group(*impl_, detail::to_graph(where));
  group.record(call, function);
  sluice::graph::CommandRef command = group.submit();
  if (impl_->discards_events()) return impl_access::make<event>(detail::command_pointer::discarded());
  return detail::event_of(std::move(command));
}

void queue::wait(location where) { impl_->wait(detail::to_graph(where)); }

void queue::wait_and_throw(location where) {
  wait(where);
  throw_asynchronous();
}

void queue::throw_asynchronous() { impl_->errors().deliver(); }

bool queue::khr_empty() const { return impl_->is_empty(); }

event queue::memcpy(void* destination, const void* source, std::size_t bytes, events after, location where) {
  return shortcut(after, where, [&](handler& h) { h.memcpy(destination, source, bytes); });
}

event queue::memset(void* pointer, int value, std::size_t bytes, events after, location where) {
  return shortcut(after, where, [&](handler& h) { h.memset(pointer, value, bytes); });
}

event queue::prefetch(const void* pointer, std::size_t bytes, events after, location where) {
  return shortcut(after, where, [&](handler& h) { h.prefetch(pointer, bytes); });
}

event queue::mem_advise(const void* pointer, std::size_t bytes, int advice, events after, location where) {
  return shortcut(after, where, [&](handler& h) { h.mem_advise(pointer, bytes, advice); });
}

event queue::ext_oneapi_submit_barrier(location where) {
  return submit([](handler& h) { h.ext_oneapi_barrier(); }, where);
}

event queue::ext_oneapi_submit_barrier(const std::vector<event>& awaited, location where) {
  return submit([&](handler& h) { h.ext_oneapi_barrier(awaited); }, where);
}

event queue::ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                                 std::size_t source_pitch, std::size_t width, std::size_t height,
                                 events after, location where) {
  return shortcut(after, where, [&](handler& h) {
    h.ext_oneapi_memcpy2d(destination, destination_pitch, source, source_pitch, width, height);
  });
}

event queue::ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                                 std::size_t height, events after, location where) {
  return ext_oneapi_fill2d(destination, pitch, static_cast<unsigned char>(value), width, height, after,
                           where);
}

}  // namespace sycl
