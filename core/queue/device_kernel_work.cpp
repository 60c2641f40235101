#include "core/queue/device_kernel_work.hpp"

#include <cstring>

#include "core/kernel/device_grid.hpp"
#include "core/kernel/device_kernel.hpp"
#include "core/kernel/failure.hpp"
#include "core/kernel/name.hpp"
#include "core/queue/captures.hpp"

namespace sycl::detail {

namespace native = sluice::backend;

device_kernel_work::device_kernel_work(owned_closure closure, const kernel_type& type,
                                       const launch_shape& shape, command_group& group)
    : device_work(group.queue().device()),
      closure_(std::move(closure)),
      context_(group.queue().context()),
      function_(context_->programs().function(type, group.queue().device(), sluice::launches_like(shape))),
      shape_(shape) {
  if (function_.awaits_driver()) {
    awaited_build_.emplace();
    context_->build_ahead_on(group.queue().device());
  }
  if (function_.can_fail())
    failure_.emplace(context_->programs().host_words(), group.queue().device().native());
  for (const captured_accessor& accessor : find_accessors(closure_.bytes(), group)) {
    const sluice::memory::Requirement& requirement = group.requirements()[accessor.access];
    if (!requirement.site || requirement.extent.empty()) continue;
    const std::byte* on_host = nullptr;
    std::memcpy(static_cast<void*>(&on_host), &closure_.bytes()[accessor.closure_offset], sizeof(on_host));
    pointers_.push_back({accessor.closure_offset, &requirement.record->allocation_at(requirement.site),
                         on_host - requirement.record->host_data()});
  }
}

sluice::DeviceGrid device_kernel_work::grid_on(const native::Stream& stream,
                                               const launch_shape& shape) const {
  return sluice::lay_out_grid({shape, function_.type().form,
                               function_.type().on_devices->reduction_bytes != 0, function_.built().info,
                               stream.device().info(), function_.image(), function_.attributes()});
}

std::size_t device_kernel_work::scratch_bytes(const sluice::DeviceGrid& grid) const {
  const device_kernel& kernel = *function_.type().on_devices;
  return device_launch::totals_offset + kernel.shared_reduction_bytes + grid.groups * kernel.reduction_bytes;
}

// A recording may be replayed on any stream, so it cannot use the scratch memory of one.
void device_kernel_work::prepare_for_recording(native::Stream& stream) {
  const sluice::DeviceGrid grid = grid_on(stream, shape_);
  if (function_.type().on_devices->reduction_bytes == 0 || own_scratch_) return;
  own_scratch_ = sluice::allocate_reduction_scratch(stream, scratch_bytes(grid));
}

void device_kernel_work::enqueue(native::Stream& stream) {
  const sluice::BuiltKernel& kernel = function_.built();
  const std::size_t reduction_bytes = function_.type().on_devices->reduction_bytes;
  sluice::DeviceGrid grid = grid_on(stream, shape_);
  if (grid.is_empty && reduction_bytes == 0) return;

  boost::container::small_vector<native::Memory*, 8> reached;
  for (const late_pointer& pointer : pointers_) {
    native::Memory& memory = *reached.emplace_back(pointer.allocation->memory.get());
    const std::byte* address = memory.address() + pointer.offset;
    std::memcpy(&closure_.bytes()[pointer.closure_offset], static_cast<const void*>(&address),
                sizeof(address));
  }
  if (reduction_bytes != 0) {
    reached.push_back(own_scratch_ ? own_scratch_.get()
                                   : &context_->programs().reduction_scratch(stream, scratch_bytes(grid)));
    grid.argument.reduction_scratch = reached.back()->address();
  }

  boost::container::small_vector<std::uint64_t, 4> addresses;
  for (native::Memory* variable : function_.device_globals())
    addresses.push_back(reinterpret_cast<std::uintptr_t>(reached.emplace_back(variable)->address()));
  if (failure_) addresses.push_back(failure_->address());
  if (failure_ && failure_->on_device() != nullptr) reached.push_back(failure_->on_device());
  const auto launch = [&](const sluice::DeviceGrid& layout) {
    // OpenCL refuses local memory of no size.
    const std::size_t least_bytes = function_.image().target == device_target::ptx ? 0 : 4;
    boost::container::small_vector<native::Argument, 4> arguments{
        native::ValueArgument{closure_.bytes()},
        native::ValueArgument{std::as_bytes(std::span(&layout.argument, 1))},
        native::LocalArgument{std::max(layout.local_memory_bytes, least_bytes)}};
    for (const std::uint64_t& address : addresses)
      arguments.emplace_back(native::ValueArgument{std::as_bytes(std::span(&address, 1))});
    stream.launch({kernel.native.get(),
                   layout.grid,
                   {arguments.data(), arguments.size()},
                   {reached.data(), reached.size()}});
  };
  if (failure_) failure_->before_launch(stream);
  if (function_.type().on_devices->shared_reduction_bytes != 0 && !grid.is_empty) {
    launch_shape nothing = shape_;
    nothing.global[0] = 0;
    sluice::DeviceGrid reset = grid_on(stream, nothing);
    reset.argument.reduction_scratch = grid.argument.reduction_scratch;
    launch(reset);
  }
  launch(grid);
  if (failure_) failure_->after_launch(stream);
  awaited_build_.reset();
}

void device_kernel_work::check_result() {
  if (const std::uint32_t number = failure_ ? failure_->take_number() : 0)
    sluice::fail_kernel(function_.failure_message(number));
}

void device_kernel_work::describe(sluice::graph::Description& description) const {
  device_work::describe(description);
  description.name = sluice::kernel_display_name(function_.type());
  description.facts.kernel = &function_.type();
}

}  // namespace sycl::detail
