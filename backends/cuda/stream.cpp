#include "backends/cuda/stream.hpp"

#include <bit>
#include <cstring>

#include "backends/cuda/staging.hpp"
#include "backends/cuda/waiting.hpp"
#include "backends/tbb/host_memory.hpp"

namespace sluice::backend::cuda {
namespace {

/// `Event` is a pool's or the application's.
template <class Event>
class CudaMarker final : public Marker {
 public:
  CudaMarker(Context& context, DriverContext& driver_context, Event event, TimingStart start,
             bool is_reached = false)
      : Marker(context),
        driver_context_(driver_context),
        event_(std::move(event)),
        start_(std::move(start)),
        is_reached_(is_reached) {}

  NativeHandle native() const override { return to_handle(event_.get()); }

  Interval timing() override {
    if (!start_.event) throw Error(Fault::unsupported, "this CUDA event has no recorded start");
    return driver_context_.clock.between(start_.event.get(), event_.get(), start_.recorded);
  }

 private:
  bool do_reached() override {
    if (is_reached_) return true;
    const Current current(driver_context_.handle());
    const CUresult status = driver.cuEventQuery(event_.get());
    if (status == CUDA_ERROR_NOT_READY) return false;
    check(status, "cuEventQuery");
    return true;
  }

  void do_wait() override {
    if (is_reached_) return;
    const Current current(driver_context_.handle());
    check(await(event_.get()), "waiting for a CUevent");
  }

