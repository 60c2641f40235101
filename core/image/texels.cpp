#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include <sycl/detail/texels.hpp>
#include <sycl/half.hpp>

#include "core/image/format.hpp"

namespace sycl::detail {
namespace {

/// A double holds every value of every channel type exactly.
using Texel = std::array<double, 4>;
using TexelIndex = std::array<std::ptrdiff_t, 3>;

/// Integers round to nearest even and saturate.
template <class T>
T narrowed(double value) {
  if constexpr (std::is_integral_v<T>) {
    if (std::isnan(value)) return 0;
    return static_cast<T>(
        std::rint(std::clamp<double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max())));
  } else {
    return static_cast<T>(value);
  }
}

/// Calls `use(Stored{}, scale)`, where a channel's value is what is stored, divided by the scale.
template <class Use>
auto with_storage(sluice::backend::ChannelType type, Use use) {
  using enum sluice::backend::ChannelType;
  switch (type) {
    case unorm8: return use(std::uint8_t{}, UINT8_MAX);
    case unorm16: return use(std::uint16_t{}, UINT16_MAX);
    case sint8: return use(std::int8_t{}, 1);
    case sint16: return use(std::int16_t{}, 1);
    case sint32: return use(std::int32_t{}, 1);
    case uint8: return use(std::uint8_t{}, 1);
    case uint16: return use(std::uint16_t{}, 1);
    case uint32: return use(std::uint32_t{}, 1);
    case float16: return use(half{}, 1);
    case float32: break;
  }
  return use(float{}, 1);
}

bool is_inside(const image_shape& shape, const TexelIndex& index) {
  return std::ranges::equal(index, shape.extent, [](std::ptrdiff_t at, std::size_t extent) {
    return static_cast<std::size_t>(at) < extent;
  });
}

std::size_t offset_of(const image_shape& shape, const TexelIndex& index) {
  return index[0] * facts_of(shape.format).texel_bytes + index[1] * shape.row_pitch +
         index[2] * shape.slice_pitch;
}

/// From the stored order to red, green, blue, alpha, and back.
Texel reordered(Texel texel, image_format format) {
  if (facts_of(format).order == sluice::backend::ChannelOrder::bgra) std::swap(texel[0], texel[2]);
  return texel;
}

Texel load_texel(const image_shape& shape, const std::byte* texels, const TexelIndex& index) {
  if (!is_inside(shape, index)) return {};
  return with_storage(facts_of(shape.format).type, [&]<class Stored>(Stored, double scale) {
    std::array<Stored, 4> stored;
    std::memcpy(static_cast<void*>(stored.data()), texels + offset_of(shape, index), sizeof stored);
    Texel texel;
    std::ranges::transform(stored, texel.begin(),
                           [&](Stored value) { return static_cast<double>(value) / scale; });
    return reordered(texel, shape.format);
  });
}

template <class Channel>
color<Channel> to_color(const Texel& texel) {
  color<Channel> result;
  std::ranges::transform(texel, result.channels, narrowed<Channel>);
  return result;
}

/// The two texels along one axis that a sample lies between, and the share of the second.
struct Neighbours {
  std::array<std::ptrdiff_t, 2> index{};
  double second_share = 0;
};

Neighbours neighbours_of(float coordinate, std::size_t texels, image_sampler sampler) {
  const auto extent = static_cast<double>(texels);
  const bool normalized = sampler.coordinate == coordinate_normalization_mode::normalized;
  // In single precision, as devices do it: 0.7F of ten texels is the edge of texel 7, not just short of it.
  const auto period = normalized ? 1.0F : static_cast<float>(extent);
  if (sampler.addressing == addressing_mode::repeat) {
    coordinate -= period * std::floor(coordinate / period);
  } else if (sampler.addressing == addressing_mode::mirrored_repeat) {
    coordinate = std::fabs(coordinate - 2 * period * std::rint(coordinate / (2 * period)));
  }
  double position = normalized ? coordinate * static_cast<float>(extent) : coordinate;
  position = std::isnan(position) ? 0 : std::clamp(position, -1.0, extent + 1);

  const bool linear = sampler.filtering == filtering_mode::linear;
  if (linear) position -= 0.5;
  const double first = std::floor(position);
  const auto last = static_cast<std::ptrdiff_t>(texels) - 1;
  const auto address = [&](double texel) {
    const auto index = static_cast<std::ptrdiff_t>(texel);
    if (sampler.addressing == addressing_mode::clamp) return index;
    if (sampler.addressing == addressing_mode::repeat) return (index + last + 1) % (last + 1);
    return std::clamp<std::ptrdiff_t>(index, 0, last);
  };
  return {{address(first), address(first + 1)}, linear ? position - first : 0};
}

}  // namespace

template <typename Channel>
color<Channel> read_texel(const image_shape& shape, const std::byte* texels,
                          image_position<int> at) noexcept {
  return to_color<Channel>(load_texel(shape, texels, {at.axes[0], at.axes[1], at.axes[2]}));
}

template <typename Channel>
void write_texel(const image_shape& shape, std::byte* texels, image_position<int> at,
                 color<Channel> value) noexcept {
  const TexelIndex index{at.axes[0], at.axes[1], at.axes[2]};
  if (!is_inside(shape, index)) return;
  Texel texel;
  std::ranges::copy(value.channels, texel.begin());
  with_storage(facts_of(shape.format).type, [&]<class Stored>(Stored, double scale) {
    std::array<Stored, 4> stored;
    std::ranges::transform(reordered(texel, shape.format), stored.begin(),
                           [&](double channel) { return narrowed<Stored>(channel * scale); });
    std::memcpy(texels + offset_of(shape, index), stored.data(), sizeof stored);
  });
}

template <typename Channel>
color<Channel> sample_texels(const image_shape& shape, const std::byte* texels, image_sampler sampler,
                             image_position<float> at) noexcept {
  std::array<Neighbours, 3> axes;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    axes[axis] = neighbours_of(at.axes[axis], shape.extent[axis], sampler);
  }
  if (sampler.filtering == filtering_mode::nearest) {
    return to_color<Channel>(
        load_texel(shape, texels, {axes[0].index[0], axes[1].index[0], axes[2].index[0]}));
  }

  Texel sum{};
  for (unsigned corner = 0; corner < 1U << shape.dimensions; ++corner) {
    TexelIndex index;
    double share = 1;
    for (unsigned axis = 0; axis < axes.size(); ++axis) {
      const unsigned side = (corner >> axis) & 1U;
      index[axis] = axes[axis].index[side];
      share *= side == 1 ? axes[axis].second_share : 1 - axes[axis].second_share;
    }
    // An infinity next door must not turn an exact sample into a NaN.
    if (share == 0) continue;
    const Texel texel = load_texel(shape, texels, index);
    for (std::size_t channel = 0; channel < sum.size(); ++channel) sum[channel] += share * texel[channel];
  }
  return to_color<Channel>(sum);
}

#define SLUICE_INSTANTIATE_TEXELS(Channel)                                                                 \
  template color<Channel> read_texel(const image_shape&, const std::byte*, image_position<int>) noexcept;  \
  template void write_texel(const image_shape&, std::byte*, image_position<int>, color<Channel>) noexcept; \
  template color<Channel> sample_texels(const image_shape&, const std::byte*, image_sampler,               \
                                        image_position<float>) noexcept;
SLUICE_INSTANTIATE_TEXELS(float)
SLUICE_INSTANTIATE_TEXELS(std::int32_t)
SLUICE_INSTANTIATE_TEXELS(std::uint32_t)
#undef SLUICE_INSTANTIATE_TEXELS

}  // namespace sycl::detail
