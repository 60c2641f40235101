#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "graph/lane.hpp"

namespace sluice::graph {

/// The lanes of one queue on one device, made as they are needed.
class LaneSet {
 public:
  enum class Policy {
    /// One lane for everything.
    single,
    /// Several for kernels, and one for each direction of transfer.
    spread,
    /// As spread, but a small command follows its predecessor onto another set's lane.
    borrow,
  };

  LaneSet(std::shared_ptr<backend::Context> context, backend::Device& device, Policy policy,
          backend::StreamTiming timing, backend::StreamHints hints = {});
  /// A single lane around the application's own queue.
  LaneSet(std::shared_ptr<backend::Context> context, std::unique_ptr<backend::Stream> adopted);

  backend::Context& context() const { return *context_; }

  /// The lane whose stream stands for the queue in interop.
  std::shared_ptr<Lane> home();
  /// Notes that the application has that stream, and may enqueue on it outside any command.
  void share_home() {
    home_shared_.store(true, std::memory_order_relaxed);
    end_bursts();
  }
  bool home_is_shared() const { return home_shared_.load(std::memory_order_relaxed); }

  /// For a command that is ready.
  std::shared_ptr<Lane> choose(Command& command);
  Lane::Bursts bursts() const { return bursts_.load(std::memory_order_relaxed); }

  /// How to route a copy of this size: small ones are not worth a marker between lanes.
  static Traffic traffic_for(Traffic direction, std::size_t bytes) {
    return bytes < 65536 ? Traffic::compute : direction;
  }

 private:
  /// Native code is promised the submitting thread wherever that can be had.
  void end_bursts() { bursts_.store(Lane::Bursts::submitting_thread, std::memory_order_relaxed); }
  const std::shared_ptr<Lane>& lane(std::size_t index);

  const std::shared_ptr<backend::Context> context_;
  backend::Device& device_;
  const Policy policy_;
  const backend::StreamTiming timing_;
  const backend::StreamHints hints_{};
  std::atomic<bool> home_shared_{false};
  std::atomic<Lane::Bursts> bursts_{Lane::Bursts::submitting_thread};
  tbb::spin_mutex lock_;
  std::array<std::shared_ptr<Lane>, LanePicker::lanes> lanes_;
  LanePicker picker_;
};

}  // namespace sluice::graph
