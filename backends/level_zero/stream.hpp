#pragma once

#include <deque>
#include <map>

#include "backends/level_zero/channel.hpp"
#include "backends/level_zero/context.hpp"

namespace sluice::backend::level_zero {

/// Level Zero only starts a list's commands in order, so a barrier follows each one.
class ZeStream final : public Stream {
 public:
  ZeStream(ZeContext& context, ZeDevice& device, std::unique_ptr<Channel> channel)
      : Stream(context, device), context_(context), device_(device), channel_(std::move(channel)) {}
  /// Waits for the stream's work: Level Zero forbids destroying a list that is in use.
  ~ZeStream() override { drain(); }

  NativeHandle native() const override { return channel_->native(); }
  void finish() override;
  void start_timing() override;
  void note_native_work() override;
  bool may_block(const Copy& copy) const override {
    return std::holds_alternative<HostAddress>(copy.from) || std::holds_alternative<HostAddress>(copy.to);
  }

 private:
  /// Rows of bytes that start a pitch apart.
  struct Rows {
    std::byte* first;
    std::size_t pitch;
  };
  struct Shape {
    std::size_t row_bytes;
    std::size_t rows;
  };
  enum class Direction { to_image, from_image };

  void do_copy(const Copy& copy) override;
  void do_fill(const Fill& fill) override;
  void do_launch(const Launch& launch) override;
  void do_prefetch(const void* pointer, std::size_t bytes) override;
  void do_write_image(Memory& image, const std::byte* host) override;
  void do_read_image(Memory& image, std::byte* host) override;
  std::shared_ptr<Marker> do_mark() override;
  void do_wait_for(const std::shared_ptr<Marker>& marker) override;

  void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes);
  void copy_rows(Rows to, Rows from, Shape shape);
  void fill_by_doubling(const Fill& fill);
  void transfer_image(const ZeImage& image, std::byte* host, Direction direction);
  /// Lives until the commands that are enqueued before the next checkpoint are complete.
  std::byte* scratch(UsmKind kind, std::size_t bytes);
  ZeDevice& device_that_reaches(const Address& address) const;

  /// Calls `append(list)`, which is the Level Zero function `call`, and puts a barrier after it.
  template <class Append>
  void enqueue(const char* call, Append append) {
    ze_command_list_handle_t list = open();
    check(append(list), call, "on {}", device_.info().name);
    submit(list, nullptr);
  }
  ze_command_list_handle_t open();
  void submit(ze_command_list_handle_t list, ze_event_handle_t signal);

  /// Runs `operation`; if that fails halfway, waits for the half, since the caller will free what it names.
  template <class Operation>
  void whole_or_drained(Operation operation) {
    try {
      operation();
    } catch (...) {
      drain();
      throw;
    }
    if (keepsakes_.size() >= max_keepsakes) checkpoint();
  }

  /// Intel's driver does the host's half of a transfer of pageable memory outside the list's order, and may
  /// wait for the list as it does. So such a transfer has the stream to itself.
  template <class Transfer>
  void with_host_memory(Transfer transfer) {
    whole_or_drained([&] {
      finish();
      transfer();
      finish();
    });
  }

  /// Calls `operation(stream)` for a stream of `device`, in this stream's order.
  template <class Operation>
  void on(ZeDevice& device, Operation operation) {
    if (&device == &device_) return operation(*this);
    auto& helper = helpers_[&device];
    if (!helper)
      helper = std::make_unique<ZeStream>(context_, device, create_channel(context_.handle(), device));
    helper->do_wait_for(checkpoint());
    operation(*helper);
    do_wait_for(helper->checkpoint());
  }

  /// A marker that leaves timing alone.
  std::shared_ptr<ZeMarker> checkpoint();
  std::shared_ptr<ZeMarker> signal(std::shared_ptr<ZeMarker> marker);
  void write_clock(std::uint64_t* ticks);
  void wait_for_markers();
  void drain() noexcept;

  static constexpr std::size_t max_keepsakes = 64;

  ZeContext& context_;
  ZeDevice& device_;
  std::unique_ptr<Channel> channel_;
  bool opened_ = false;
  /// There are commands after the last marker.
  bool unmarked_ = false;
  /// For memory of devices that this one cannot reach.
  std::map<ZeDevice*, std::unique_ptr<ZeStream>> helpers_;
  /// What the commands since the last marker need.
  Keepsakes keepsakes_;
  /// Oldest first. Their events cannot be used again before they are signalled.
  std::deque<std::shared_ptr<ZeMarker>> in_flight_;
  /// The event of the marker that will end the timing in force, if there is one.
  EventPool::Lease timed_;
  ZeMarker::Stopwatch stopwatch_;
};

}  // namespace sluice::backend::level_zero
