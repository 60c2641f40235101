#include "graph/lane_set.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>

namespace sluice::graph {

LaneSet::LaneSet(std::shared_ptr<backend::Context> context, backend::Device& device, Policy policy,
                 backend::StreamTiming timing, backend::StreamHints hints)
    : context_(std::move(context)),
      device_(device),
      policy_(policy),
      timing_(observer() ? backend::StreamTiming::on : timing),
      hints_(hints) {
  // The application may put its own work behind an in-order queue's, so that must be on the stream already.
  const bool has_spare_cpu =
      device.info().type != backend::DeviceType::cpu && tbb::info::default_concurrency() > 1;
  if (policy == Policy::spread && has_spare_cpu) bursts_.store(Lane::Bursts::pool, std::memory_order_relaxed);
}

LaneSet::LaneSet(std::shared_ptr<backend::Context> context, std::unique_ptr<backend::Stream> adopted)
    : context_(std::move(context)),
      device_(adopted->device()),
      policy_(Policy::single),
      timing_(backend::StreamTiming::off) {
  lanes_[0] = std::make_shared<Lane>(context_, std::move(adopted), timing_);
}

const std::shared_ptr<Lane>& LaneSet::lane(std::size_t index) {
  if (!lanes_[index]) {
    lanes_[index] =
        std::make_shared<Lane>(context_, context_->create_stream(device_, timing_, hints_), timing_);
  }
  return lanes_[index];
}

std::shared_ptr<Lane> LaneSet::home() {
  const std::lock_guard lock(lock_);
  return lane(0);
}

std::shared_ptr<Lane> LaneSet::choose(Command& command) {
  const std::lock_guard lock(lock_);
  const Traffic traffic = command.launch().traffic;
  const auto is_idle = [&](std::size_t index) { return !lanes_[index] || lanes_[index]->is_idle(); };
  if (traffic == Traffic::native) end_bursts();
  if (policy_ == Policy::single || traffic == Traffic::native) return lane(0);
  if (traffic == Traffic::upload) return lane(LanePicker::upload_lane);
  if (traffic == Traffic::download)
    return lane(policy_ == Policy::borrow ? LanePicker::for_awaited_download(is_idle)
                                          : LanePicker::download_lane);

  // Straight behind a predecessor, the stream's own order is all the synchronization needed.
  const auto compute = std::span(lanes_).first<LanePicker::compute_lanes>();
  for (const Predecessor& edge : command.edges()) {
    const Command& before = *edge.command;
    if (before.ended() || !before.lane()->ends_with(before)) continue;
    const std::shared_ptr<Lane>& theirs = before.launch().lane;
    const bool borrowable = policy_ == Policy::borrow && &theirs->stream().device() == &device_;
    if (borrowable || std::ranges::find(compute, theirs) != compute.end()) return theirs;
  }
  return lane(picker_.for_computing(is_idle));
}

}  // namespace sluice::graph
