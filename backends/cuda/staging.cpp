#include "backends/cuda/staging.hpp"

#include <cstring>

#include "backends/cuda/memory.hpp"
#include "backends/cuda/waiting.hpp"
#include "backends/tbb/host_memory.hpp"

namespace sluice::backend::cuda {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{4} << 20;
constexpr std::size_t slot_count = 3;

/// A transfer cut into chunks, which take turns in a few slots of page-locked memory.
class Pipeline {
 public:
  Pipeline(DriverContext& context, const Device& device, CUstream stream, std::size_t bytes)
      : context_(context),
        stream_(stream),
        bytes_(bytes),
        slots_(context.host_memory.take(slot_count * chunk_bytes, device)) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// Even after an error, the slots go back to the pool only once the bus is done with them.
  ~Pipeline() { driver.cuStreamSynchronize(stream_); }

  std::size_t chunks() const { return (bytes_ + chunk_bytes - 1) / chunk_bytes; }
  std::size_t size(std::size_t chunk) const { return std::min(chunk_bytes, bytes_ - chunk * chunk_bytes); }
  std::byte* slot(std::size_t chunk) const { return slots_.get() + chunk % slot_count * chunk_bytes; }

  void send(std::size_t chunk, std::byte* to, const std::byte* from) {
    check(driver.cuMemcpyAsync(device_pointer(to), device_pointer(from), size(chunk), stream_),
          "cuMemcpyAsync of {} bytes", bytes_);
    sent_[chunk % slot_count] = context_.events.record(stream_);
  }

  /// Waits until the bus is done with the chunk's slot.
  void await(std::size_t chunk) {
    if (CUevent sent = sent_[chunk % slot_count].get())
      check(cuda::await(sent), "a transfer of {} bytes", bytes_);
  }

 private:
  DriverContext& context_;
  CUstream stream_;
  std::size_t bytes_;
  BlockPool::Block slots_;
  std::array<EventPool::Lease, slot_count> sent_;
};

}  // namespace

bool worth_staging(const std::byte* host, std::size_t bytes) {
  return bytes >= 2 * chunk_bytes && !facts_of(host).kind;
}

void small_download(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                    const std::byte* from, std::size_t bytes) {
  const BlockPool::Block slot = context.host_memory.take(small_transfer_bytes, device);
  check(driver.cuMemcpyAsync(device_pointer(slot.get()), device_pointer(from), bytes, stream),
        "cuMemcpyAsync of {} bytes on {}", bytes, device.info().name);
  const CUresult status = await(stream);
  if (status != CUDA_SUCCESS) driver.cuStreamSynchronize(stream);
  check(status, "a transfer of {} bytes from {}", bytes, device.info().name);
  std::memcpy(to, slot.get(), bytes);
}

void staged_upload(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                   const std::byte* from, std::size_t bytes) {
  // Earlier work in the stream may be what writes the source.
  check(await(stream), "waiting for a CUstream on {}", device.info().name);
  Pipeline pipeline(context, device, stream, bytes);
  for (std::size_t chunk = 0; chunk < pipeline.chunks(); ++chunk) {
    pipeline.await(chunk);
    copy_host(pipeline.slot(chunk), from + chunk * chunk_bytes, pipeline.size(chunk));
    pipeline.send(chunk, to + chunk * chunk_bytes, pipeline.slot(chunk));
  }
}

void staged_download(DriverContext& context, const Device& device, CUstream stream, std::byte* to,
                     const std::byte* from, std::size_t bytes) {
  Pipeline pipeline(context, device, stream, bytes);
  std::size_t requested = 0;
  for (std::size_t chunk = 0; chunk < pipeline.chunks(); ++chunk) {
    for (; requested < std::min(chunk + slot_count, pipeline.chunks()); ++requested) {
      pipeline.send(requested, pipeline.slot(requested), from + requested * chunk_bytes);
    }
    pipeline.await(chunk);
    copy_host(to + chunk * chunk_bytes, pipeline.slot(chunk), pipeline.size(chunk));
  }
}

}  // namespace sluice::backend::cuda
