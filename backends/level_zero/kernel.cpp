#include <fmt/ranges.h>
#include <level_zero/loader/ze_loader.h>

#include <algorithm>

#include "backends/checks.hpp"
#include "backends/level_zero/program.hpp"

namespace sluice::backend::level_zero {
namespace {

using Extents = std::array<std::size_t, 3>;

bool fits_32_bits(const Extents& extents) { return std::ranges::max(extents) <= UINT32_MAX; }

/// With several drivers the loader wraps handles, and cannot unwrap one that is passed as bytes.
void* unwrapped(zel_handle_type_t type, void* handle) {
  check(zelLoaderTranslateHandle(type, handle, &handle), "zelLoaderTranslateHandle");
  return handle;
}

class ArgumentSetter {
 public:
  ArgumentSetter(ZeContext& context, const ZeDevice& device, ze_kernel_handle_t kernel, std::string_view name)
      : context_(context), device_(device), kernel_(kernel), name_(name) {}

  void operator()(const ValueArgument& value) { set(value.bytes.size(), value.bytes.data()); }
  void operator()(const PointerArgument& usm) { set_pointer(usm.pointer); }
  void operator()(const Sampler& sampler) {
    set_pointer(unwrapped(ZEL_HANDLE_SAMPLER, context_.sampler(device_, sampler)));
  }
  void operator()(const MemoryArgument& view) {
    if (const auto* image = dynamic_cast<const ZeImage*>(view.memory)) {
      return set_pointer(unwrapped(ZEL_HANDLE_IMAGE, image->handle()));
    }
    set_pointer(view.memory ? view.memory->address() + view.range.begin : nullptr);
  }
  void operator()(const LocalArgument& local) {
    local_bytes_ += local.bytes;
    set(std::max<std::size_t>(local.bytes, 1), nullptr);
  }

  std::size_t local_bytes() const { return local_bytes_; }

 private:
  void set_pointer(void* pointer) { set(sizeof pointer, &pointer); }
  void set(std::size_t bytes, const void* value) {
    check(zeKernelSetArgumentValue(kernel_, index_, bytes, value), "zeKernelSetArgumentValue",
          "argument {} of {}, given {} bytes", index_, name_, bytes);
    ++index_;
  }

  ZeContext& context_;
  const ZeDevice& device_;
  ze_kernel_handle_t kernel_;
  std::string_view name_;
  std::uint32_t index_ = 0;
  std::size_t local_bytes_ = 0;
};

Extents required_group_size(const ze_kernel_properties_t& properties) {
  return {properties.requiredGroupSizeX, properties.requiredGroupSizeY, properties.requiredGroupSizeZ};
}

std::size_t max_group_size(const ze_kernel_properties_t& properties, const Device& device) {
  const std::size_t own = std::size_t{properties.maxSubgroupSize} * properties.maxNumSubgroups;
  return std::min(own > 0 ? own : SIZE_MAX, device.info().max_work_group_size);
}

Extents choose_group_size(ze_kernel_handle_t kernel, const ze_kernel_properties_t& properties,
                          const Device& device, const Grid& grid) {
  if (grid.local[0] != 0) {
    // Extents beyond the grid's dimensions may be zero.
    return {grid.local[0], std::max<std::size_t>(grid.local[1], 1), std::max<std::size_t>(grid.local[2], 1)};
  }
  if (properties.requiredGroupSizeX != 0) return required_group_size(properties);
  if (fits_32_bits(grid.global)) {
    std::array<std::uint32_t, 3> size{};
    check(zeKernelSuggestGroupSize(kernel, grid.global[0], grid.global[1], grid.global[2], &size[0], &size[1],
                                   &size[2]),
          "zeKernelSuggestGroupSize");
    return {size[0], size[1], size[2]};
  }
  // The driver cannot be asked about such a grid: take the greatest divisor of its longest side.
  const auto axis = std::ranges::max_element(grid.global) - grid.global.begin();
  Extents size{1, 1, 1};
  size[axis] = std::min(max_group_size(properties, device), device.info().max_work_item_sizes[axis]);
  while (grid.global[axis] % size[axis] != 0) --size[axis];
  return size;
}

ze_group_count_t set_grid(ze_kernel_handle_t kernel, std::string_view name, const ZeDevice& device,
                          const Grid& grid, const Extents& local) {
  std::array<std::uint32_t, 3> groups{};
  for (std::size_t axis = 0; axis < groups.size(); ++axis) {
    const std::size_t count = grid.global[axis] / local[axis];
    if (count > device.info().max_group_counts[axis]) {
      throw Error(Fault::bad_work_group,
                  fmt::format("kernel {} needs {} work-groups along one axis; {} takes {}", name, count,
                              device.info().name, device.info().max_group_counts[axis]));
    }
    groups[axis] = count;
  }
  check(zeKernelSetGroupSize(kernel, local[0], local[1], local[2]), "zeKernelSetGroupSize", "{} for {} on {}",
        local, name, device.info().name);

  if (device.limits().global_offsets && fits_32_bits(grid.offset)) {
    check(zeKernelSetGlobalOffsetExp(kernel, grid.offset[0], grid.offset[1], grid.offset[2]),
          "zeKernelSetGlobalOffsetExp");
  } else if (grid.offset != Extents{}) {
    throw Error(Fault::unsupported,
                fmt::format("{} cannot offset a range by {}", device.info().name, grid.offset));
  }
  return {groups[0], groups[1], groups[2]};
}

}  // namespace

void ZeKernel::add(const Device* device, OwnedKernel kernel) {
  // Closures and structures hold pointers that the driver cannot see.
  check(zeKernelSetIndirectAccess(kernel.get(), ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                    ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED),
        "zeKernelSetIndirectAccess");
  auto properties = tagged<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  check(zeKernelGetProperties(kernel.get(), &properties), "zeKernelGetProperties");
  if (instances_.empty()) name_ = read_text("zeKernelGetName", zeKernelGetName, kernel.get());
  instances_.push_back({device, std::move(kernel), properties});
}

KernelInfo ZeKernel::info(const Device& device) const {
  const ze_kernel_properties_t& properties = instance_for(device, instances_).properties;
  return {.name = name_,
          .argument_count = properties.numKernelArgs,
          .max_work_group_size = max_group_size(properties, device),
          .preferred_work_group_multiple = std::max(properties.maxSubgroupSize, 1U),
          .required_work_group_size = required_group_size(properties),
          .private_memory_bytes = properties.privateMemSize,
          .static_local_memory_bytes = properties.localMemSize};
}

ZeKernel::Prepared ZeKernel::prepare(ZeContext& context, const ZeDevice& device, const Launch& launch) {
  const Instance& instance = instance_for(device, instances_);
  const ze_kernel_properties_t& properties = instance.properties;
  ze_kernel_handle_t kernel = instance.handle.get();
  check_argument_count(launch.arguments.size(), properties.numKernelArgs, name_);

  std::unique_lock lock(mutex_);
  ArgumentSetter setter(context, device, kernel, name_);
  for (const Argument& argument : launch.arguments) std::visit(setter, argument);
  check_local_memory(setter.local_bytes() + properties.localMemSize, name_, device);
  const Extents local = choose_group_size(kernel, properties, device, launch.grid);
  check_work_group(launch.grid, local, name_, max_group_size(properties, device), device);
  return {std::move(lock), kernel, set_grid(kernel, name_, device, launch.grid, local)};
}

}  // namespace sluice::backend::level_zero
