#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/image_sampler.hpp>

/// Images in host memory. Conversions and sampling follow OpenCL's rules, so that all devices agree.
namespace sycl::detail {

/// The first extent varies fastest, and those beyond `dimensions` are 1. Pitches are in bytes.
struct image_shape {
  image_format format;
  int dimensions;
  std::size_t extent[3];
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

/// Red, green, blue and alpha, as float, std::int32_t or std::uint32_t.
template <typename Channel>
struct color {
  Channel channels[4];
};

template <typename T>
struct image_position {
  T axes[3];
};

/// Outside the image, a read gives zeros and a write does nothing.
template <typename Channel>
color<Channel> read_texel(const image_shape& shape, const std::byte* texels, image_position<int> at) noexcept;
template <typename Channel>
void write_texel(const image_shape& shape, std::byte* texels, image_position<int> at,
                 color<Channel> value) noexcept;

template <typename Channel>
color<Channel> sample_texels(const image_shape& shape, const std::byte* texels, image_sampler sampler,
                             image_position<float> at) noexcept;

}  // namespace sycl::detail
