#include "backends/opencl/stream.hpp"

#include <bit>

#include "backends/opencl/program.hpp"
#include "backends/tbb/host_memory.hpp"

namespace sluice::backend::opencl {
namespace {

using Triple = std::array<std::size_t, 3>;
constexpr Triple no_offset{};

/// An offset as the origin of a rectangle. Drivers check each coordinate against its pitch.
Triple origin_of(std::size_t offset, std::size_t pitch) { return {offset % pitch, offset / pitch, 0}; }
Triple region_of(const Copy& copy) { return {copy.row_bytes, copy.rows, 1}; }

std::optional<BufferPlace> buffer_place(const Address& address) {
  const auto* at = std::get_if<MemoryAddress>(&address);
  if (!at) return std::nullopt;
  return BufferPlace{from_handle<cl_mem>(at->memory->native()), at->offset};
}

/// Whether OpenCL's own fills take this pattern at this place.
bool fills_natively(const Address& to, std::size_t pattern_bytes) {
  constexpr std::size_t largest_pattern = 128;
  if (std::holds_alternative<HostAddress>(to)) return false;
  const auto place = buffer_place(to);
  const std::size_t position = place ? place->offset : reinterpret_cast<std::uintptr_t>(pointer_to(to));
  return std::has_single_bit(pattern_bytes) && pattern_bytes <= largest_pattern &&
         position % pattern_bytes == 0;
}

struct Bytes {
  std::size_t count;
};
std::string subject_text(Bytes bytes) { return fmt::format(" of {} bytes", bytes.count); }
std::string subject_text(const Copy& copy) { return subject_text(Bytes{copy.row_bytes * copy.rows}); }
std::string subject_text(const ClKernel& kernel) { return " of kernel " + kernel.name(); }
std::string subject_text(std::monostate) { return {}; }

}  // namespace

bool ClMarker::do_reached() {
  cl_int state = CL_QUEUED;
  check(clGetEventInfo(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
        "clGetEventInfo");
  if (state < 0) fail(state, "an OpenCL command");
  return state == CL_COMPLETE;
}

void ClMarker::do_wait() {
  cl_event event = handle();
  const cl_int status = clWaitForEvents(1, &event);
  do_reached();  // for the command's own error, which says more
  check(status, "clWaitForEvents");
}

Interval ClMarker::timing() {
  const auto device_time = [](cl_event event, cl_profiling_info moment) {
    cl_ulong time = 0;
    check(clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr), "clGetEventProfilingInfo");
    return time;
  };
  // The moment of enqueueing is the one that both clocks saw.
  const cl_ulong queued = device_time(start_.event.get(), CL_PROFILING_COMMAND_QUEUED);
  const cl_ulong start = std::max(queued, device_time(start_.event.get(), CL_PROFILING_COMMAND_START));
  const cl_ulong end = std::max(start, device_time(handle(), CL_PROFILING_COMMAND_END));
  const Timestamp present = now();
  const auto host_time = [&](cl_ulong time) {
    return std::min<Timestamp>(start_.enqueued + (time - queued), present);
  };
  return {host_time(start), host_time(end)};
}

ClStream::ClStream(QueueReference queue, ClContext& context, Device& device)
    : Wrapper(std::move(queue), context, device),
      context_(context),
      out_of_order_(query<cl_command_queue_properties>(clGetCommandQueueInfo, handle(), CL_QUEUE_PROPERTIES) &
                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {}

template <class Subject, class Function>
void ClStream::enqueue(const char* name, const Subject& subject, const Function& function) {
  const bool follows_last = out_of_order_ && last_;
  const Timestamp enqueued = timing_ == Timing::awaiting_operation ? now() : 0;
  cl_event event = nullptr;
  const cl_int status =
      function(Enqueue{handle(), follows_last, follows_last ? last_.address() : nullptr, &event});
  if (status != CL_SUCCESS)
    fail(status, fmt::format("{}{} on {}", name, subject_text(subject), device().info().name));
  last_ = EventReference(event);
  if (timing_ == Timing::awaiting_operation) {
    timing_start_ = {last_, enqueued};
    timing_ = Timing::started;
  }
  check(clFlush(handle()), "clFlush on {}", device().info().name);
}

// NVIDIA's driver does the host's half of a transfer outside the queue's order: it reads pageable memory when
// the upload is enqueued, whatever is still to be written there. So such transfers have the queue to
// themselves.
template <class Transfer>
void ClStream::with_host_memory(const Transfer& transfer) {
  if (stages_transfers()) finish();
  transfer();
  if (stages_transfers()) finish();
}

void ClStream::do_copy(const Copy& copy) {
  if (!may_block(copy)) return enqueue_copy(copy);
  with_host_memory([&] { enqueue_copy(copy); });
}

void ClStream::enqueue_copy(const Copy& copy) {
  if (copy.row_bytes == 0 || copy.rows == 0) return;
  auto from = buffer_place(copy.from);
  auto to = buffer_place(copy.to);
  if (const auto* usm = std::get_if<UsmAddress>(&copy.from); usm && to) from = context_.usm().as_buffer(*usm);
  if (const auto* usm = std::get_if<UsmAddress>(&copy.to); usm && from) to = context_.usm().as_buffer(*usm);

  const auto copy_at_once = [&](const Copy& part) {
    if (from && to) return copy_buffers(part, *from, *to);
    if (from) return read_buffer(part, *from);
    return to ? write_buffer(part, *to) : copy_pointers(part);
  };
  if (copy.rows == 1) return copy_at_once(copy);

  // A rectangle needs two buffers, or one and the host. It leaves out the last row, after which NVIDIA
  // demands room for a whole pitch.
  const bool is_rectangle = (from || to) && !(from && to && from->buffer == to->buffer);
  Copy rectangle = copy;
  rectangle.rows = is_rectangle ? copy.rows - 1 : 0;
  if (is_rectangle) copy_at_once(rectangle);
  for (std::size_t row = rectangle.rows; row < copy.rows; ++row) enqueue_copy(row_of(copy, row));
}

void ClStream::copy_buffers(const Copy& copy, BufferPlace from, BufferPlace to) {
  enqueue("clEnqueueCopyBuffer", copy, [&](Enqueue call) {
    if (copy.rows == 1) {
      return clEnqueueCopyBuffer(call.queue, from.buffer, to.buffer, from.offset, to.offset, copy.row_bytes,
                                 call.wait_count, call.wait_list, call.event);
    }
    return clEnqueueCopyBufferRect(
        call.queue, from.buffer, to.buffer, origin_of(from.offset, copy.from_pitch).data(),
        origin_of(to.offset, copy.to_pitch).data(), region_of(copy).data(), copy.from_pitch, 0, copy.to_pitch,
        0, call.wait_count, call.wait_list, call.event);
  });
}

void ClStream::read_buffer(const Copy& copy, BufferPlace from) {
  std::byte* to = pointer_to(copy.to);
  enqueue("clEnqueueReadBuffer", copy, [&](Enqueue call) {
    if (copy.rows == 1) {
      return clEnqueueReadBuffer(call.queue, from.buffer, CL_FALSE, from.offset, copy.row_bytes, to,
                                 call.wait_count, call.wait_list, call.event);
    }
    return clEnqueueReadBufferRect(call.queue, from.buffer, CL_FALSE,
                                   origin_of(from.offset, copy.from_pitch).data(), no_offset.data(),
                                   region_of(copy).data(), copy.from_pitch, 0, copy.to_pitch, 0, to,
                                   call.wait_count, call.wait_list, call.event);
  });
}

void ClStream::write_buffer(const Copy& copy, BufferPlace to) {
  const std::byte* from = pointer_to(copy.from);
  enqueue("clEnqueueWriteBuffer", copy, [&](Enqueue call) {
    if (copy.rows == 1) {
      return clEnqueueWriteBuffer(call.queue, to.buffer, CL_FALSE, to.offset, copy.row_bytes, from,
                                  call.wait_count, call.wait_list, call.event);
    }
    return clEnqueueWriteBufferRect(call.queue, to.buffer, CL_FALSE,
                                    origin_of(to.offset, copy.to_pitch).data(), no_offset.data(),
                                    region_of(copy).data(), copy.to_pitch, 0, copy.from_pitch, 0, from,
                                    call.wait_count, call.wait_list, call.event);
  });
}

void ClStream::copy_pointers(const Copy& row) {
  if (!context_.usm().can_copy()) {
    const MemReference relay = create_buffer(context_.handle(), device(), 0, row.row_bytes, nullptr);
    write_buffer(row, {relay.get(), 0});
    return read_buffer(row, {relay.get(), 0});
  }
  enqueue("a USM copy", row, [&](Enqueue call) {
    return context_.usm().copy(call, pointer_to(row.to), pointer_to(row.from), row.row_bytes);
  });
}

void ClStream::do_fill(const Fill& fill) {
  if (fill.bytes == 0) return;
  const auto pattern = shortest_period(fill.pattern);
  if (fills_natively(fill.to, pattern.size())) {
    const auto place = buffer_place(fill.to);
    return enqueue(place ? "clEnqueueFillBuffer" : "a USM fill", Bytes{fill.bytes}, [&](Enqueue call) {
      if (!place) return context_.usm().fill(call, pointer_to(fill.to), fill.bytes, pattern);
      return clEnqueueFillBuffer(call.queue, place->buffer, pattern.data(), pattern.size(), place->offset,
                                 fill.bytes, call.wait_count, call.wait_list, call.event);
    });
  }
  // The start goes through a buffer, which the driver keeps for as long as it needs it.
  constexpr std::size_t seed_bytes = std::size_t{64} << 10;
  std::vector<std::byte> start(std::min(fill.bytes, (seed_bytes / pattern.size() + 1) * pattern.size()));
  fill_host(start.data(), start.size(), pattern);
  ClBuffer seed(create_buffer(context_.handle(), device(), CL_MEM_COPY_HOST_PTR, start.size(), start.data()),
                {.bytes = start.size()});
  do_copy({.from = MemoryAddress{&seed, 0}, .to = fill.to, .row_bytes = start.size()});
  finish_fill(fill, start.size(), [this](const Copy& copy) { do_copy(copy); });
}

void ClStream::do_launch(const Launch& launch) {
  auto& kernel = static_cast<ClKernel&>(*launch.kernel);
  enqueue("clEnqueueNDRangeKernel", kernel,
          [&](Enqueue call) { return kernel.launch(launch, context_, device(), call); });
}

// While any part of a buffer is mapped for writing, OpenCL lets no kernel use the rest, and it unmaps only
// what it mapped. So nothing stays mapped. Reading or writing a buffer at its own host pointer is OpenCL's
// other way to make the two sides agree, and where the device works in the host's memory they always do.
void ClStream::do_map(Memory& linked, ByteRange range) {
  const ClBuffer::Storage& storage = static_cast<ClBuffer&>(linked).storage();
  if (storage.address == storage.host) return;
  do_copy({.from = MemoryAddress{&linked, range.begin},
           .to = HostAddress{storage.host + range.begin},
           .row_bytes = range.size()});
}

void ClStream::do_unmap(Memory& linked, ByteRange range) {
  const ClBuffer::Storage& storage = static_cast<ClBuffer&>(linked).storage();
  if (storage.address == storage.host) return;
  do_copy({.from = HostAddress{storage.host + range.begin},
           .to = MemoryAddress{&linked, range.begin},
           .row_bytes = range.size()});
}

void ClStream::do_write_image(Memory& image, const std::byte* host) {
  const auto& target = static_cast<ClImage&>(image);
  with_host_memory([&] {
    enqueue("clEnqueueWriteImage", std::monostate{}, [&](Enqueue call) {
      return clEnqueueWriteImage(call.queue, target.handle(), CL_FALSE, no_offset.data(),
                                 target.layout().extent.data(), target.layout().row_pitch,
                                 target.slice_pitch(), host, call.wait_count, call.wait_list, call.event);
    });
  });
}

void ClStream::do_read_image(Memory& image, std::byte* host) {
  const auto& source = static_cast<ClImage&>(image);
  with_host_memory([&] {
    enqueue("clEnqueueReadImage", std::monostate{}, [&](Enqueue call) {
      return clEnqueueReadImage(call.queue, source.handle(), CL_FALSE, no_offset.data(),
                                source.layout().extent.data(), source.layout().row_pitch,
                                source.slice_pitch(), host, call.wait_count, call.wait_list, call.event);
    });
  });
}

void ClStream::enqueue_marker() {
  enqueue("clEnqueueMarkerWithWaitList", std::monostate{},
          [](Enqueue call) { return clEnqueueMarkerWithWaitList(call.queue, 0, nullptr, call.event); });
}

std::shared_ptr<Marker> ClStream::do_mark() {
  if (!last_) enqueue_marker();
  timing_ = Timing::off;
  return std::make_shared<ClMarker>(last_, context_, std::exchange(timing_start_, {}));
}

void ClStream::do_wait_for(const std::shared_ptr<Marker>& marker) {
  const Timing timing = std::exchange(timing_, Timing::off);  // waiting is not the start of the work
  const std::array events{static_cast<ClMarker&>(*marker).handle(), last_.get()};
  enqueue("clEnqueueBarrierWithWaitList", std::monostate{}, [&](Enqueue call) {
    return clEnqueueBarrierWithWaitList(call.queue, 1 + call.wait_count, events.data(), call.event);
  });
  timing_ = timing;
}

void ClStream::finish() { check(clFinish(handle()), "clFinish on {}", device().info().name); }

// The marker is the start of native work, and of no work at all. An operation's own event replaces it.
void ClStream::start_timing() {
  timing_ = Timing::awaiting_operation;
  enqueue_marker();
  timing_ = Timing::awaiting_operation;
}

void ClStream::note_native_work() {
  if (timing_ == Timing::awaiting_operation) timing_ = Timing::started;
  if (out_of_order_) {
    return enqueue("clEnqueueBarrierWithWaitList", std::monostate{}, [](Enqueue call) {
      return clEnqueueBarrierWithWaitList(call.queue, 0, nullptr, call.event);
    });
  }
  last_ = {};
  check(clFlush(handle()), "clFlush on {}", device().info().name);
}

bool ClStream::stages_transfers() const {
  return device().info().type != DeviceType::cpu && !device().info().shares_host_memory;
}

bool ClStream::may_block(const Copy& copy) const {
  const bool pageable =
      std::holds_alternative<HostAddress>(copy.from) || std::holds_alternative<HostAddress>(copy.to);
  return pageable && stages_transfers();
}

// GPU drivers feed a ring of about a thousand commands, and wait when it is full.
std::size_t ClStream::depth() const { return device().info().type == DeviceType::cpu ? SIZE_MAX : 512; }

}  // namespace sluice::backend::opencl
