#include "backends/level_zero/events.hpp"

#include <algorithm>

#include "backends/level_zero/memory.hpp"

namespace sluice::backend::level_zero {

EventPool::Lease EventPool::take() {
  const std::lock_guard lock(mutex_);
  if (used_.empty()) return {&add_slot(), {this}};
  Slot* slot = used_.back();
  check(zeEventHostReset(slot->event.get()), "zeEventHostReset");
  used_.pop_back();
  return {slot, {this}};
}

void EventPool::give_back(Slot& slot) {
  const std::lock_guard lock(mutex_);
  used_.push_back(&slot);
}

EventPool::Slot& EventPool::add_slot() {
  constexpr std::uint32_t block_size = 256;
  if (blocks_.empty() || blocks_.back().slots.size() == block_size) {
    auto description = tagged<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    description.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    description.count = block_size;
    Block block;
    block.pool =
        create<OwnedEventPool>("zeEventPoolCreate", zeEventPoolCreate, context_, &description, 0, nullptr);
    block.ticks = allocate_in(context_, UsmKind::host, nullptr, sizeof(std::uint64_t) * 2 * block_size,
                              alignof(std::uint64_t));
    block.slots.reserve(block_size);
    blocks_.push_back(std::move(block));
  }

  Block& block = blocks_.back();
  auto description = tagged<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  description.index = block.slots.size();
  description.signal = description.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  auto* ticks = reinterpret_cast<std::uint64_t*>(block.ticks.get()) + 2 * block.slots.size();
  block.slots.push_back(
      {create<OwnedEvent>("zeEventCreate", zeEventCreate, block.pool.get(), &description), ticks, ticks + 1});
  return block.slots.back();
}

bool ZeMarker::do_reached() {
  if (seen_reached()) return true;
  const ze_result_t status = zeEventQueryStatus(event_);
  if (status == ZE_RESULT_NOT_READY) return false;
  check(status, "zeEventQueryStatus");
  note_reached();
  return true;
}

void ZeMarker::do_wait() {
  if (seen_reached()) return;
  check(zeEventHostSynchronize(event_, UINT64_MAX), "zeEventHostSynchronize");
  note_reached();
}

void ZeMarker::note_reached() {
  std::call_once(released_, [this] { keepsakes_.clear(); });
  seen_reached_.store(true, std::memory_order_release);
}

Interval ZeMarker::timing() {
  if (!stopwatch_) throw Error(Fault::unsupported, "this Level Zero event was not timed");
  const auto& [clock, started] = *stopwatch_;
  const Timestamp start = std::max(started, clock.to_host(*slot_->start_ticks));
  return {start, std::max(start, clock.to_host(*slot_->end_ticks))};
}

}  // namespace sluice::backend::level_zero
