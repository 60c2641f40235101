#include "graph/handoff.hpp"

#include <mutex>
#include <thread>

namespace sluice::graph {

bool Handoff::offer(Command& ready) {
  ready.next_ = offered_.load(std::memory_order_relaxed);
  while (ready.next_) {
    if (offered_.compare_exchange_weak(ready.next_, &ready, std::memory_order_release,
                                       std::memory_order_relaxed)) {
      return true;
    }
  }
  return false;
}

void Handoff::hurry() {
  if (is_offer(offered_.load(std::memory_order_relaxed))) hurried_.store(true, std::memory_order_relaxed);
}

CommandList Handoff::take_back() {
  CommandList offers = take_offers();
  if (!offers.empty()) taken_back_.store(true, std::memory_order_relaxed);
  return offers;
}

CommandList Handoff::take_offers() {
  Command* newest = offered_.load(std::memory_order_relaxed);
  while (is_offer(newest)) {
    if (offered_.compare_exchange_weak(newest, none(), std::memory_order_acquire, std::memory_order_relaxed))
      return unstack(newest);
  }
  return {};
}

CommandList Handoff::unstack(Command* newest) {
  CommandList offers;
  while (is_offer(newest)) {
    newest->prefetch_for_running();
    offers.push_front(*std::exchange(newest, newest->next_));
  }
  return offers;
}

std::optional<Handoff::Shift> Handoff::open() {
  if (offered_.load(std::memory_order_relaxed)) return std::nullopt;
  const std::lock_guard lock(lock_);
  if (offered_.load(std::memory_order_relaxed)) return std::nullopt;
  offered_.store(none(), std::memory_order_relaxed);
  next_look_.store(now() + look_interval_ns, std::memory_order_relaxed);
  return shift_.load(std::memory_order_relaxed);
}

CommandList Handoff::look() {
  const Timestamp due = next_look_.load(std::memory_order_relaxed);
  Timestamp time = now();
  for (; time < due && !hurried_.load(std::memory_order_relaxed); time = now()) {
    // Outside a flood, the next command may have to come from a thread that needs this CPU.
    if (!is_served()) std::this_thread::yield();
    for (int spin = 0; spin < 4; ++spin) cpu_pause();
  }
  hurried_.store(false, std::memory_order_relaxed);
  next_look_.store(time + look_interval_ns, std::memory_order_relaxed);
  looks_.store(looks() + 1, std::memory_order_relaxed);
  return take_offers();
}

CommandList Handoff::keep(Shift shift, CommandList commands) {
  const std::lock_guard lock(lock_);
  if (!lasts(shift)) return commands;
  if (!is_served()) served_.store(true);
  queued_.append(std::move(commands));
  return {};
}

Command* Handoff::next(Shift shift) {
  const std::lock_guard lock(lock_);
  return lasts(shift) ? queued_.pop_front() : nullptr;
}

CommandList Handoff::close(Shift shift) {
  const std::lock_guard lock(lock_);
  return lasts(shift) ? end_shift() : CommandList();
}

CommandList Handoff::relieve() {
  if (!is_served()) return {};
  const std::lock_guard lock(lock_);
  return is_served() ? end_shift() : CommandList();
}

CommandList Handoff::end_shift() {
  const auto ended = static_cast<std::uint64_t>(shift_.load(std::memory_order_relaxed));
  shift_.store(Shift{ended + 1}, std::memory_order_relaxed);
  served_.store(false, std::memory_order_relaxed);
  CommandList left = std::move(queued_);
  left.append(unstack(offered_.exchange(nullptr, std::memory_order_acquire)));
  return left;
}

}  // namespace sluice::graph
