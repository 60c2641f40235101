#include "core/pool/memory_pool_impl.hpp"

#include <tuple>

#include "core/runtime/errors.hpp"
#include "core/storage/usm_release.hpp"
#include "support/assert.hpp"
#include "support/log.hpp"

namespace sycl::detail {
namespace {

std::size_t granules_within(std::size_t bytes) {
  return bytes / memory_pool_impl::granule * memory_pool_impl::granule;
}

/// Saturates at a size that cannot be allocated.
std::size_t granules_around(std::size_t bytes) {
  return granules_within(std::min<std::size_t>(bytes, PTRDIFF_MAX) + memory_pool_impl::granule - 1);
}

}  // namespace

memory_pool_impl::memory_pool_impl(usm_place place, usm::alloc kind, pool_settings settings)
    : place_(std::move(place)), kind_(kind), settings_(settings) {
  if (kind == usm::alloc::unknown)
    fail(errc::invalid, "a memory pool cannot be of the kind usm::alloc::unknown");
  check_usm_place(kind, place_);
  const device_impl& device = *impl_access::impl(place_.dev);
  if (settings.maximum != SIZE_MAX && kind != usm::alloc::host &&
      settings.maximum > device.info().global_memory_bytes) {
    fail(errc::memory_allocation, "a memory pool cannot have {} bytes on {}, which has {}", settings.maximum,
         device.label(), device.info().global_memory_bytes);
  }
  settings_.threshold = granules_within(settings.threshold);
  settings_.maximum = granules_around(settings.maximum);
}

memory_pool_impl::memory_pool_impl(usm_place place, usm::alloc kind, pool_settings settings,
                                   const pool_block& given)
    : place_(std::move(place)),
      kind_(kind),
      owns_chunks_(false),
      settings_(settings),
      reserved_(given.bytes) {
  settings_.threshold = settings_.maximum = given.bytes;
  free_.add_idle(given);
}

memory_pool_impl::~memory_pool_impl() { release(shrink_to(0)); }

std::shared_ptr<memory_pool_impl> memory_pool_impl::default_for(const usm_place& place, usm::alloc kind) {
  using key = std::tuple<const context_impl*, const device_impl*, usm::alloc>;
  static auto& mutex = *new std::mutex;
  static auto& pools = *new std::map<key, std::weak_ptr<memory_pool_impl>>;
  const usm_place own = kind == usm::alloc::host ? usm_place(place.ctx) : place;
  const std::lock_guard lock(mutex);
  std::erase_if(pools, [](const auto& each) { return each.second.expired(); });
  std::weak_ptr<memory_pool_impl>& known =
      pools[{impl_access::impl(own.ctx).get(), impl_access::impl(own.dev), kind}];
  if (std::shared_ptr<memory_pool_impl> pool = known.lock()) return pool;
  auto pool = std::make_shared<memory_pool_impl>(own, kind, pool_settings());
  pool->is_default_ = true;
  known = pool;
  return pool;
}

memory_pool_impl::usage memory_pool_impl::current_usage() const {
  const std::lock_guard lock(mutex_);
  return {settings_.threshold, reserved_, reserved_ - free_.idle_bytes()};
}

void memory_pool_impl::increase_threshold_to(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  settings_.threshold = std::max(settings_.threshold, granules_within(bytes));
  if (is_default_ && settings_.threshold != 0) kept_for_ever_ = shared_from_this();
}

std::vector<std::byte*> memory_pool_impl::shrink_to(std::size_t bytes) {
  std::vector<std::byte*> taken;
  while (reserved_ > bytes && !perhaps_idle_.empty()) {
    std::byte* const chunk = perhaps_idle_.extract(perhaps_idle_.begin()).value();
    if (!free_.take_if_idle({chunk, chunk, chunks_.at(chunk)})) continue;
    reserved_ -= chunks_.extract(chunk).mapped();
    taken.push_back(chunk);
  }
  return taken;
}

// From destructors too.
void memory_pool_impl::release(const std::vector<std::byte*>& chunks) const {
  for (std::byte* chunk : chunks) {
    std::optional<usm_allocation> allocation =
        unregister_usm(chunk, *impl_access::impl(place_.ctx), usm_owner::pool);
    try {
      if (allocation) release_usm(std::move(*allocation));
    } catch (const exception& error) {
      sluice::log::warning("a memory pool cannot release its memory: {}", error.what());
    }
  }
}

std::optional<pool_block> memory_pool_impl::grow(std::size_t bytes, std::unique_lock<std::mutex>& lock) {
  if (!owns_chunks_ || bytes > settings_.maximum - reserved_) return std::nullopt;
  reserved_ += bytes;  // Before the lock is let go, so that no other thread takes the room.
  lock.unlock();
  std::byte* chunk = nullptr;
  std::exception_ptr error;
  try {
    chunk = static_cast<std::byte*>(allocate_usm(kind_, place_, granule, bytes, 1, 1));
    if (chunk) give_usm_to_pool(chunk);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (!chunk) reserved_ -= bytes;
  if (error) std::rethrow_exception(error);
  if (!chunk) return std::nullopt;
  chunks_.emplace(chunk, bytes);
  return pool_block{chunk, chunk, bytes};
}

std::optional<pool_block> memory_pool_impl::allocate(std::size_t bytes, const free_list::follows& may_reuse) {
  SLUICE_ASSERT(bytes != 0);
  // A long backlog of frees is searched to its end only if the pool cannot grow.
  constexpr std::size_t parts_in_a_glance = 128;
  const std::size_t rounded = owns_chunks_
                                  ? granules_around(bytes)
                                  : std::max(bytes, std::min(granules_around(bytes), settings_.maximum));
  std::unique_lock lock(mutex_);
  if (const auto block = free_.take(rounded, may_reuse, parts_in_a_glance)) return block;
  if (const auto block = grow(rounded, lock)) return block;
  if (const auto block = free_.take(rounded, may_reuse, SIZE_MAX)) return block;
  if (!owns_chunks_) return std::nullopt;

  const std::vector<std::byte*> too_small = shrink_to(0);
  lock.unlock();
  release(too_small);
  lock.lock();
  return grow(rounded, lock);
}

void memory_pool_impl::begin_free(const pool_block& block, const pending_free& by) {
  const std::lock_guard lock(mutex_);
  free_.add_pending(block, by);
}

void memory_pool_impl::end_free(const pool_block& block, const pending_free& by) {
  std::unique_lock lock(mutex_);
  free_.settle(block, by);
  // Others may have reused the block, freed it and released its chunk by now.
  if (chunks_.contains(block.chunk)) perhaps_idle_.insert(block.chunk);
  const std::vector<std::byte*> surplus = shrink_to(settings_.threshold);
  lock.unlock();
  release(surplus);
}

}  // namespace sycl::detail
