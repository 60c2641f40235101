#pragma once

#include <set>
#include <tuple>

#include "backends/opencl/memory.hpp"

namespace sluice::backend::opencl {

class ClContext final : public Wrapper<Context, ContextReference> {
 public:
  ClContext(ContextReference context, Platform& platform, std::vector<Device*> devices);

  Usm& usm() { return usm_; }
  /// Lives as long as the context.
  cl_sampler sampler(const Sampler& sampler);

  bool link_may_block(const Device& device, const std::byte* host, std::size_t bytes) override;

  std::unique_ptr<Stream> adopt_stream(NativeHandle handle, Device* device, Ownership) override;
  std::shared_ptr<Marker> adopt_marker(NativeHandle handle, Ownership) override;
  AdoptedMemory adopt_memory(NativeHandle handle, Ownership) override;
  ImageLayout describe_image(NativeHandle handle) override { return describe(from_handle<cl_mem>(handle)); }
  std::unique_ptr<Memory> adopt_image(NativeHandle handle, const ImageLayout& layout, Ownership) override;
  std::unique_ptr<Program> adopt_program(NativeHandle handle, Ownership) override;
  std::unique_ptr<Kernel> adopt_kernel(NativeHandle handle, Ownership) override;

 private:
  std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming timing, StreamHints hints) override;
  std::unique_ptr<Memory> do_allocate(Device& device, std::size_t bytes) override;
  std::unique_ptr<Memory> do_link(Device& device, std::byte* host, std::size_t bytes) override;
  std::unique_ptr<Memory> do_allocate_image(Device& device, const ImageLayout& layout) override;
  std::unique_ptr<Program> do_build(const ProgramSource& source, std::span<Device* const> devices) override;
  void* do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) override;
  void do_free_usm(UsmKind, void* pointer) override { usm_.free(pointer); }

  QueueReference create_queue(const Device& device, cl_command_queue_properties properties,
                              StreamHints::Priority priority = StreamHints::Priority::normal) const;
  /// For the commands that making a buffer takes.
  cl_command_queue own_queue(const Device& device);
  /// All that a driver can go by when it decides whether to use host memory in place.
  struct HostLayout {
    const Device* device;
    std::size_t misalignment;
    std::size_t bytes;

    friend auto operator<=>(const HostLayout&, const HostLayout&) = default;
  };
  static HostLayout layout_of(const Device& device, const std::byte* host, std::size_t bytes);
  bool is_known_in_place(const HostLayout& layout);
  std::byte* locate(cl_mem buffer, const Device& device, const ClBuffer::Storage& storage);
  /// Finds the buffer's address too, on a device that runs in this process.
  std::unique_ptr<Memory> wrap(MemReference buffer, const Device& device, ClBuffer::Storage storage);
  /// Takes a reference to an object of the application, which must belong to this context.
  template <class NativeReference, class GetInfo>
  NativeReference adopt(NativeHandle handle, GetInfo get_info, cl_uint context_key, const char* type) const;

  Usm usm_;
  std::mutex mutex_;
  std::map<const Device*, QueueReference> own_queues_;
  std::set<HostLayout> seen_in_place_;
  std::map<std::tuple<Sampler::Addressing, Sampler::Filter, bool>, SamplerReference> samplers_;
};

}  // namespace sluice::backend::opencl
