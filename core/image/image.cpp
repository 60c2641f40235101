#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include <sycl/image.hpp>

#include "core/image/format.hpp"
#include "core/image/layout.hpp"
#include "core/queue/command_group.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/buffer_impl.hpp"

namespace sycl::detail {
namespace {

std::string size_text(std::span<const std::size_t> extents) {
  return fmt::format("{}", fmt::join(extents, " x "));
}
std::string size_text(const image_shape& shape) {
  return size_text(std::span(shape.extent, shape.dimensions));
}

std::size_t times(std::size_t bytes, std::size_t count, const image_shape& shape) {
  if (__builtin_mul_overflow(bytes, count, &bytes) || bytes > PTRDIFF_MAX) {
    fail(errc::invalid, "the size of an image of {} texels overflows", size_text(shape));
  }
  return bytes;
}

std::size_t pitch_for(std::size_t needed, std::size_t given, const char* part, const image_shape& shape) {
  if (given != 0 && given < needed) {
    fail(errc::invalid,
         "a {0} pitch of {1} bytes is too small for an image of {2} texels, whose {0}s take {3}", part, given,
         size_text(shape), needed);
  }
  return std::max(needed, given);
}

}  // namespace

image_shape complete_shape(image_shape shape) {
  if (static_cast<std::size_t>(shape.format) >= image_formats.size()) {
    fail(errc::invalid, "{} is no image format", static_cast<int>(shape.format));
  }
  if (std::ranges::min(shape.extent) == 0 || std::ranges::max(shape.extent) > INT_MAX) {
    fail(errc::invalid, "an image cannot have {} texels: each extent must be from 1 to {}", size_text(shape),
         INT_MAX);
  }
  const auto [width, height, depth] = shape.extent;
  shape.row_pitch = pitch_for(width * facts_of(shape.format).texel_bytes, shape.row_pitch, "row", shape);
  shape.slice_pitch = pitch_for(times(shape.row_pitch, height, shape), shape.slice_pitch, "slice", shape);
  times(shape.slice_pitch, depth, shape);
  return shape;
}

sluice::backend::ImageLayout layout_of(const image_shape& shape) {
  const auto [order, type, texel_bytes] = facts_of(shape.format);
  return {shape.dimensions, std::to_array(shape.extent), order, type, texel_bytes, shape.row_pitch,
          shape.slice_pitch};
}

image_shape shape_of(const sluice::backend::ImageLayout& layout) {
  const auto facts = std::ranges::find_if(image_formats, [&](const FormatFacts& candidate) {
    return candidate.order == layout.order && candidate.type == layout.type;
  });
  if (facts == image_formats.end()) fail(errc::invalid, "the native image's format is none of SYCL's");
  const auto [width, height, depth] = layout.extent;
  return complete_shape({static_cast<image_format>(facts - image_formats.begin()),
                         layout.dimensions,
                         {width, height, depth},
                         layout.row_pitch,
                         layout.slice_pitch});
}

std::shared_ptr<buffer_impl> make_image(const image_shape& shape, host_source source,
                                        const property_list& properties, source_location where) {
  namespace known = property::image;
  memory_object::description facts{
      byte_size_of(shape),
      facts_of(shape.format).texel_bytes,
      layout_of(shape),
      storage_options::from<known::use_host_ptr, known::use_mutex, known::context_bound>(properties),
      properties,
      where};
  return std::make_shared<buffer_impl>(std::make_shared<memory_object>(std::move(facts), std::move(source)));
}

void check_image_support(const handler& group, const image_shape& shape) {
  const device_impl& device = command_group::of(group).queue().device();
  if (device.is_tbb()) return;
  const auto& images = device.info().images;
  // CUDA lacks the aspect, as its kernels take no images; but native commands there can have them.
  if (!images.in_kernels && device.kind() != sluice::backend::Kind::cuda) {
    fail(errc::feature_not_supported, "{} has no images", device.label());
  }
  const auto limits = shape.dimensions == 3
                          ? std::span<const std::size_t>(images.max_3d)
                          : std::span<const std::size_t>(images.max_2d).first(shape.dimensions);
  if (!std::ranges::equal(std::span(shape.extent, limits.size()), limits, std::less_equal())) {
    fail(errc::invalid, "an image of {} texels is too large for {}, which takes {}", size_text(shape),
         device.label(), size_text(limits));
  }
}

}  // namespace sycl::detail

void sycl::handler::set_sampler_argument(int index, image_sampler sampler) {
  using sluice::backend::Sampler;
  using enum Sampler::Addressing;
  // By addressing_mode.
  constexpr Sampler::Addressing addressing[] = {mirrored_repeat, repeat, clamp_to_edge, clamp, none};
  impl_->argument(index).value = Sampler{
      addressing[static_cast<std::size_t>(sampler.addressing)],
      sampler.filtering == filtering_mode::linear ? Sampler::Filter::linear : Sampler::Filter::nearest,
      sampler.coordinate == coordinate_normalization_mode::normalized};
}
