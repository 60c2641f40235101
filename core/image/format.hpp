#pragma once

#include <array>
#include <cstddef>

#include <sycl/image_sampler.hpp>

#include "backends/operations.hpp"

namespace sycl::detail {

struct FormatFacts {
  sluice::backend::ChannelOrder order;
  sluice::backend::ChannelType type;
  std::size_t texel_bytes;
};

/// By image_format. The names that SYCL spells r-b-g-a are in the usual order, as in other implementations.
inline constexpr auto image_formats = [] {
  using enum sluice::backend::ChannelOrder;
  using enum sluice::backend::ChannelType;
  return std::to_array<FormatFacts>({{rgba, unorm8, 4},
                                     {rgba, unorm16, 8},
                                     {rgba, sint8, 4},
                                     {rgba, sint16, 8},
                                     {rgba, sint32, 16},
                                     {rgba, uint8, 4},
                                     {rgba, uint16, 8},
                                     {rgba, uint32, 16},
                                     {rgba, float16, 8},
                                     {rgba, float32, 16},
                                     {bgra, unorm8, 4}});
}();

inline const FormatFacts& facts_of(image_format format) {
  return image_formats[static_cast<std::size_t>(format)];
}

}  // namespace sycl::detail
