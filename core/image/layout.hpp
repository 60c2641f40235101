#pragma once

#include <sycl/detail/image_core.hpp>

#include "backends/operations.hpp"

namespace sycl::detail {

class command_group;

sluice::backend::ImageLayout layout_of(const image_shape& shape);
/// Throws errc::invalid if SYCL has no such format.
image_shape shape_of(const sluice::backend::ImageLayout& layout);

enum class kernel_language { cpp, native };

/// Throws if the group has images that a kernel of this kind cannot use on its device.
void check_images_in_kernel(command_group& group, kernel_language language);

}  // namespace sycl::detail
