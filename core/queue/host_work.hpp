#pragma once

#include "core/queue/command_group.hpp"

namespace sycl::detail {

/// What is behind an interop_handle, for as long as the callable runs.
class native_scope {
 public:
  /// A device accessor of the command group.
  struct bound_memory {
    access_core core;
    const sluice::memory::Allocation* allocation;
    /// Of the accessor's buffer or sub-buffer.
    sluice::memory::ByteRange extent;
  };

  explicit native_scope(command_group& group);

  const std::shared_ptr<context_impl>& context() const { return context_; }
  device_impl& device() const { return device_; }
  /// The queue's native queue. Null on the TBB device.
  sluice::backend::Stream* stream() const { return stream_; }
  /// A replayed command is not on the queue that it was recorded from.
  void enqueue_on(sluice::backend::Stream& stream) { stream_ = &stream; }
  /// errc::invalid for an accessor that the command group did not require on its device.
  const bound_memory& memory_of(const access_core& accessor) const;

 private:
  std::shared_ptr<context_impl> context_;
  device_impl& device_;
  std::shared_ptr<sluice::graph::Lane> lane_;
  sluice::backend::Stream* stream_;
  boost::container::small_vector<bound_memory, 3> memory_;
};

/// An exception from a host task goes to the queue's handler, and stops nothing.
class host_task_work final : public sluice::graph::Work {
 public:
  host_task_work(owned_closure closure, host_function call) : closure_(std::move(closure)), call_(call) {}

  void run(sluice::backend::Stream*) override;

 private:
  owned_closure closure_;
  host_function call_;
};

/// A callable that takes an interop_handle: a host task, or with a stream a native command.
class native_work final : public sluice::graph::Work {
 public:
  native_work(owned_closure closure, host_function call, command_group& group)
      : closure_(std::move(closure)), call_(call), scope_(group) {}

  void run(sluice::backend::Stream* stream) override;
  void describe(sluice::graph::Description& description) const override;

 private:
  owned_closure closure_;
  host_function call_;
  native_scope scope_;
};

}  // namespace sycl::detail
