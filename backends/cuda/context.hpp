#pragma once

#include <unordered_map>

#include "backends/cuda/memory.hpp"

namespace sluice::backend::cuda {

/// The primary contexts of its devices, each retained when first needed; or one context of the application's.
class CudaContext final : public Context {
 public:
  CudaContext(Platform& platform, std::vector<Device*> devices,
              std::unique_ptr<DriverContext> foreign = nullptr)
      : Context(platform, std::move(devices)), foreign_(std::move(foreign)) {}

  DriverContext& on(Device& device) const { return foreign_ ? *foreign_ : own(device).primary(); }

  /// For a handle or an allocation that names no device: the one whose context the calling thread has
  /// current, else one that is in use, else that of the newest queue. A rank that works on one GPU of a node
  /// so leaves the others alone.
  Device& likely_device() const;
  /// The one of its devices in whose memory an address lies; null for the host's memory and for managed.
  Device* owner_of(const Address& address) const;

  NativeHandle native() const override { return native_on(likely_device()); }
  bool is_open_on(const Device& device) const override {
    return devices().size() == 1 || &device == expected_ || own(device).is_in_use();
  }
  void expect_work_on(Device& device) override { expected_ = &device; }
  NativeHandle native_on(Device& device) const override { return to_handle(on(device).handle()); }
  std::optional<std::size_t> free_memory(Device& device) override { return free_bytes(on(device)); }
  bool shares_usm_with(const Context& other) const override {
    return !foreign_ && !static_cast<const CudaContext&>(other).foreign_;
  }
  /// Such blocks come from a pool, and go back to it.
  bool allocation_may_block(std::size_t bytes) const override { return bytes > 4096; }
  void with_current(Device& device, const std::function<void()>& native_calls) override;

  std::unique_ptr<Stream> adopt_stream(NativeHandle handle, Device* device, Ownership ownership) override;
  std::shared_ptr<Marker> adopt_marker(NativeHandle handle, Ownership ownership) override;
  AdoptedMemory adopt_memory(NativeHandle handle, Ownership ownership) override;
  ImageLayout describe_image(NativeHandle handle) override;
  std::unique_ptr<Memory> adopt_image(NativeHandle handle, const ImageLayout& layout,
                                      Ownership ownership) override;
  std::unique_ptr<Program> adopt_program(NativeHandle handle, Ownership ownership) override;
  std::unique_ptr<Kernel> adopt_kernel(NativeHandle handle, Ownership ownership) override;

 private:
  using UsmOwner = std::variant<BlockPool::Block, std::unique_ptr<ManagedMemory>>;

  std::unique_ptr<Stream> do_create_stream(Device& device, StreamTiming timing, StreamHints hints) override;
  std::unique_ptr<Memory> do_allocate(Device& device, std::size_t bytes) override;
  std::unique_ptr<Memory> do_allocate_image(Device& device, const ImageLayout& layout) override;
  std::unique_ptr<Program> do_build(const ProgramSource& source, std::span<Device* const> devices) override;
  void* do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) override;
  void do_free_usm(UsmKind kind, void* pointer) override;
  std::unique_ptr<Recording> do_record(Device& device, const std::function<void(Stream&)>& enqueue) override;

  CUcontext likely_context() const { return on(likely_device()).handle(); }

  std::unique_ptr<DriverContext> foreign_;
  std::atomic<Device*> expected_{nullptr};
  std::mutex usm_mutex_;
  std::unordered_map<void*, UsmOwner> usm_;
};

}  // namespace sluice::backend::cuda
