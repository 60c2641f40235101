#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "backends/level_zero/events.hpp"
#include "backends/level_zero/memory.hpp"

namespace sluice::backend::level_zero {

using SharedContext = std::shared_ptr<OwnedContext::element_type>;

class ZeContext final : public Context {
 public:
  ZeContext(SharedContext handle, std::span<Device* const> devices);
  ~ZeContext() override;

  NativeHandle native() const override { return to_handle(handle()); }
  ze_context_handle_t handle() const { return handle_.get(); }
  EventPool& events() { return events_; }
  bool shares_usm_with(const Context& other) const override { return other.native() == native(); }

  /// Made at first use, and kept as long as the context.
  ze_sampler_handle_t sampler(const ZeDevice& device, const Sampler& sampler);
  /// Whether the pointer is into an allocation of the driver's.
  bool knows(const void* pointer) const { return placement_of(pointer).type != ZE_MEMORY_TYPE_UNKNOWN; }
  /// `preferred`, unless the memory is on a device that it cannot reach: then that device.
  ZeDevice& device_that_reaches(const void* pointer, ZeDevice& preferred) const;

  std::unique_ptr<Stream> adopt_stream(NativeHandle handle, Device* device, Ownership ownership) override;
  std::shared_ptr<Marker> adopt_marker(NativeHandle handle, Ownership ownership) override;
  AdoptedMemory adopt_memory(NativeHandle handle, Ownership ownership) override;
  std::unique_ptr<Memory> adopt_image(NativeHandle handle, const ImageLayout& layout,
                                      Ownership ownership) override;
  std::unique_ptr<Program> adopt_program(NativeHandle handle, Ownership ownership) override;
  std::unique_ptr<Kernel> adopt_kernel(NativeHandle handle, Ownership ownership) override;

 private:
  struct Placement {
    ze_memory_type_t type;
    ze_device_handle_t device;
  };
  Placement placement_of(const void* pointer) const;

  std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming timing, StreamHints hints) override;
  std::unique_ptr<Memory> do_allocate(Device& device, std::size_t bytes) override;
  std::unique_ptr<Memory> do_allocate_image(Device& device, const ImageLayout& layout) override;
  std::unique_ptr<Program> do_build(const ProgramSource& source, std::span<Device* const> devices) override;
  void* do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) override;
  void do_free_usm(UsmKind kind, void* pointer) override;

  SharedContext handle_;
  EventPool events_;
  std::mutex samplers_mutex_;
  std::map<std::tuple<const ZeDevice*, Sampler::Addressing, Sampler::Filter, bool>, OwnedSampler> samplers_;
};

}  // namespace sluice::backend::level_zero
