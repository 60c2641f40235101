#include "core/queue/kernel_work.hpp"

#include <fmt/format.h>

#include "backends/handles.hpp"
#include "backends/tbb/host_kernel.hpp"
#include "core/kernel/host_variants.hpp"
#include "core/kernel/name.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::detail {

namespace native = sluice::backend;

namespace {

std::string text_of(const std::size_t (&extents)[3], int dimensions) {
  return fmt::format("{{{}}}", fmt::join(extents, extents + dimensions, ", "));
}

bool is_empty(const std::size_t (&extents)[3]) {
  return extents[0] == 0 || extents[1] == 0 || extents[2] == 0;
}

}  // namespace

void check_range(const launch_shape& shape) {
  std::size_t items = 1;
  for (int d = 0; d < shape.dimensions && !is_empty(shape.global); ++d) {
    if (__builtin_mul_overflow(items, shape.global[d], &items) || items > PTRDIFF_MAX ||
        shape.offset[d] > SIZE_MAX - shape.global[d]) {
      fail(errc::nd_range, "the range {} at offset {} overflows", text_of(shape.global, shape.dimensions),
           text_of(shape.offset, shape.dimensions));
    }
  }
}

void check_work_groups(const launch_shape& shape, const device_impl& device) {
  if (is_empty(shape.global)) return;
  const native::DeviceInfo& info = device.info();
  std::size_t items = 1;
  for (int d = 0; d < shape.dimensions; ++d) {
    if (shape.local[d] == 0 || shape.global[d] % shape.local[d] != 0) {
      fail(errc::nd_range, "work-groups of {} do not divide the range {}",
           text_of(shape.local, shape.dimensions), text_of(shape.global, shape.dimensions));
    }
    const std::size_t most = info.max_work_item_sizes[shape.dimensions - 1 - d];
    items *= shape.local[d];
    if (shape.local[d] > most || items > info.max_work_group_size) {
      fail(errc::nd_range,
           "work-groups of {} are too large for {}, which takes {} work-items, and {} in dimension {}",
           text_of(shape.local, shape.dimensions), device.label(), info.max_work_group_size, most, d);
    }
  }
}

native::Grid grid_of(const launch_shape& shape) {
  native::Grid grid;
  grid.dimensions = shape.dimensions;
  if (shape.local[0] != 0) grid.local = {1, 1, 1};
  for (int d = 0; d < shape.dimensions; ++d) {
    const int from = shape.dimensions - 1 - d;
    grid.global[d] = shape.global[from];
    grid.local[d] = shape.local[from];
    grid.offset[d] = shape.offset[from];
  }
  return grid;
}

void host_kernel_work::enqueue(native::Stream& stream) {
  const auto run = [](void* state) {
    const auto& self = *static_cast<host_kernel_work*>(state);
    sluice::run_on_tbb(self.type_, self.closure_.bytes(), self.shape_, self.guarded_slots_);
  };
  native::HostKernel kernel(type_.raw_name(), run, this);
  stream.launch({.kernel = &kernel, .grid = grid_of(shape_), .arguments = {}, .indirect = {}});
}

void host_kernel_work::describe(sluice::graph::Description& description) const {
  device_work::describe(description);
  description.name = sluice::kernel_display_name(type_);
  description.facts.kernel = &type_;
}

native_kernel_work::native_kernel_work(std::shared_ptr<kernel_impl> kernel, const launch_shape& shape,
                                       command_group& group)
    : device_work(group.queue().device()), kernel_(std::move(kernel)), grid_(grid_of(shape)) {
  const std::span<const kernel_argument> given = group.arguments();
  if (const auto expected = kernel_->argument_count(); expected && *expected != given.size()) {
    fail(errc::kernel_argument, "the kernel {} takes {} arguments, and was given {}", kernel_->name(),
         *expected, given.size());
  }
  for (const kernel_argument& each : given) {
    if (const auto* bytes = std::get_if<kernel_argument::bytes>(&each.value)) {
      values_.insert(values_.end(), bytes->begin(), bytes->end());
    }
  }

  const std::byte* next_value = values_.data();
  for (const kernel_argument& each : given) {
    const std::size_t index = arguments_.size();
    arguments_.push_back(std::visit(
        native::Overloaded{
            [&](kernel_argument::unset) -> native::Argument {
              fail(errc::kernel_argument, "argument {} of the kernel {} is not set", index, kernel_->name());
            },
            [&](const kernel_argument::bytes& bytes) -> native::Argument {
              return native::ValueArgument{
                  {std::exchange(next_value, next_value + bytes.size()), bytes.size()}};
            },
            [&](kernel_argument::memory memory) -> native::Argument {
              const sluice::memory::Requirement& requirement = group.requirements()[memory.access];
              if (!requirement.site) {
                fail(errc::kernel_argument, "argument {} of the kernel {} is an accessor for a host task",
                     index, kernel_->name());
              }
              if (!requirement.extent.empty()) {
                late_.push_back({index, &requirement.record->allocation_at(requirement.site)});
              }
              return native::MemoryArgument{nullptr, requirement.extent};
            },
            [](const auto& as_it_is) -> native::Argument { return as_it_is; }},
        each.value));
  }
}

void native_kernel_work::enqueue(native::Stream& stream) {
  if (grid_.global[0] == 0 || grid_.global[1] == 0 || grid_.global[2] == 0) return;
  for (const late_argument& late : late_) {
    std::get<native::MemoryArgument>(arguments_[late.index]).memory = late.allocation->memory.get();
  }
  stream.launch({.kernel = kernel_->native(),
                 .grid = grid_,
                 .arguments = {arguments_.data(), arguments_.size()},
                 .indirect = {}});
}

void native_kernel_work::describe(sluice::graph::Description& description) const {
  device_work::describe(description);
  description.name = kernel_->name();
}

}  // namespace sycl::detail
