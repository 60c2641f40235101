#include "core/kernel/device_grid.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace sluice {
namespace {

using sycl::detail::kernel_form;
/// In the driver's order.
using Extents = std::array<std::size_t, 3>;

std::size_t divide_up(std::size_t count, std::size_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}
std::size_t product(const Extents& extents) { return extents[0] * extents[1] * extents[2]; }

Extents to_axes(const std::size_t (&extents)[3], int dimensions) {
  Extents axes{1, 1, 1};
  std::reverse_copy(extents, extents + dimensions, axes.begin());
  return axes;
}

bool is_cpu(const GridRequest& request) { return request.device.type == backend::DeviceType::cpu; }

bool is_ptx(const GridRequest& request) { return request.image.target == sycl::detail::device_target::ptx; }
bool follows(const GridRequest& request, sycl::detail::launch_convention convention) {
  return (request.image.features & convention) != 0;
}

/// How many work-items a GPU's compute unit holds at once.
constexpr std::size_t resident_items = 2048;

std::size_t largest_group(const GridRequest& request) {
  return std::bit_floor(std::min(request.kernel.max_work_group_size, request.device.max_work_item_sizes[0]));
}

/// The work-group that the kernel's attributes require or hint at, if it suits the launch and the device.
std::optional<Extents> wanted_group(const GridRequest& request) {
  if (request.attributes == nullptr) return std::nullopt;
  const auto& required = request.attributes->work_group_size;
  const auto& wanted = required.empty() ? request.attributes->work_group_size_hint : required;
  if (std::ssize(wanted) != request.shape.dimensions) return std::nullopt;
  Extents group{1, 1, 1};
  std::ranges::reverse_copy(wanted, group.begin());
  const bool fits = std::ranges::equal(group, request.device.max_work_item_sizes, std::less_equal()) &&
                    product(group) <= request.kernel.max_work_group_size;
  return fits ? std::optional(group) : std::nullopt;
}

/// A work-group for a range, which is then rounded up to whole groups.
Extents choose_group(const Extents& range, const GridRequest& request) {
  if (const auto wanted = wanted_group(request)) return *wanted;
  std::size_t size = 256;
  if (is_cpu(request)) {
    // Every core gets some groups. Drivers compile a kernel again for each size, so there are few.
    size = 1;
    while (size < 4096 && size * 8 * 2 * request.device.compute_units <= product(range)) size *= 8;
  }
  size = std::min(size, largest_group(request));

  Extents group{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t extent = range[axis];
    std::size_t width = std::min(std::bit_ceil(std::min(extent, size)),
                                 std::bit_floor(request.device.max_work_item_sizes[axis]));
    // At most an eighth of a row idles, unless that would split a warp.
    while (width > (axis == 0 ? 32 : 1) && divide_up(extent, width) * width - extent > extent / 8) width /= 2;
    group[axis] = width;
    size /= width;
  }
  return group;
}

/// A GPU starts groups more slowly than short kernels finish them. Where a range fills it many times over,
/// each work-item takes several indices.
std::size_t indices_per_item(std::size_t items, const GridRequest& request) {
  return std::clamp<std::size_t>(items / (16 * resident_items * request.device.compute_units), 1, 4);
}

struct Tiling {
  Extents group{1, 1, 1};
  Extents groups{1, 1, 1};
};

/// Work-items that take many indices each, so that few partial results are left to combine.
Tiling tile_reduction(std::size_t items, const GridRequest& request) {
  if (is_cpu(request)) {
    // One vector wide, over as much as stays in a core's cache.
    return {{std::min<std::size_t>(16, largest_group(request)), 1, 1},
            {std::clamp<std::size_t>(items / 4096, 1, 1 << 16), 1, 1}};
  }
  const std::size_t size = std::min<std::size_t>(512, largest_group(request));
  const std::size_t resident_groups = request.device.compute_units * resident_items / size;
  return {{size, 1, 1}, {std::clamp<std::size_t>(divide_up(items, size), 1, resident_groups), 1, 1}};
}

/// The work-items that run a hierarchical kernel's group.
Extents team_for(Extents group, const GridRequest& request) {
  if (!follows(request, sycl::detail::shares_work_groups)) return {1, 1, 1};
  // A launch that names no size has groups of one, as programs assume. Its logical ranges still fill a GPU.
  const bool is_required = request.attributes != nullptr && !request.attributes->work_group_size.empty();
  if (request.shape.local_is_open && !is_required && is_ptx(request) &&
      follows(request, sycl::detail::without_private_memory)) {
    constexpr Extents teams[] = {{128, 1, 1}, {32, 4, 1}, {16, 4, 2}};
    group = teams[request.shape.dimensions - 1];
  }
  std::size_t room = request.kernel.max_work_group_size;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::size_t width = std::min({group[axis], room, request.device.max_work_item_sizes[axis]});
    while (group[axis] % width != 0) --width;
    group[axis] = width;
    room /= width;
  }
  return group;
}

