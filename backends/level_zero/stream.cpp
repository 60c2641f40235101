#include "backends/level_zero/stream.hpp"

#include <utility>

#include "backends/level_zero/program.hpp"
#include "support/log.hpp"

namespace sluice::backend::level_zero {

ze_command_list_handle_t ZeStream::open() {
  unmarked_ = true;
  // An adopted queue may come with work of the application's.
  if (!opened_) submit(channel_->open(), nullptr);
  opened_ = true;
  return channel_->open();
}

void ZeStream::submit(ze_command_list_handle_t list, ze_event_handle_t signal) {
  check(zeCommandListAppendBarrier(list, signal, 0, nullptr), "zeCommandListAppendBarrier", "on {}",
        device_.info().name);
  channel_->submit(keepsakes_);
}

std::shared_ptr<ZeMarker> ZeStream::signal(std::shared_ptr<ZeMarker> marker) {
  while (!in_flight_.empty() && in_flight_.front()->do_reached()) in_flight_.pop_front();
  submit(open(), marker->event());
  unmarked_ = false;
  marker->keep(std::exchange(keepsakes_, {}));
  in_flight_.push_back(marker);
  return marker;
}

std::shared_ptr<ZeMarker> ZeStream::checkpoint() {
  return signal(std::make_shared<ZeMarker>(context_, context_.events().take(), std::nullopt));
}

std::shared_ptr<Marker> ZeStream::do_mark() {
  std::shared_ptr<ZeMarker> marker;
  whole_or_drained([&] {
    if (timed_) {
      write_clock(timed_->end_ticks);
      marker = std::make_shared<ZeMarker>(context_, std::move(timed_), stopwatch_);
      signal(marker);
    } else {
      marker = checkpoint();
    }
  });
  return marker;
}

void ZeStream::do_wait_for(const std::shared_ptr<Marker>& marker) {
  const auto& awaited = static_cast<ZeMarker&>(*marker);
  if (awaited.seen_reached()) return;
  keepsakes_.push_back(marker);
  ze_event_handle_t event = awaited.event();
  whole_or_drained([&] {
    check(zeCommandListAppendBarrier(open(), nullptr, 1, &event), "zeCommandListAppendBarrier");
    channel_->submit(keepsakes_);
  });
}

void ZeStream::finish() {
  checkpoint();
  wait_for_markers();
}

void ZeStream::wait_for_markers() {
  for (; !in_flight_.empty(); in_flight_.pop_front()) in_flight_.front()->do_wait();
}

void ZeStream::drain() noexcept {
  try {
    helpers_.clear();
    // The application may have destroyed a queue that it kept, once the work that it knows of was done.
    if (unmarked_ || channel_->ownership() == Ownership::runtime) checkpoint();
    wait_for_markers();
  } catch (const std::exception& error) {
    log::warning("Could not wait for the work on {}: {}", device_.info().name, error.what());
  }
}

void ZeStream::write_clock(std::uint64_t* ticks) {
  enqueue("zeCommandListAppendWriteGlobalTimestamp", [&](ze_command_list_handle_t list) {
    return zeCommandListAppendWriteGlobalTimestamp(list, ticks, nullptr, 0, nullptr);
  });
}

void ZeStream::start_timing() {
  stopwatch_ = {device_.clock(), now()};
  if (!timed_) timed_ = context_.events().take();
  whole_or_drained([&] { write_clock(timed_->start_ticks); });
}

void ZeStream::note_native_work() {
  whole_or_drained([&] { submit(open(), nullptr); });
}

void ZeStream::do_launch(const Launch& launch) {
  auto prepared = static_cast<ZeKernel&>(*launch.kernel).prepare(context_, device_, launch);
  whole_or_drained([&] {
    enqueue("zeCommandListAppendLaunchKernel", [&](ze_command_list_handle_t list) {
      const auto lock = std::move(prepared.lock);
      return zeCommandListAppendLaunchKernel(list, prepared.kernel, &prepared.groups, nullptr, 0, nullptr);
    });
  });
}

}  // namespace sluice::backend::level_zero
