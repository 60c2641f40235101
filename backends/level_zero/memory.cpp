#include "backends/level_zero/memory.hpp"

#include <bit>

#include "backends/checks.hpp"

namespace sluice::backend::level_zero {
namespace {

ze_image_format_type_t format_type_of(ChannelType type) {
  switch (type) {
    case ChannelType::unorm8:
    case ChannelType::unorm16: return ZE_IMAGE_FORMAT_TYPE_UNORM;
    case ChannelType::sint8:
    case ChannelType::sint16:
    case ChannelType::sint32: return ZE_IMAGE_FORMAT_TYPE_SINT;
    case ChannelType::uint8:
    case ChannelType::uint16:
    case ChannelType::uint32: return ZE_IMAGE_FORMAT_TYPE_UINT;
    case ChannelType::float16:
    case ChannelType::float32: break;
  }
  return ZE_IMAGE_FORMAT_TYPE_FLOAT;
}

ze_image_format_t format_of(const ImageLayout& layout) {
  // By the number of channels, then by their size.
  constexpr ze_image_format_layout_t layouts[3][3] = {
      {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_16, ZE_IMAGE_FORMAT_LAYOUT_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16, ZE_IMAGE_FORMAT_LAYOUT_32_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
       ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32}};
  const std::size_t channels = layout.order == ChannelOrder::r ? 1 : layout.order == ChannelOrder::rg ? 2 : 4;
  ze_image_format_t format{
      .layout = layouts[std::countr_zero(channels)][std::countr_zero(layout.texel_bytes / channels)],
      .type = format_type_of(layout.type),
      .x = ZE_IMAGE_FORMAT_SWIZZLE_R,
      .y = channels > 1 ? ZE_IMAGE_FORMAT_SWIZZLE_G : ZE_IMAGE_FORMAT_SWIZZLE_0,
      .z = channels > 2 ? ZE_IMAGE_FORMAT_SWIZZLE_B : ZE_IMAGE_FORMAT_SWIZZLE_0,
      .w = channels > 2 ? ZE_IMAGE_FORMAT_SWIZZLE_A : ZE_IMAGE_FORMAT_SWIZZLE_1};
  if (layout.order == ChannelOrder::bgra) std::swap(format.x, format.z);
  return format;
}

ze_sampler_address_mode_t address_mode_of(Sampler::Addressing addressing) {
  switch (addressing) {
    case Sampler::Addressing::clamp: return ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    case Sampler::Addressing::clamp_to_edge: return ZE_SAMPLER_ADDRESS_MODE_CLAMP;
    case Sampler::Addressing::repeat: return ZE_SAMPLER_ADDRESS_MODE_REPEAT;
    case Sampler::Addressing::mirrored_repeat: return ZE_SAMPLER_ADDRESS_MODE_MIRROR;
    case Sampler::Addressing::none: break;
  }
  return ZE_SAMPLER_ADDRESS_MODE_NONE;
}

}  // namespace

Allocation allocate_in(ze_context_handle_t context, UsmKind kind, const ZeDevice* device, std::size_t bytes,
                       std::size_t alignment) {
  if (device) check_allocation_size(bytes, *device);
  const auto on_host = tagged<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  const auto on_device = tagged<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  const auto check_allocation = [&](ze_result_t result, const char* call) {
    check(result, call, "{} bytes, aligned to {}, for {}", bytes, alignment,
          device ? std::string_view(device->info().name) : "the host");
  };
  void* pointer = nullptr;
  switch (kind) {
    case UsmKind::host:
      check_allocation(zeMemAllocHost(context, &on_host, bytes, alignment, &pointer), "zeMemAllocHost");
      break;
    case UsmKind::device:
      check_allocation(zeMemAllocDevice(context, &on_device, bytes, alignment, device->handle(), &pointer),
                       "zeMemAllocDevice");
      break;
    case UsmKind::shared:
      check_allocation(zeMemAllocShared(context, &on_device, &on_host, bytes, alignment,
                                        device ? device->handle() : nullptr, &pointer),
                       "zeMemAllocShared");
      break;
  }
  return {static_cast<std::byte*>(pointer), Freer{context}};
}

OwnedImage create_image(ze_context_handle_t context, const ZeDevice& device, const ImageLayout& layout) {
  constexpr ze_image_type_t types[] = {ZE_IMAGE_TYPE_1D, ZE_IMAGE_TYPE_2D, ZE_IMAGE_TYPE_3D};
  const auto [width, height, depth] = layout.extent;
  auto description = tagged<ze_image_desc_t>(ZE_STRUCTURE_TYPE_IMAGE_DESC);
  description.flags = ZE_IMAGE_FLAG_KERNEL_WRITE;
  description.type = types[layout.dimensions - 1];
  description.format = format_of(layout);
  description.width = width;
  description.height = std::min<std::size_t>(height, UINT32_MAX);
  description.depth = std::min<std::size_t>(depth, UINT32_MAX);
  ze_image_handle_t image = nullptr;
  check(zeImageCreate(context, device.handle(), &description, &image), "zeImageCreate",
        "{} x {} x {} texels of {} bytes on {}", width, height, depth, layout.texel_bytes,
        device.info().name);
  return OwnedImage(image);
}

OwnedSampler create_sampler(ze_context_handle_t context, const ZeDevice& device, const Sampler& sampler) {
  auto description = tagged<ze_sampler_desc_t>(ZE_STRUCTURE_TYPE_SAMPLER_DESC);
  description.addressMode = address_mode_of(sampler.addressing);
  description.filterMode = sampler.filter == Sampler::Filter::linear ? ZE_SAMPLER_FILTER_MODE_LINEAR
                                                                     : ZE_SAMPLER_FILTER_MODE_NEAREST;
  description.isNormalized = sampler.normalized;
  return create<OwnedSampler>("zeSamplerCreate", zeSamplerCreate, context, device.handle(), &description);
}

}  // namespace sluice::backend::level_zero
