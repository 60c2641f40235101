#pragma once

#include "backends/cuda/context.hpp"

namespace sluice::backend::cuda {

/// The event that start_timing recorded, and the host's time just before.
struct TimingStart {
  EventPool::Lease event;
  Timestamp recorded = 0;
};

class CudaStream final : public Stream {
 public:
  CudaStream(StreamResource stream, CudaContext& context, Device& device)
      : Stream(context, device), stream_(std::move(stream)), driver_context_(context.on(device)) {}

  NativeHandle native() const override { return to_handle(stream_.get()); }
  void finish() override;
  void start_timing() override;
  bool may_block(const Copy& copy) const override;
  /// The driver queues about a thousand operations, events among them, and then waits.
  std::size_t depth() const override { return 512; }

  /// Spends the stream: see Context::record.
  std::unique_ptr<Recording> capture(const std::function<void(Stream&)>& enqueue);

 private:
  void do_replay(const Recording& recording) override;
  void do_copy(const Copy& given) override;
  void do_fill(const Fill& given) override;
  void do_launch(const Launch& launch) override;
  void do_prefetch(const void* pointer, std::size_t bytes) override;
  void do_write_image(Memory& image, const std::byte* host) override;
  void do_read_image(Memory& image, std::byte* host) override;
  std::shared_ptr<Marker> do_mark() override;
  void do_wait_for(const std::shared_ptr<Marker>& marker) override;

  bool is_on_host(const Address& address) const;
  /// Whether the calling thread, and not the device, reads or writes one side.
  bool involves_host_thread(const Copy& copy) const;
  /// Null unless the address is in the memory of another device of the context.
  Device* other_owner_of(const Address& address) const;
  bool spoils_capture(bool needs_host);
  void copy_row(const Copy& row);
  void copy_image(const CUDA_MEMCPY3D& copy);
  /// Writes `word`, of 1, 2 or 4 bytes, `count` times, `stride` bytes apart.
  void set_words(std::byte* to, std::span<const std::byte> word, std::size_t stride, std::size_t count);

  StreamResource stream_;
  DriverContext& driver_context_;
  TimingStart timing_start_;
  /// A download has waited for the stream since the last marker.
  bool may_be_idle_ = false;
  /// An operation that needs the host, as one on pageable memory does, spoils a capture and is left out.
  enum class Capture { off, on, spoiled };
  Capture capture_ = Capture::off;

  // Kept between launches, so that a launch allocates nothing.
  union Scalar {
    void* pointer;
    std::uint32_t local_offset;
  };
  std::vector<Scalar> scalars_;
  std::vector<void*> parameters_;
};

std::shared_ptr<Marker> adopt_event(CudaContext& context, EventResource event);

}  // namespace sluice::backend::cuda
