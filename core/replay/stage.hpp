#pragma once

#include <optional>

#include "core/replay/prebuilt.hpp"
#include "core/replay/step.hpp"

namespace sycl::detail {

/// The steps that one command of a replay runs: a single step on the host, or all those on the device that
/// wait for the same host steps. It runs for one replay at a time.
class stage {
 public:
  /// The steps' edges are those within the stage.
  stage(std::vector<ordered_step> steps, std::vector<std::size_t> after);

  /// Splits steps into stages that never make a step wait for a host step that it does not depend on.
  /// Each stage comes after those that it names.
  static std::vector<std::unique_ptr<stage>> split(const std::vector<ordered_step>& steps);

  const std::vector<std::size_t>& after() const { return after_; }
  /// Those of all its steps, without repeats.
  const std::vector<sluice::memory::Requirement>& requirements() const { return requirements_; }

  /// A command of `queue` that runs this stage and keeps `owner` alive.
  sluice::graph::CommandRef command_for(queue_impl& queue, sluice::graph::SourceLocation where,
                                        std::shared_ptr<const void> owner);

 private:
  class work;

  void run_on_device(sluice::backend::Stream& stream);
  bool may_block(const sluice::backend::Stream& stream) const;
  bool recording_is_current() const;

  const std::vector<ordered_step> steps_;
  const std::vector<std::size_t> after_;
  std::vector<sluice::memory::Requirement> requirements_;
  std::size_t actions_ = 0;
  prebuilt_graph on_workers_;

  /// The device's own recording names allocations, so an eviction outdates it.
  struct recorded_memory {
    const sluice::memory::Allocation* allocation;
    std::uint64_t generation;
  };
  std::vector<recorded_memory> memory_;
  /// Absent before the first try; null if the backend cannot record these steps.
  std::optional<std::shared_ptr<sluice::backend::Recording>> recording_;
};

}  // namespace sycl::detail
