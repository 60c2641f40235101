#include "core/storage/usm_registry.hpp"

#include <map>
#include <shared_mutex>

#include "core/runtime/errors.hpp"

namespace sycl::detail {
namespace {

struct registry {
  static registry& instance() {
    static auto& all = *new registry;
    return all;
  }

  std::shared_mutex mutex;
  /// In descending order, so that lower_bound finds the last start at or before an address.
  std::map<const void*, usm_allocation, std::greater<>> by_start;
};

/// SYCL leaves USM of another context undefined, but DPC++ takes it, and libraries rely on that.
bool is_native_in(const context_impl& context, const usm_allocation& allocation) {
  return allocation.context.get() == &context ||
         (context.contains(*allocation.device) &&
          context.native()->shares_usm_with(*allocation.context->native()));
}

bool is_host_memory(const usm_allocation& allocation) {
  const device_impl& device = *allocation.device;
  return allocation.kind != sluice::backend::UsmKind::device || device.is_tbb() ||
         (device.kind() == sluice::backend::Kind::opencl && device.has(aspect::cpu));
}

}  // namespace

void register_usm(usm_allocation allocation) {
  const std::lock_guard lock(registry::instance().mutex);
  const void* start = allocation.begin;
  registry::instance().by_start.insert_or_assign(start, std::move(allocation));
}

void give_usm_to_pool(const void* start) {
  const std::lock_guard lock(registry::instance().mutex);
  registry::instance().by_start.at(start).owner = usm_owner::pool;
}

std::optional<usm_allocation> unregister_usm(const void* pointer, const context_impl& context,
                                             usm_owner owner) {
  auto& [mutex, by_start] = registry::instance();
  const std::lock_guard lock(mutex);
  const auto found = by_start.find(pointer);
  if (found == by_start.end() || found->second.context.get() != &context || found->second.owner != owner)
    return std::nullopt;
  return std::move(by_start.extract(found).mapped());
}

std::optional<usm_allocation> find_usm(const void* pointer) {
  auto& [mutex, by_start] = registry::instance();
  const std::shared_lock lock(mutex);
  const auto found = by_start.lower_bound(pointer);
  if (found == by_start.end()) return std::nullopt;
  const usm_allocation& allocation = found->second;
  if (std::greater_equal<const void*>()(pointer, allocation.begin + allocation.bytes)) return std::nullopt;
  return allocation;
}

sluice::backend::Address address_in(const context_impl& context, const void* pointer, std::size_t bytes) {
  auto* address = static_cast<std::byte*>(const_cast<void*>(pointer));
  if (bytes == 0) return sluice::backend::HostAddress{address};
  if (!pointer) fail(errc::invalid, "a memory operation of {} bytes was given a null pointer", bytes);
  const std::optional<usm_allocation> allocation = find_usm(pointer);
  if (!allocation) return sluice::backend::HostAddress{address};

  const auto offset = static_cast<std::size_t>(address - allocation->begin);
  if (bytes > allocation->bytes - offset) {
    fail(errc::invalid, "a memory operation of {} bytes at offset {} overruns a USM allocation of {} bytes",
         bytes, offset, allocation->bytes);
  }
  if (is_native_in(context, *allocation)) return sluice::backend::UsmAddress{address, allocation->kind};
  if (!is_host_memory(*allocation)) {
    fail(errc::invalid, "{} is device memory on {}, from another context than the queue's", pointer,
         allocation->device->label());
  }
  return sluice::backend::HostAddress{address};
}

}  // namespace sycl::detail
