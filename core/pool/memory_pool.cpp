#include "core/pool/memory_pool_impl.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/usm_registry.hpp"

namespace sycl {

using detail::memory_pool_impl;
using ext::oneapi::experimental::memory_pool;

namespace {

detail::usm_place host_place(const context& ctx, usm::alloc kind) {
  if (kind != usm::alloc::host)
    detail::fail(errc::invalid, "a memory pool without a device must be of the kind usm::alloc::host");
  return ctx;
}

detail::usm_place device_place(const context& ctx, const device& dev, usm::alloc kind) {
  if (kind == usm::alloc::host)
    detail::fail(errc::invalid, "a memory pool of the kind usm::alloc::host takes no device");
  return {dev, ctx};
}

std::shared_ptr<memory_pool_impl> pool_around(const context& ctx, void* memory, std::size_t bytes,
                                              detail::pool_settings settings) {
  const usm::alloc kind = get_pointer_type(memory, ctx);
  if (kind == usm::alloc::unknown || bytes == 0)
    detail::fail(errc::invalid, "the {} bytes at {} for a memory pool are not USM of its context", bytes,
                 memory);
  detail::address_in(*detail::impl_access::impl(ctx), memory, bytes);  // Throws if it has fewer.
  auto* const begin = static_cast<std::byte*>(memory);
  return std::make_shared<memory_pool_impl>(detail::usm_place(get_pointer_device(memory, ctx), ctx), kind,
                                            settings, detail::pool_block{begin, begin, bytes});
}

}  // namespace

memory_pool::memory_pool(const context& ctx, usm::alloc kind, settings given)
    : handle(std::make_shared<memory_pool_impl>(host_place(ctx, kind), kind, given)) {}

memory_pool::memory_pool(const context& ctx, const device& dev, usm::alloc kind, settings given)
    : handle(std::make_shared<memory_pool_impl>(device_place(ctx, dev, kind), kind, given)) {}

memory_pool::memory_pool(const queue& q, usm::alloc kind, settings given)
    : memory_pool(kind == usm::alloc::host ? memory_pool(q.get_context(), kind, given)
                                           : memory_pool(q.get_context(), q.get_device(), kind, given)) {}

memory_pool::memory_pool(const context& ctx, void* memory, std::size_t bytes, settings given)
    : handle(pool_around(ctx, memory, bytes, given)) {}

context memory_pool::get_context() const { return impl_->place().ctx; }
device memory_pool::get_device() const { return impl_->place().dev; }
usm::alloc memory_pool::get_alloc_kind() const { return impl_->kind(); }
std::size_t memory_pool::get_threshold() const { return impl_->current_usage().threshold; }
std::size_t memory_pool::get_reserved_size_current() const { return impl_->current_usage().reserved; }
std::size_t memory_pool::get_used_size_current() const { return impl_->current_usage().used; }
void memory_pool::increase_threshold_to(std::size_t bytes) { impl_->increase_threshold_to(bytes); }

memory_pool context::ext_oneapi_get_default_memory_pool(usm::alloc kind) const {
  return detail::impl_access::make<memory_pool>(memory_pool_impl::default_for(host_place(*this, kind), kind));
}

memory_pool context::ext_oneapi_get_default_memory_pool(const device& dev, usm::alloc kind) const {
  return detail::impl_access::make<memory_pool>(
      memory_pool_impl::default_for(device_place(*this, dev, kind), kind));
}

}  // namespace sycl
