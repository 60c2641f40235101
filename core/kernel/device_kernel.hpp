#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <sycl/detail/device_code.hpp>
#include <sycl/detail/kernel_attributes.hpp>
#include <sycl/detail/kernel_launch.hpp>

#include "backends/backend.hpp"

/// Lasts as long as the process, like the images that it leads to.
class sycl::detail::device_kernel {
 public:
  const char* symbol;
  /// Its translation unit's code, still encoded.
  std::string_view unit;
  /// What one work-group's totals take; zero without reductions.
  std::size_t reduction_bytes;
  /// Its variants for the TBB device, best first. Without any, it runs there as the host pass compiled it.
  std::span<const host_code> host_variants = {};
  /// What it has on the TBB device unless it asks for another.
  std::uint32_t host_sub_group_size = 1;
  /// As in reduction_sizes.
  std::size_t shared_reduction_bytes = 0;
  /// Null if it has none.
  const attributes_by_target* attributes = nullptr;
};

namespace sluice {

/// The code with which a device runs a kernel, or why there is none.
struct ImageChoice {
  const sycl::detail::code_image* image = nullptr;
  std::string obstacle = {};
  /// Null unless the kernel can fail.
  const sycl::detail::code_image* failure_messages = nullptr;
  /// The null-terminated symbols of those that the kernel uses.
  std::string_view device_globals = {};
  /// Null unless the image was also compiled for this GPU.
  const sycl::detail::code_image* machine_code = nullptr;
};

/// The launches that an image must be fit for.
enum class Launches {
  /// Without an offset, and with global ids that an `int` holds.
  ordinary,
  all
};

Launches launches_like(const sycl::detail::launch_shape& shape);

ImageChoice choose_image(const sycl::detail::kernel_type& kernel, const backend::Device& device,
                         Launches launches = Launches::ordinary);

backend::Language language_of(const sycl::detail::code_image& image);

}  // namespace sluice
