#include <algorithm>
#include <bit>

#include <sycl/usm.hpp>

#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/usm_registry.hpp"
#include "core/storage/usm_release.hpp"
#include "support/log.hpp"

namespace sycl {

using sluice::backend::UsmKind;

namespace detail {
namespace {

UsmKind to_backend(usm::alloc kind) {
  return kind == usm::alloc::host     ? UsmKind::host
         : kind == usm::alloc::device ? UsmKind::device
                                      : UsmKind::shared;
}

/// How much freed memory may still wait for earlier commands once more is allocated.
constexpr std::size_t freed_bytes_kept = std::size_t{256} << 20;

std::byte* allocate_or_evict(const usm_allocation& wanted, std::size_t alignment) {
  if (sluice::Checker* checker = sluice::checker(); checker && wanted.device->is_tbb())
    return checker->allocate_usm(wanted.kind, wanted.bytes, alignment);
  sluice::backend::Device* device = wanted.kind == UsmKind::host ? nullptr : &wanted.device->native();
  sluice::memory::Budget* budget = budget_of(wanted);
  keep_freed_usm_within(freed_bytes_kept);
  if (device) wanted.context->build_ahead_on(*wanted.device);
  for (;;) {
    const bool some_is_kept = kept_usm_bytes() != 0;
    try {
      void* storage = wanted.context->native()->allocate_usm(wanted.kind, device, wanted.bytes, alignment);
      if (budget) budget->charge(wanted.bytes);
      return static_cast<std::byte*>(storage);
    } catch (const sluice::backend::Error& error) {
      if (error.fault() != sluice::backend::Fault::out_of_memory) throw to_exception(error, wanted.context);
      if (budget && wanted.bytes <= budget->total() && budget->evict_one_idle()) continue;
      if (some_is_kept) {
        keep_freed_usm_within(0);
        continue;
      }
      sluice::log::info("a USM allocation gives null: {}", error.what());
      return nullptr;
    }
  }
}

}  // namespace

void check_usm_place(usm::alloc kind, const usm_place& place) {
  const context_impl& context = *impl_access::impl(place.ctx);
  const device_impl& device = *impl_access::impl(place.dev);
  if (kind == usm::alloc::host) {
    if (std::ranges::any_of(context.devices(), [](auto* member) { return member->info().usm.host; })) return;
    fail(errc::feature_not_supported, "no device of the context has host USM");
  }
  if (!context.contains(device))
    fail(errc::invalid, "{} is not in the context given for USM", device.label());
  if (!(kind == usm::alloc::device ? device.info().usm.device : device.info().usm.shared)) {
    fail(errc::feature_not_supported, "{} has no {} USM", device.label(),
         kind == usm::alloc::device ? "device" : "shared");
  }
}

void* allocate_usm(usm::alloc kind, const usm_place& place, std::size_t alignment, std::size_t count,
                   std::size_t element_bytes, std::size_t element_alignment) {
  if (kind == usm::alloc::unknown) return nullptr;
  check_usm_place(kind, place);
  usm_allocation allocation{.kind = to_backend(kind), .context = impl_access::impl(place.ctx)};
  allocation.device =
      kind == usm::alloc::host ? allocation.context->devices().front() : impl_access::impl(place.dev);
  if (__builtin_mul_overflow(count, element_bytes, &allocation.bytes) || allocation.bytes == 0)
    return nullptr;
  if (allocation.bytes > PTRDIFF_MAX || (alignment != 0 && !std::has_single_bit(alignment))) return nullptr;

  allocation.begin =
      allocate_or_evict(allocation, std::max({alignment, element_alignment, alignof(std::max_align_t)}));
  std::byte* storage = allocation.begin;
  if (storage) register_usm(std::move(allocation));
  return storage;
}

}  // namespace detail

void free(void* pointer, const context& ctx) {
  if (!pointer) return;
  auto allocation = detail::unregister_usm(pointer, *detail::impl_access::impl(ctx));
  if (!allocation) {
    const auto around = detail::find_usm(pointer);
    detail::fail(errc::invalid, "sycl::free: {} {}", pointer,
                 !around                                    ? "is not USM, or has been freed already"
                 : around->owner == detail::usm_owner::pool ? "is a memory pool's: use async_free"
                 : around->begin == pointer                 ? "belongs to another context"
                                                            : "is not the start of its allocation");
  }
  detail::release_usm(std::move(*allocation));
}

void free(void* pointer, const queue& q) { free(pointer, q.get_context()); }

usm::alloc get_pointer_type(const void* pointer, const context& ctx) {
  const auto allocation = detail::find_usm(pointer);
  if (!allocation || allocation->context != detail::impl_access::impl(ctx)) return usm::alloc::unknown;
  if (allocation->kind == UsmKind::host) return usm::alloc::host;
  return allocation->kind == UsmKind::device ? usm::alloc::device : usm::alloc::shared;
}

device get_pointer_device(const void* pointer, const context& ctx) {
  const auto allocation = detail::find_usm(pointer);
  if (!allocation || allocation->context != detail::impl_access::impl(ctx)) {
    detail::fail(errc::invalid, "get_pointer_device: {} is not USM of this context", pointer);
  }
  return allocation->device->handle();
}

}  // namespace sycl
