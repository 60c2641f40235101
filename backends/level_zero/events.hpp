#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "backends/level_zero/device.hpp"

namespace sluice::backend::level_zero {

/// A context's events. They are made in blocks, and reset and used again for as long as the context lives.
class EventPool {
 public:
  struct Slot {
    OwnedEvent event;
    /// Host memory for the device's clock at the start and the end of the work before the event.
    std::uint64_t* start_ticks;
    std::uint64_t* end_ticks;
  };
  struct Returner {
    void operator()(Slot* slot) const { pool->give_back(*slot); }
    EventPool* pool;
  };
  /// Must end only when no unfinished command signals the event or waits for it.
  using Lease = std::unique_ptr<Slot, Returner>;

  explicit EventPool(ze_context_handle_t context) : context_(context) {}

  /// An event that is not signalled.
  Lease take();

 private:
  struct Block {
    OwnedEventPool pool;
    Allocation ticks;
    std::vector<Slot> slots;
  };

  Slot& add_slot();
  void give_back(Slot& slot);

  ze_context_handle_t context_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::vector<Slot*> used_;
};

/// Things that the device may still be using.
using Keepsakes = std::vector<std::shared_ptr<void>>;

class ZeMarker final : public Marker {
 public:
  struct Stopwatch {
    ClockReading clock;
    Timestamp started = 0;
  };

  ZeMarker(Context& context, EventPool::Lease slot, std::optional<Stopwatch> stopwatch)
      : Marker(context), event_(slot->event.get()), slot_(std::move(slot)), stopwatch_(stopwatch) {}
  ZeMarker(Context& context, OwnedEvent adopted)
      : Marker(context), event_(adopted.get()), adopted_(std::move(adopted)) {}

  NativeHandle native() const override { return to_handle(event_); }
  Interval timing() override;

  ze_event_handle_t event() const { return event_; }
  /// Keeps them until the marker is seen to be reached. Only before the marker is shared.
  void keep(Keepsakes keepsakes) { keepsakes_ = std::move(keepsakes); }
  bool seen_reached() const { return seen_reached_.load(std::memory_order_acquire); }

  // The backend's own waiting is no call for observers to see.
  bool do_reached() override;
  void do_wait() override;

 private:
  void note_reached();

  ze_event_handle_t event_;
  EventPool::Lease slot_;
  OwnedEvent adopted_;
  std::optional<Stopwatch> stopwatch_;
  std::once_flag released_;
  Keepsakes keepsakes_;
  std::atomic<bool> seen_reached_ = false;
};

}  // namespace sluice::backend::level_zero
