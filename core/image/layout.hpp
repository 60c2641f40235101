#pragma once

#include <sycl/detail/image_core.hpp>

#include "backends/operations.hpp"

namespace sycl::detail {

sluice::backend::ImageLayout layout_of(const image_shape& shape);
/// Throws errc::invalid if SYCL has no such format.
image_shape shape_of(const sluice::backend::ImageLayout& layout);

}  // namespace sycl::detail
