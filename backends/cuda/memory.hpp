#pragma once

#include <variant>

#include "backends/cuda/device.hpp"

namespace sluice::backend::cuda {

class CudaBuffer final : public Memory {
 public:
  explicit CudaBuffer(BlockPool::Block block) : address_(block.get()), owner_(std::move(block)) {}
  explicit CudaBuffer(MemoryResource adopted)
      : address_(reinterpret_cast<std::byte*>(adopted.get())), owner_(std::move(adopted)) {}

  NativeHandle native() const override { return to_handle(address_); }
  std::byte* address() override { return address_; }

 private:
  std::byte* address_;
  std::variant<BlockPool::Block, MemoryResource> owner_;
};

class CudaImage final : public Memory {
 public:
  CudaImage(ArrayResource array, const ImageLayout& layout) : array_(std::move(array)), layout_(layout) {}

  NativeHandle native() const override { return to_handle(array_.get()); }
  std::byte* address() override {
    throw Error(Fault::unsupported, "CUDA kernels cannot take images as arguments");
  }

  /// Copies of the whole image.
  CUDA_MEMCPY3D upload_from(const std::byte* host) const;
  CUDA_MEMCPY3D download_to(std::byte* host) const;

 private:
  CUDA_MEMCPY3D whole() const;

  ArrayResource array_;
  ImageLayout layout_;
};

ArrayResource create_array(CUcontext context, const Device& device, const ImageLayout& layout);
/// Needs the array's context current.
ImageLayout describe_array(CUarray array);

/// Managed memory that fits the device. The driver would grant far more, and then thrash or hang.
class ManagedMemory {
 public:
  ManagedMemory(DriverContext& context, const Device& device, std::size_t bytes);
  ManagedMemory(const ManagedMemory&) = delete;
  ManagedMemory& operator=(const ManagedMemory&) = delete;
  ~ManagedMemory() { context_.managed_bytes -= bytes_; }

  std::byte* get() const { return reinterpret_cast<std::byte*>(memory_.get()); }

 private:
  DriverContext& context_;
  std::size_t bytes_;
  MemoryResource memory_;
};

struct PointerFacts {
  /// Absent for memory that the driver does not know.
  std::optional<UsmKind> kind;
  int ordinal = 0;
};
PointerFacts facts_of(const void* pointer);

/// What the driver has left, and what the pool could give back to it.
std::size_t free_bytes(DriverContext& context);

}  // namespace sluice::backend::cuda
