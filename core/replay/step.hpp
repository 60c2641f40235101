#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/queue/command_group.hpp"

namespace sycl::detail {

/// A recorded command group: a command that is never armed, and whose work each replay runs again.
class step {
 public:
  /// The group has been finished.
  step(sluice::graph::CommandRef command, command_group& group);

  sluice::graph::Command& command() const { return *command_; }
  const sluice::graph::Description& description() const { return description_; }
  /// Their records are valid only while objects() are alive.
  const std::vector<sluice::memory::Requirement>& requirements() const { return requirements_; }
  const std::vector<std::weak_ptr<memory_object>>& objects() const { return objects_; }
  const std::vector<std::string>& object_labels() const { return object_labels_; }

  /// A host task, or something else that needs its data on the host though the device has memory of its own.
  bool on_host() const { return on_host_; }

  bool may_block(const sluice::backend::Stream& stream) const;
  void prepare_for_recording(sluice::backend::Stream& stream);
  void run(sluice::backend::Stream* stream);
  void check_result();

 private:
  sluice::graph::CommandRef command_;
  sluice::graph::Description description_;
  std::vector<sluice::memory::Requirement> requirements_;
  std::vector<std::weak_ptr<memory_object>> objects_;
  std::vector<std::string> object_labels_;
  bool on_host_;
  /// Device work fills in its arguments as it is enqueued, and several executable graphs may share a step.
  std::mutex enqueueing_;
};

/// A step, or a point where edges meet, among others that are in an order in which they can run.
struct ordered_step {
  /// Null for a mere junction.
  std::shared_ptr<step> action;
  std::vector<std::size_t> after;
};

}  // namespace sycl::detail
