#include "memory/budget.hpp"

#include <algorithm>
#include <map>

#include "graph/wait.hpp"
#include "memory/record.hpp"
#include "support/environment.hpp"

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

void Budget::admit(Record& record, Allocation& allocation, graph::Command* alloca_command,
                   Submission& submission) {
  const auto follow = [&](graph::Command& earlier) {
    const graph::EdgeReason reason{
        graph::EdgeReason::Cause::memory, graph::AccessMode::discard, record.id(), {}};
    if (alloca_command) alloca_command->depend_on(earlier, reason, graph::OnFailure::run);
  };
  const std::lock_guard lock(mutex_);
  allocation.budgeted = true;
  tenants_[&allocation] = {record.weak_from_this(), record.bytes()};
  used_ += record.bytes();

  drop_ended(submission);
  bool waits = static_cast<bool>(waiting_for_room_);
  if (waits) follow(*waiting_for_room_);
  for (; !departures_.empty() && used_ + departing_ > capacity_; drop_oldest_departure(submission)) {
    follow(*departures_.front().release);
    waits = true;
  }
  if (waits && alloca_command) {
    submission.dropped().push_back(std::exchange(waiting_for_room_, graph::PassiveRef(*alloca_command)));
  }
}

void Budget::dismiss(Allocation& allocation, graph::Command* release, Submission& submission) {
  const std::lock_guard lock(mutex_);
  allocation.budgeted = false;
  const std::size_t bytes = tenants_.extract(&allocation).mapped().bytes;
  used_ -= bytes;
  drop_ended(submission);
  if (!release) return;
  departures_.push_back({graph::PassiveRef(*release), bytes});
  departing_ += bytes;
}

void Budget::drop_oldest_departure(Submission& submission) {
  departing_ -= departures_.front().bytes;
  submission.dropped().push_back(std::move(departures_.front().release));
  departures_.pop_front();
}

// A command keeps its queue's handler and context alive, and a budget lasts as long as the process.
void Budget::drop_ended(Submission& submission) {
  if (waiting_for_room_ && waiting_for_room_->ended())
    submission.dropped().push_back(std::move(waiting_for_room_));
  while (!departures_.empty() && departures_.front().release->ended()) drop_oldest_departure(submission);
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
