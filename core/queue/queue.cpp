#include <algorithm>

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
  return detail::event_of(group.submit());
}

void queue::wait(location where) { impl_->wait(detail::to_graph(where)); }

void queue::wait_and_throw(location where) {
  wait(where);
  throw_asynchronous();
}

void queue::throw_asynchronous() { impl_->errors().deliver(); }

bool queue::khr_empty() const {
  std::vector<sluice::graph::NodeRef> commands;
  impl_->collect_unfinished(commands);
  return std::all_of(commands.rbegin(), commands.rend(), [](const auto& command) { return command->poll(); });
}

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

}  // namespace sycl
