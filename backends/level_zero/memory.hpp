#pragma once

#include "backends/level_zero/device.hpp"

namespace sluice::backend::level_zero {

/// `device` is null for host memory.
Allocation allocate_in(ze_context_handle_t context, UsmKind kind, const ZeDevice* device, std::size_t bytes,
                       std::size_t alignment = 0);

class ZeBuffer final : public Memory {
 public:
  explicit ZeBuffer(Allocation allocation) : allocation_(std::move(allocation)) {}

  NativeHandle native() const override { return to_handle(allocation_.get()); }
  std::byte* address() override { return allocation_.get(); }

 private:
  Allocation allocation_;
};

class ZeImage final : public Memory {
 public:
  ZeImage(OwnedImage image, const ImageLayout& layout) : image_(std::move(image)), layout_(layout) {}

  NativeHandle native() const override { return to_handle(image_.get()); }
  std::byte* address() override { throw Error(Fault::unsupported, "a Level Zero image has no address"); }

  ze_image_handle_t handle() const { return image_.get(); }
  const ImageLayout& layout() const { return layout_; }

 private:
  OwnedImage image_;
  ImageLayout layout_;
};

OwnedImage create_image(ze_context_handle_t context, const ZeDevice& device, const ImageLayout& layout);
OwnedSampler create_sampler(ze_context_handle_t context, const ZeDevice& device, const Sampler& sampler);

}  // namespace sluice::backend::level_zero
