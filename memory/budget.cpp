#include "memory/budget.hpp"

#include <algorithm>
#include <map>

#include "graph/wait.hpp"
#include "memory/record.hpp"
#include "support/environment.hpp"
#include "support/per_process.hpp"

namespace sluice::memory {
namespace {

/// An eviction chooses among so many of the least recently used allocations.
constexpr std::size_t candidates_considered = 16;

struct Budgets {
  std::mutex mutex;
  std::map<const backend::Device*, Budget*> by_device;
};

}  // namespace

Budget& Budget::of(backend::Context& context, backend::Device& device) {
  Budgets& budgets = per_process<Budgets>();
  const std::lock_guard lock(budgets.mutex);
  Budget*& budget = budgets.by_device[&device];
  if (!budget) {
    const std::size_t physical = device.info().global_memory_bytes;
    const std::size_t total = std::min(physical, environment_size("SLUICE_DEVICE_MEMORY").value_or(physical));
    budget = new Budget(total, std::min(total, context.free_memory(device).value_or(total)));
  }
  return *budget;
}

bool Budget::fits(std::size_t bytes, Held counting_on) {
  const std::lock_guard lock(mutex_);
  return ledger_.fits(bytes, counting_on);
}

std::vector<Budget::Candidate> Budget::least_recently_used(std::size_t most) {
  std::vector<Candidate> candidates;
  const std::lock_guard lock(mutex_);
  ledger_.visit_oldest([&](const Tenant& tenant) {
    if (auto record = tenant.record.lock()) candidates.push_back({std::move(record), tenant.allocation});
    return candidates.size() < most;
  });
  return candidates;
}

// The needed allocations have just been touched, so they are seldom among the candidates.
void Budget::make_room(std::size_t bytes, const std::function<bool(const Record&)>& needed,
                       Submission& submission) {
  for (std::size_t considered = candidates_considered; !fits(bytes, Held::no);) {
    const std::vector<Candidate> candidates = least_recently_used(considered);
    const Candidate* victim = nullptr;
    Occupancy least = Occupancy::held;
    for (const Candidate& candidate : candidates) {
      if (needed(*candidate.record)) continue;
      const Occupancy occupancy = candidate.record->occupancy_of(*candidate.allocation, submission);
      if (!victim || occupancy < least) std::tie(victim, least) = std::pair(&candidate, occupancy);
      if (least == Occupancy::idle) break;
    }
    if (least == Occupancy::held && fits(bytes, Held::yes)) return;
    if (victim) {
      victim->record->evict(*victim->allocation, Eviction::after_its_users, submission);
    } else if (candidates.size() < std::exchange(considered, 2 * considered)) {
      return;
    }
  }
}

// Waits until the allocation is gone. False if it is in use, or its data could not be saved.
bool Budget::evict_if_idle(const Candidate& candidate) {
  graph::CommandRef release;
  {
    Submission submission(nullptr, {});
    const auto planning = begin_planning();
    release = candidate.record->evict(*candidate.allocation, Eviction::if_idle, submission);
  }
  if (!release) return false;
  graph::wait_quietly(*release);
  return release->succeeded();
}

bool Budget::evict_one_idle() {
  const auto evicts = [&](const Candidate& each) { return evict_if_idle(each); };
  return std::ranges::any_of(least_recently_used(candidates_considered), evicts) ||
         std::ranges::any_of(least_recently_used(SIZE_MAX), evicts);
}

void Budget::evict_all_idle(backend::Kind kind) {
  std::unique_lock lock(per_process<Budgets>().mutex);
  const auto budgets = per_process<Budgets>().by_device;
  lock.unlock();
  for (const auto& [device, budget] : budgets) {
    if (device->platform().plugin().kind() != kind) continue;
    for (const Candidate& each : budget->least_recently_used(SIZE_MAX)) budget->evict_if_idle(each);
  }
}

void Budget::admit(Record& record, Allocation& allocation, graph::Command* alloca_command,
                   Submission& submission) {
  const std::lock_guard lock(mutex_);
  SLUICE_ASSERT(!allocation.budgeted);
  allocation.budgeted = ledger_.admit({record.weak_from_this(), &allocation}, record.bytes());
  drop_ended(submission);
  if (!alloca_command) return;
  std::vector<graph::NodeRef> earlier = ledger_.claim_room();
  if (waiting_for_room_) earlier.push_back(std::move(waiting_for_room_));
  if (earlier.empty()) return;
  waiting_for_room_ = graph::NodeRef(*alloca_command);
  submission.await_room(*alloca_command, record.id(), std::move(earlier));
}

void Budget::touch(Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  ledger_.touch(*allocation.budgeted);
}

void Budget::dismiss(Allocation& allocation, graph::Command* release, Submission& submission) {
  const Held held = Held{release && release->is_held_up()};
  const std::lock_guard lock(mutex_);
  drop_ended(submission);
  const Entry entry = *std::exchange(allocation.budgeted, std::nullopt);
  release ? ledger_.dismiss(entry, graph::NodeRef(*release), held) : ledger_.dismiss(entry);
}

// A command keeps its queue's handler and context alive, and a budget lasts as long as the process.
void Budget::drop_ended(Submission& submission) {
  const auto drop = [&](graph::NodeRef command) { submission.dropped().push_back(std::move(command)); };
  if (waiting_for_room_ && waiting_for_room_->ended()) drop(std::move(waiting_for_room_));
  ledger_.settle([](const graph::NodeRef& release) { return release->ended(); }, drop);
}

void Budget::charge(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  ledger_.charge(bytes);
}

void Budget::refund(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  ledger_.refund(bytes);
}

}  // namespace sluice::memory
