#pragma once

#include <atomic>
#include <memory>

#include "graph/lane_set.hpp"
#include "memory/budget.hpp"

namespace sluice::memory {

/// One device in one context: somewhere other than the host that a memory object can have an allocation.
class Site : public std::enable_shared_from_this<Site> {
 public:
  Site(std::shared_ptr<backend::Context> context, backend::Device& device)
      : context_(std::move(context)),
        device_(device),
        lanes_(std::make_shared<graph::LaneSet>(context_, device, graph::LaneSet::Policy::borrow,
                                                backend::StreamTiming::off)) {}

  backend::Context& context() const { return *context_; }
  backend::Device& device() const { return device_; }
  /// Whether a stream of this site can copy from another's memory without the host.
  bool reaches(const Site& other) const noexcept {
    try {
      return context_ == other.context_ && &device_ != &other.device_ &&
             device_.access_to(other.device_) != backend::PeerAccess::none;
    } catch (const backend::Error&) {
      return false;  // The way through the host is always open.
    }
  }
  /// For the transfers that the runtime emits.
  const std::shared_ptr<graph::LaneSet>& lanes() const { return lanes_; }
  /// The first call asks the driver what memory is free, for which CUDA opens the GPU. It may throw.
  Budget& budget() const {
    Budget* known = budget_.load(std::memory_order_acquire);
    if (!known) [[unlikely]]
      budget_.store(known = &Budget::of(*context_, device_), std::memory_order_release);
    return *known;
  }

 private:
  std::shared_ptr<backend::Context> context_;
  backend::Device& device_;
  std::shared_ptr<graph::LaneSet> lanes_;
  mutable std::atomic<Budget*> budget_{nullptr};
};

}  // namespace sluice::memory
