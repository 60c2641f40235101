#include "core/storage/usm_release.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

#include "core/runtime/checker.hpp"
#include "core/runtime/errors.hpp"
#include "core/runtime/runtime.hpp"
#include "support/log.hpp"
#include "support/per_process.hpp"
#include "support/sanitizers.hpp"

namespace sycl::detail {
namespace {

void give_back(const usm_allocation& allocation) {
  if (sluice::memory::Budget* budget = budget_of(allocation)) budget->refund(allocation.bytes);
  allocation.context->native()->free_usm(allocation.kind, allocation.begin);
}

/// Freed allocations, oldest first. One job at a time waits for the commands that were unfinished when it was
/// made, on behalf of all that had been freed by then; so many frees behind a long backlog look at it once.
class quarantine {
 public:
  static quarantine& instance() { return sluice::per_process<quarantine>(); }

  std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  bool is_watching() const { return is_watching_.load(std::memory_order_relaxed); }

  void add(usm_allocation allocation) {
    std::unique_lock lock(mutex_);
    bytes_ += allocation.bytes;
    kept_.push_back(std::move(allocation));
    if (!is_watching_.exchange(true)) watch(std::move(lock));
  }

  template <typename Condition>
  void give_back_while(Condition condition) {
    for (;;) {
      // It may hold the last reference to its context, so it outlasts the locks.
      usm_allocation oldest;
      const std::lock_guard turn(giving_back_);
      std::unique_lock lock(mutex_);
      if (kept_.empty() || !condition()) return;
      oldest = std::move(kept_.front());
      kept_.pop_front();
      ++given_back_;
      lock.unlock();
      try {
        give_back(oldest);
      } catch (const sluice::backend::Error& error) {
        sluice::log::warning("freed USM cannot be released: {}", error.what());
      }
      bytes_ -= oldest.bytes;
    }
  }

 private:
  void watch(std::unique_lock<std::mutex> lock) {
    const std::uint64_t freed_so_far = given_back_ + kept_.size();
    lock.unlock();
    sluice::run_after_unfinished_commands([this, freed_so_far] {
      give_back_while([&] { return given_back_ < freed_so_far; });
      std::unique_lock again(mutex_);
      is_watching_ = !kept_.empty();
      if (is_watching_) watch(std::move(again));
    });
  }

  /// Taken first. A thread that needs memory thus waits for what another is giving back.
  std::mutex giving_back_;
  std::mutex mutex_;
  std::deque<usm_allocation> kept_;
  std::uint64_t given_back_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  /// Written under mutex_.
  std::atomic<bool> is_watching_ = false;
};

}  // namespace

sluice::memory::Budget* budget_of(const usm_allocation& allocation) {
  if (allocation.kind != sluice::backend::UsmKind::device || allocation.device->is_tbb()) return nullptr;
  return &sluice::memory::Budget::of(*allocation.context->native(), allocation.device->native());
}

void release_usm(usm_allocation allocation) {
  if (sluice::Checker* checker = sluice::checker()) {
    using freeing = sluice::Checker::Freeing;
    const bool is_pooled = allocation.owner == usm_owner::pool;
    if (checker->free_usm(allocation.begin, is_pooled ? freeing::by_pool : freeing::by_application)) return;
  }
  quarantine& freed = quarantine::instance();
  // A buffer that finds its device full cannot ask for what is kept here.
  const sluice::memory::Budget* budget = budget_of(allocation);
  const bool crowds_device = budget != nullptr && freed.bytes() + allocation.bytes > budget->total() / 16;
  // AddressSanitizer has a quarantine of its own, and reports the commands that this one would forgive.
  const bool is_sanitized = sluice::has_address_sanitizer() && allocation.device->is_tbb();
  if (!crowds_device && !is_sanitized && !allocation.context->is_adopted() &&
      (freed.is_watching() || sluice::has_unfinished_commands()))
    return freed.add(std::move(allocation));
  translating_errors([&] { give_back(allocation); });
}

std::size_t kept_usm_bytes() { return quarantine::instance().bytes(); }

void keep_freed_usm_within(std::size_t bytes) {
  const auto is_over = [&] { return kept_usm_bytes() > bytes; };
  if (is_over()) quarantine::instance().give_back_while(is_over);
}

}  // namespace sycl::detail