void add_private_memory(DeviceGrid& grid, std::size_t items, const GridRequest& request) {
  constexpr std::size_t private_bytes_per_item = 256;
  const std::size_t begin = divide_up(grid.local_memory_bytes, 128) * 128;
  const std::size_t room =
      request.device.local_memory_bytes -
      std::min(request.kernel.static_local_memory_bytes, request.device.local_memory_bytes);
  grid.argument.private_begin = begin;
  grid.argument.private_end =
      std::min({room, begin + (std::size_t{32} << 10), begin + 1024 + items * private_bytes_per_item});
  grid.local_memory_bytes = std::max(grid.local_memory_bytes, grid.argument.private_end);
}

}  // namespace

DeviceGrid lay_out_grid(const GridRequest& request) {
  const sycl::detail::launch_shape& shape = request.shape;
  const Extents range = to_axes(shape.global, shape.dimensions);
  DeviceGrid result;
  result.is_empty = product(range) == 0;
  result.local_memory_bytes = shape.local_memory_bytes;
  int dimensions = shape.dimensions;

  Tiling tiling;
  if (request.form == kernel_form::range && request.has_reductions) {
    tiling = tile_reduction(product(range), request);
    dimensions = 1;
  } else if (result.is_empty) {
    tiling.group[0] = std::min<std::size_t>(256, largest_group(request));
  } else {
    tiling.group = shape.local[0] == 0 ? choose_group(range, request) : to_axes(shape.local, dimensions);
    std::ranges::transform(range, tiling.group, tiling.groups.begin(), divide_up);
    if (is_ptx(request) && request.form == kernel_form::range && dimensions == 1) {
      tiling.groups[0] = divide_up(tiling.groups[0], indices_per_item(range[0], request));
    }
  }

  if (request.form == kernel_form::hierarchical) {
    if (!follows(request, sycl::detail::without_private_memory))
      add_private_memory(result, product(tiling.group), request);
    tiling.group = team_for(tiling.group, request);
  }

  std::ranges::copy(shape.global, result.argument.global);
  std::ranges::copy(shape.offset, result.argument.offset);
  std::ranges::copy(shape.local, result.argument.local);
  std::reverse_copy(tiling.groups.begin(), tiling.groups.begin() + dimensions, result.argument.groups);
  result.groups = product(tiling.groups);
  constexpr std::size_t longest_other_axis = 65535;
  const bool keeps_axes = follows(request, sycl::detail::groups_on_all_axes) &&
                          std::max(tiling.groups[1], tiling.groups[2]) <= longest_other_axis;
  if (is_ptx(request) && !keeps_axes) tiling.groups = {result.groups, 1, 1};
  result.grid.dimensions = dimensions;
  result.grid.local = tiling.group;
  std::ranges::transform(tiling.groups, tiling.group, result.grid.global.begin(), std::multiplies());
  return result;
}

}  // namespace sluice
