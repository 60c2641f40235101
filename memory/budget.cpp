#include "memory/budget.hpp"

#include <algorithm>
#include <map>

#include "backends/support/environment.hpp"
#include "graph/wait.hpp"
#include "memory/record.hpp"

namespace sluice::memory {
namespace {

struct Budgets {
  static Budgets& instance() {
    static auto& budgets = *new Budgets;
    return budgets;
  }

  std::mutex mutex;
  std::map<const backend::Device*, Budget*> by_device;
};

/// Waits until the allocation is gone. False if it is in use, or its data could not be saved.
bool evict_if_idle(Record& record, Allocation& allocation) {
  graph::CommandRef release;
  {
    Submission submission(nullptr, {});
    release = record.evict(allocation, Eviction::if_idle, submission);
  }
  if (!release) return false;
  graph::wait_quietly(*release);
  return release->succeeded();
}

}  // namespace

Budget& Budget::of(backend::Context& context, backend::Device& device) {
  const std::lock_guard lock(Budgets::instance().mutex);
  Budget*& budget = Budgets::instance().by_device[&device];
  if (!budget) {
    const std::size_t physical = device.info().global_memory_bytes;
    const std::size_t total = std::min(physical, environment_size("SLUICE_DEVICE_MEMORY").value_or(physical));
    budget = new Budget(total, std::min(total, context.free_memory(device).value_or(total)));
  }
  return *budget;
}

bool Budget::fits(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  return used_ + bytes <= capacity_;
}

std::vector<Budget::Candidate> Budget::least_recently_used() {
  std::vector<Candidate> candidates;
  const std::lock_guard lock(mutex_);
  for (const auto& [allocation, tenant] : tenants_) {
    if (auto record = tenant.record.lock()) {
      candidates.push_back(
          {std::move(record), allocation, allocation->last_use.load(std::memory_order_relaxed)});
    }
  }
  std::ranges::sort(candidates, {}, &Candidate::last_use);
  return candidates;
}

void Budget::make_room(std::size_t bytes, const std::function<bool(const Record&)>& needed,
                       Submission& submission) {
  if (fits(bytes)) return;
  const std::vector<Candidate> candidates = least_recently_used();
  for (const Eviction when : {Eviction::if_idle, Eviction::after_its_users}) {
    for (const Candidate& candidate : candidates) {
      if (needed(*candidate.record)) continue;
      if (candidate.record->evict(*candidate.allocation, when, submission) && fits(bytes)) return;
    }
  }
}

bool Budget::evict_one_idle() {
  return std::ranges::any_of(least_recently_used(), [](const Candidate& each) {
    return evict_if_idle(*each.record, *each.allocation);
  });
}

void Budget::evict_all_idle(backend::Kind kind) {
  std::unique_lock lock(Budgets::instance().mutex);
  const auto budgets = Budgets::instance().by_device;
  lock.unlock();
  for (const auto& [device, budget] : budgets) {
    if (device->platform().plugin().kind() != kind) continue;
    for (const Candidate& each : budget->least_recently_used()) evict_if_idle(*each.record, *each.allocation);
  }
}

void Budget::admit(Record& record, Allocation& allocation, graph::Command* alloca_command) {
  const auto follow = [&](graph::Command& earlier) {
    const graph::EdgeReason reason{
        graph::EdgeReason::Cause::memory, graph::AccessMode::discard, record.id(), {}};
    if (alloca_command) alloca_command->depend_on(earlier, reason, graph::OnFailure::run);
  };
  const std::lock_guard lock(mutex_);
  allocation.budgeted = true;
  tenants_[&allocation] = {record.weak_from_this(), record.bytes()};
  used_ += record.bytes();

  bool waits = waiting_for_room_ && !waiting_for_room_->ended();
  if (waits) follow(*waiting_for_room_);
  while (!departures_.empty() && (departures_.front().release->ended() || used_ + departing_ > capacity_)) {
    if (!departures_.front().release->ended()) {
      follow(*departures_.front().release);
      waits = true;
    }
    departing_ -= departures_.front().bytes;
    departures_.pop_front();
  }
  if (waits && alloca_command) waiting_for_room_ = graph::PassiveRef(*alloca_command);
}

void Budget::dismiss(Allocation& allocation, graph::Command* release) {
  const std::lock_guard lock(mutex_);
  allocation.budgeted = false;
  const std::size_t bytes = tenants_.extract(&allocation).mapped().bytes;
  used_ -= bytes;
  if (!release) return;
  departures_.push_back({graph::PassiveRef(*release), bytes});
  departing_ += bytes;
}

void Budget::charge(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ += bytes;
}

void Budget::refund(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

}  // namespace sluice::memory
