#pragma once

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
                                                backend::StreamTiming::off)),
        budget_(Budget::of(*context_, device)) {}

  backend::Context& context() const { return *context_; }
  backend::Device& device() const { return device_; }
  /// For the transfers that the runtime emits.
  const std::shared_ptr<graph::LaneSet>& lanes() const { return lanes_; }
  Budget& budget() const { return budget_; }

 private:
  std::shared_ptr<backend::Context> context_;
  backend::Device& device_;
  std::shared_ptr<graph::LaneSet> lanes_;
  Budget& budget_;
};

}  // namespace sluice::memory
