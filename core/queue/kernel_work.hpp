#pragma once

#include "core/queue/command_group.hpp"
#include "core/queue/device_work.hpp"

namespace sycl::detail {

/// errc::nd_range if the work-items cannot be counted.
void check_range(const launch_shape& shape);

/// errc::nd_range unless the work-groups divide the range and fit the device.
void check_work_groups(const launch_shape& shape, const device_impl& device);

/// The shape in the driver's order.
sluice::backend::Grid grid_of(const launch_shape& shape);

/// A C++ kernel on the TBB device.
class host_kernel_work final : public device_work {
 public:
  host_kernel_work(owned_closure closure, const device_impl& device, const kernel_type& type,
                   const launch_shape& shape, std::vector<sluice::backend::LocalSlot> guarded_slots)
      : device_work(device),
        closure_(std::move(closure)),
        type_(type),
        shape_(shape),
        guarded_slots_(std::move(guarded_slots)) {}

  void describe(sluice::graph::Description& description) const override;

 private:
  void enqueue(sluice::backend::Stream& stream) override;

  owned_closure closure_;
  const kernel_type& type_;
  launch_shape shape_;
  std::vector<sluice::backend::LocalSlot> guarded_slots_;
};

/// A kernel that was built from source or binary, with the arguments from set_arg.
class native_kernel_work final : public device_work {
 public:
  /// errc::kernel_argument unless every argument is set.
  native_kernel_work(std::shared_ptr<kernel_impl> kernel, const launch_shape& shape, command_group& group);

  void describe(sluice::graph::Description& description) const override;

 private:
  /// An argument whose memory exists only by the time of the launch.
  struct late_argument {
    std::size_t index;
    const sluice::memory::Allocation* allocation;
  };

  void enqueue(sluice::backend::Stream& stream) override;

  std::shared_ptr<kernel_impl> kernel_;
  sluice::backend::Grid grid_;
  boost::container::small_vector<sluice::backend::Argument, 6> arguments_;
  boost::container::small_vector<late_argument, 4> late_;
  boost::container::small_vector<std::byte, 64> values_;
};

}  // namespace sycl::detail
