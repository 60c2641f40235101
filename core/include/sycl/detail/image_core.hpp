#pragma once

#include <memory>

#include <sycl/detail/buffer_core.hpp>
#include <sycl/detail/texels.hpp>

/// The part of images that the library sees. To the runtime an image is a whole buffer that has a shape.
namespace sycl {

class handler;

namespace detail {

/// Checks a shape, and fills in the pitches that are zero.
image_shape complete_shape(image_shape shape);

constexpr std::size_t byte_size_of(const image_shape& shape) noexcept {
  return shape.slice_pitch * shape.extent[2];
}

std::shared_ptr<buffer_impl> make_image(const image_shape& shape, host_source source,
                                        const property_list& properties, source_location where);

/// Throws unless kernels or native commands on the group's device can have such an image.
void check_image_support(const handler& group, const image_shape& shape);

}  // namespace detail
}  // namespace sycl
