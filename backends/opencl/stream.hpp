#pragma once

#include "backends/opencl/context.hpp"

namespace sluice::backend::opencl {

/// The first command of a timed stretch, and the host's time just before it was enqueued.
struct TimingStart {
  EventReference event;
  Timestamp enqueued = 0;
};

class ClMarker final : public Wrapper<Marker, EventReference> {
 public:
  ClMarker(EventReference event, Context& context, TimingStart start)
      : Wrapper(std::move(event), context), start_(std::move(start)) {}

  Interval timing() override;

 private:
  bool do_reached() override;
  void do_wait() override;

  TimingStart start_;
};

class ClStream final : public Wrapper<Stream, QueueReference> {
 public:
  ClStream(QueueReference queue, ClContext& context, Device& device);

  void finish() override;
  void start_timing() override;
  void note_native_work() override;
  bool is_in_order() const override { return !out_of_order_; }
  bool may_block(const Copy& copy) const override;
  std::size_t depth() const override;

 private:
  void do_copy(const Copy& copy) override;
  void do_fill(const Fill& fill) override;
  void do_launch(const Launch& launch) override;
  void do_prefetch(const void*, std::size_t) override {}
  void do_map(Memory& linked, ByteRange range) override;
  void do_unmap(Memory& linked, ByteRange range) override;
  void do_write_image(Memory& image, const std::byte* host) override;
  void do_read_image(Memory& image, std::byte* host) override;
  std::shared_ptr<Marker> do_mark() override;
  void do_wait_for(const std::shared_ptr<Marker>& marker) override;

  bool stages_transfers() const;
  template <class Transfer>
  void with_host_memory(const Transfer& transfer);
  void enqueue_copy(const Copy& copy);
  void copy_buffers(const Copy& copy, BufferPlace from, BufferPlace to);
  void read_buffer(const Copy& copy, BufferPlace from);
  void write_buffer(const Copy& copy, BufferPlace to);
  void copy_pointers(const Copy& row);
  void enqueue_marker();
  /// Makes one clEnqueue call, through `function(Enqueue)`, and starts it. `subject` is for the error.
  template <class Subject, class Function>
  void enqueue(const char* name, const Subject& subject, const Function& function);

  ClContext& context_;
  /// Only the application's queues are; each operation then waits for the one before.
  bool out_of_order_;
  /// The last operation, unless the application may have enqueued something since.
  EventReference last_;

  enum class Timing { off, awaiting_operation, started };
  Timing timing_ = Timing::off;
  TimingStart timing_start_;
};

}  // namespace sluice::backend::opencl
