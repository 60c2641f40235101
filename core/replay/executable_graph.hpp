#pragma once

#include "core/replay/stage.hpp"

namespace sycl::detail {

/// A finalized graph. Its replays run one after another.
class executable_graph final : public replayable, public std::enable_shared_from_this<executable_graph> {
 public:
  /// errc::invalid if a buffer that the steps use has been destroyed.
  executable_graph(std::shared_ptr<context_impl> context, device_impl& device,
                   std::vector<ordered_step> steps);

  const std::vector<ordered_step>& steps() const { return steps_; }

  /// errc::invalid unless the queue has the graph's context and device.
  void check_queue(const queue_impl& queue) const;

  /// Submits a command for each stage, behind `dependencies`. Returns one that ends after them all.
  sluice::graph::CommandRef replay(queue_impl& queue, std::span<const sluice::graph::CommandRef> dependencies,
                                   sluice::graph::SourceLocation where) override;

 private:
  struct used_object {
    std::weak_ptr<memory_object> object;
    std::string label;
  };

  std::vector<std::shared_ptr<memory_object>> pin_objects() const;

  const std::shared_ptr<context_impl> context_;
  device_impl& device_;
  const std::vector<ordered_step> steps_;
  std::vector<used_object> objects_;
  std::vector<std::unique_ptr<stage>> stages_;

  std::mutex mutex_;
  sluice::graph::NodeRef previous_;
};

}  // namespace sycl::detail