  DriverContext& driver_context_;
  Event event_;
  TimingStart start_;
  /// The stream was idle as the event was recorded. The driver would take microseconds to say so.
  const bool is_reached_;
};

bool is_pageable(const Address& address) { return std::holds_alternative<HostAddress>(address); }

/// The runtime takes what it did not allocate for pageable memory, but it may come from cudaMalloc.
Address recognized(const Address& address) {
  if (!is_pageable(address)) return address;
  const std::optional<UsmKind> kind = facts_of(pointer_to(address)).kind;
  return kind && kind != UsmKind::host ? UsmAddress{pointer_to(address), UsmKind::device} : address;
}

CUDA_MEMCPY2D rectangle_of(const Copy& copy) {
  CUDA_MEMCPY2D rectangle{};
  rectangle.srcMemoryType = is_pageable(copy.from) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
  rectangle.srcHost = pointer_to(copy.from);
  rectangle.srcDevice = device_pointer(rectangle.srcHost);
  rectangle.srcPitch = copy.from_pitch;
  rectangle.dstMemoryType = is_pageable(copy.to) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
  rectangle.dstHost = pointer_to(copy.to);
  rectangle.dstDevice = device_pointer(rectangle.dstHost);
  rectangle.dstPitch = copy.to_pitch;
  rectangle.WidthInBytes = copy.row_bytes;
  rectangle.Height = copy.rows;
  return rectangle;
}

template <class Word>
Word word_from(std::span<const std::byte> bytes) {
  Word word;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

}  // namespace

std::shared_ptr<Marker> adopt_event(CudaContext& context, EventResource event) {
  return std::make_shared<CudaMarker<EventResource>>(context, context.on(context.likely_device()),
                                                     std::move(event), TimingStart{});
}

bool CudaStream::is_on_host(const Address& address) const {
  const auto* usm = std::get_if<UsmAddress>(&address);
  if (!usm) return is_pageable(address);
  return usm->kind == UsmKind::host || (usm->kind == UsmKind::shared && !own(device()).uses_managed_memory());
}

bool CudaStream::may_block(const Copy& copy) const {
  const bool is_small_upload =
      copy.rows == 1 && copy.row_bytes <= small_transfer_bytes && !is_on_host(copy.to);
  return !is_small_upload && involves_host_thread(copy);
}

bool CudaStream::involves_host_thread(const Copy& copy) const {
  return is_pageable(copy.from) || is_pageable(copy.to) || (is_on_host(copy.from) && is_on_host(copy.to));
}

Device* CudaStream::other_owner_of(const Address& address) const {
  if (context().devices().size() == 1 || is_on_host(address)) return nullptr;
  Device* owner = static_cast<CudaContext&>(context()).owner_of(address);
  return owner == &device() ? nullptr : owner;
}

void CudaStream::do_copy(const Copy& given) {
  if (given.row_bytes == 0 || given.rows == 0 || spoils_capture(involves_host_thread(given))) return;
  const Current current(driver_context_.handle());
  Copy copy = given;
  for (Address* address : {&copy.from, &copy.to}) {
    *address = recognized(*address);
    Device* peer = other_owner_of(*address);
    if (peer && own(device()).open_route_to(*peer)) own(*peer).open_route_to(device());
  }
  if (copy.rows > 1 && may_block(copy)) finish();
  if (copy.rows > 1) {
    // The driver refuses pitches that it finds too long or ill-aligned; single rows always work.
    const CUDA_MEMCPY2D rectangle = rectangle_of(copy);
    const CUresult status = driver.cuMemcpy2DAsync(&rectangle, stream_.get());
    if (status != CUDA_ERROR_INVALID_VALUE) {
      return check(status, "cuMemcpy2DAsync of {} rows of {} bytes on {}", copy.rows, copy.row_bytes,
                   device().info().name);
    }
  }
  for (std::size_t row = 0; row < copy.rows; ++row) copy_row(row_of(copy, row));
}

void CudaStream::copy_row(const Copy& row) {
  const std::byte* from = pointer_to(row.from);
  std::byte* to = pointer_to(row.to);
  if (is_pageable(row.from) && !is_on_host(row.to) && worth_staging(from, row.row_bytes)) {
    return staged_upload(driver_context_, device(), stream_.get(), to, from, row.row_bytes);
  }
  if (is_pageable(row.to) && !is_on_host(row.from)) {
    may_be_idle_ = true;
    if (row.row_bytes <= small_transfer_bytes)
      return small_download(driver_context_, device(), stream_.get(), to, from, row.row_bytes);
    if (worth_staging(to, row.row_bytes))
      return staged_download(driver_context_, device(), stream_.get(), to, from, row.row_bytes);
  }
  // The driver would spin until the stream gets there.
  if (may_block(row) && row.row_bytes > small_transfer_bytes) finish();
  check(driver.cuMemcpyAsync(device_pointer(to), device_pointer(from), row.row_bytes, stream_.get()),
        "cuMemcpyAsync of {} bytes on {}", row.row_bytes, device().info().name);
}

void CudaStream::set_words(std::byte* to, std::span<const std::byte> word, std::size_t stride,
                           std::size_t count) {
  const auto set = [&](auto value, auto contiguous, auto strided) {
    return stride == sizeof value ? contiguous(device_pointer(to), value, count, stream_.get())
                                  : strided(device_pointer(to), stride, value, 1, count, stream_.get());
  };
  const CUresult status =
      word.size() == 4
          ? set(word_from<std::uint32_t>(word), driver.cuMemsetD32Async, driver.cuMemsetD2D32Async)
      : word.size() == 2
          ? set(word_from<std::uint16_t>(word), driver.cuMemsetD16Async, driver.cuMemsetD2D16Async)
          : set(word_from<std::uint8_t>(word), driver.cuMemsetD8Async, driver.cuMemsetD2D8Async);
  check(status, "cuMemsetAsync of {} bytes on {}", stride * count, device().info().name);
}

void CudaStream::do_fill(const Fill& given) {
  if (given.bytes == 0) return;
  const Current current(driver_context_.handle());
  const Fill fill{recognized(given.to), given.bytes, given.pattern};
  if (spoils_capture(is_pageable(fill.to))) return;
  if (Device* peer = other_owner_of(fill.to); peer && !own(device()).open_route_to(*peer)) {
    throw Error(Fault::bad_argument, fmt::format("{} cannot fill memory of another GPU, {}, which is no peer",
                                                 device().info().name, peer->info().name));
  }
  std::byte* to = pointer_to(fill.to);
  if (is_pageable(fill.to)) {
    finish();
    return fill_host(to, fill.bytes, fill.pattern);
  }
  // Each word of the pattern is set on its own, with a stride. That is slow over a large range, where only
  // the start is set so and then copied; except in host memory, where a copy would make this thread wait.
  constexpr std::size_t strided_bytes = std::size_t{1} << 20;
  const auto pattern = shortest_period(fill.pattern);
  const std::size_t word = std::size_t{1} << std::countr_zero(device_pointer(to) | pattern.size() | 4);
  const bool at_once = word == pattern.size() || is_on_host(fill.to);
  const std::size_t count =
      std::min(fill.bytes / pattern.size(), at_once ? SIZE_MAX : strided_bytes / pattern.size() + 1);
  for (std::size_t at = 0; at < pattern.size(); at += word)
    set_words(to + at, pattern.subspan(at, word), pattern.size(), count);
  finish_fill(fill, count * pattern.size(), [this](const Copy& row) { copy_row(row); });
}

void CudaStream::do_prefetch(const void* pointer, std::size_t bytes) {
  if (!own(device()).uses_managed_memory() || bytes == 0 || capture_ != Capture::off) return;
  const Current current(driver_context_.handle());
  // Only a hint, which the driver refuses for other memory and on devices that cannot page.
  driver.prefetch(device_pointer(pointer), bytes, own(device()).handle(), stream_.get());
}

void CudaStream::copy_image(const CUDA_MEMCPY3D& copy) {
  if (spoils_capture(true)) return;
  finish();
  const Current current(driver_context_.handle());
  check(driver.cuMemcpy3DAsync(&copy, stream_.get()), "cuMemcpy3DAsync of an image on {}",
        device().info().name);
}

void CudaStream::do_write_image(Memory& image, const std::byte* host) {
  copy_image(static_cast<CudaImage&>(image).upload_from(host));
}

void CudaStream::do_read_image(Memory& image, std::byte* host) {
  copy_image(static_cast<CudaImage&>(image).download_to(host));
}

std::shared_ptr<Marker> CudaStream::do_mark() {
  const Current current(driver_context_.handle());
  EventPool& pool = timing_start_.event ? driver_context_.timed_events : driver_context_.events;
  const bool is_idle = std::exchange(may_be_idle_, false) && !timing_start_.event &&
                       capture_ == Capture::off && driver.cuStreamQuery(stream_.get()) == CUDA_SUCCESS;
  EventPool::Lease event = pool.record(stream_.get());
  return std::make_shared<CudaMarker<EventPool::Lease>>(context(), driver_context_, std::move(event),
                                                        std::exchange(timing_start_, {}), is_idle);
}

void CudaStream::do_wait_for(const std::shared_ptr<Marker>& marker) {
  const Current current(driver_context_.handle());
  check(driver.cuStreamWaitEvent(stream_.get(), from_handle<CUevent>(marker->native()), 0),
        "cuStreamWaitEvent on {}", device().info().name);
}

void CudaStream::finish() {
  if (capture_ != Capture::off) return;
  const Current current(driver_context_.handle());
  check(await(stream_.get()), "waiting for a CUstream on {}", device().info().name);
}

void CudaStream::start_timing() {
  const Current current(driver_context_.handle());
  timing_start_.recorded = now();
  timing_start_.event = driver_context_.timed_events.record(stream_.get());
}

}  // namespace sluice::backend::cuda
