#pragma once

#include <cstddef>

#include <sycl/detail/device_code.hpp>
#include <sycl/detail/kernel_attributes.hpp>
#include <sycl/detail/kernel_launch.hpp>

#include "backends/backend.hpp"

namespace sluice {

/// How a launch is laid on a device, as the entry points in <sycl/detail/device_launch.hpp> expect it.
struct DeviceGrid {
  backend::Grid grid;
  /// All but the reduction scratch.
  sycl::detail::device_launch argument{};
  std::size_t groups = 1;
  std::size_t local_memory_bytes = 0;
  /// The range has no work-item. The grid has one group all the same, for the sake of any reductions.
  bool is_empty = false;
};

struct GridRequest {
  const sycl::detail::launch_shape& shape;
  sycl::detail::kernel_form form;
  bool has_reductions;
  const backend::KernelInfo& kernel;
  const backend::DeviceInfo& device;
  const sycl::detail::code_image& image;
  /// Null if the kernel has none.
  const sycl::detail::kernel_attributes* attributes;
};

DeviceGrid lay_out_grid(const GridRequest& request);

}  // namespace sluice
