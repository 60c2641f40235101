#pragma once

#include <optional>

#include "core/kernel/device_grid.hpp"
#include "core/kernel/device_programs.hpp"
#include "core/queue/command_group.hpp"
#include "core/queue/device_work.hpp"
#include "core/runtime/exit.hpp"

namespace sycl::detail {

/// A C++ kernel on any device but the TBB device, with the code that sluice-c++ made for it.
class device_kernel_work final : public device_work {
 public:
  /// errc::kernel_not_supported if there is no code that the device can run.
  device_kernel_work(owned_closure closure, const kernel_type& type, const launch_shape& shape,
                     command_group& group);

  /// The first launch builds the code.
  bool may_block(const sluice::backend::Stream&) const override {
    return function_.awaits_driver() || (failure_ && failure_->on_device() != nullptr);
  }
  void check_result() override;
  void prepare_for_recording(sluice::backend::Stream& stream) override;
  void describe(sluice::graph::Description& description) const override;

 private:
  /// A pointer in the closure to memory that exists only by the time of the launch.
  struct late_pointer {
    std::size_t closure_offset;
    const sluice::memory::Allocation* allocation;
    std::ptrdiff_t offset;
  };

  sluice::DeviceGrid grid_on(const sluice::backend::Stream& stream, const launch_shape& shape) const;
  std::size_t scratch_bytes(const sluice::DeviceGrid& grid) const;
  void enqueue(sluice::backend::Stream& stream) override;

  owned_closure closure_;
  std::shared_ptr<context_impl> context_;
  sluice::DeviceFunction& function_;
  launch_shape shape_;
  boost::container::small_vector<late_pointer, 4> pointers_;
  std::unique_ptr<sluice::backend::Memory> own_scratch_;
  std::optional<sluice::FailureWord> failure_;
  std::optional<sluice::AwaitedBuild> awaited_build_;
};

}  // namespace sycl::detail
