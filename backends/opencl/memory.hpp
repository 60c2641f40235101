#pragma once

#include "backends/opencl/usm.hpp"

namespace sluice::backend::opencl {

/// UsmStorage is the first base so that it outlives the cl_mem made over it.
class ClBuffer final : UsmStorage, public Wrapper<Memory, MemReference> {
 public:
  struct Storage {
    std::size_t bytes = 0;
    /// What the buffer is linked to, if anything.
    std::byte* host = nullptr;
    /// Where kernels find it, if that is known.
    std::byte* address = nullptr;
    /// Whether clSetKernelArgSVMPointer takes that address.
    bool is_svm = false;
  };

  ClBuffer(MemReference buffer, Storage storage, UsmStorage usm = {})
      : UsmStorage(std::move(usm)), Wrapper(std::move(buffer)), storage_(storage) {}

  const Storage& storage() const { return storage_; }
  std::byte* address() override;
  MemReference sub_buffer(ByteRange range) const;
  NativeHandle native_part(ByteRange range) override;
  void retain_part(ByteRange range) override { clRetainMemObject(from_handle<cl_mem>(native_part(range))); }

 private:
  Storage storage_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::size_t>, MemReference> lent_parts_;
};

class ClImage final : public Wrapper<Memory, MemReference> {
 public:
  ClImage(MemReference image, const ImageLayout& layout) : Wrapper(std::move(image)), layout_(layout) {}

  const ImageLayout& layout() const { return layout_; }
  /// As clEnqueueReadImage wants it: zero unless the image has slices.
  std::size_t slice_pitch() const { return layout_.dimensions == 3 ? layout_.slice_pitch : 0; }
  std::byte* address() override { throw Error(Fault::unsupported, "an OpenCL image has no address"); }
  void retain_part(ByteRange) override { retain_native(); }

 private:
  ImageLayout layout_;
};

MemReference create_buffer(cl_context context, const Device& device, cl_mem_flags flags, std::size_t bytes,
                           void* host);
MemReference create_image(cl_context context, const Device& device, const ImageLayout& layout);

ImageLayout describe(cl_mem image);

/// Drivers put off allocating a new buffer until its first use. This is that use, so that a full device says
/// so now, and so that several queues never race to be the first. Waits for the queue.
void place_on_device(cl_command_queue queue, cl_mem buffer, const Device& device, std::size_t bytes);

/// Where a device with BufferAddressing::in_process keeps a buffer. Waits for the queue.
std::byte* locate_in_process(cl_command_queue queue, cl_mem buffer);

}  // namespace sluice::backend::opencl
