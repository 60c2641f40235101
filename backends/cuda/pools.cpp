#include "backends/cuda/pools.hpp"

#include <bit>

namespace sluice::backend::cuda {
namespace {

/// Rounds up by an eighth at most, so that similar requests share blocks, and by no more than the driver
/// does.
std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t smallest_step = 512;
  constexpr std::size_t largest_step = std::size_t{2} << 20;
  const std::size_t step = std::clamp(std::bit_floor(bytes) / 8, smallest_step, largest_step);
  return (bytes + step - 1) / step * step;
}

}  // namespace

EventPool::Lease EventPool::take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return Lease(all_.emplace_back(create_event(context_, timing_)).get(), {this});
  Lease event(idle_.back(), {this});
  idle_.pop_back();
  return event;
}

EventPool::Lease EventPool::record(CUstream stream) {
  Lease event = take();
  check(driver.cuEventRecord(event.get(), stream), "cuEventRecord");
  return event;
}

// Safe while streams still wait for the event: a wait is bound to the record that came before it.
void EventPool::GiveBack::operator()(CUevent event) const {
  const std::lock_guard lock(pool->mutex_);
  pool->idle_.push_back(event);
}

CUresult BlockPool::allocate(std::byte*& block, std::size_t bytes) const {
  const Current current(context_);
  void* host = nullptr;
  CUdeviceptr device = 0;
  const CUresult status =
      place_ == Place::host
          ? driver.cuMemHostAlloc(&host, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
          : driver.cuMemAlloc(&device, bytes);
  block = place_ == Place::host ? static_cast<std::byte*>(host) : reinterpret_cast<std::byte*>(device);
  return status;
}

void BlockPool::free(std::byte* block) const {
  const Current current(context_);
  place_ == Place::host ? driver.cuMemFreeHost(block) : driver.cuMemFree(device_pointer(block));
}

BlockPool::Block BlockPool::take(std::size_t bytes, const Device& device) {
  const std::size_t size = size_class(bytes);
  {
    const std::lock_guard lock(mutex_);
    if (auto idle = idle_.extract(size)) {
      idle_bytes_ -= size;
      return Block(idle.mapped(), {this, size});
    }
  }
  std::byte* block = nullptr;
  CUresult status = allocate(block, size);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) {
    trim();
    status = allocate(block, size);
  }
  check(status, "{} of {} bytes on {}", place_ == Place::host ? "cuMemHostAlloc" : "cuMemAlloc", bytes,
        device.info().name);
  return Block(block, {this, size});
}

void BlockPool::GiveBack::operator()(std::byte* block) const {
  std::vector<std::byte*> surplus;
  if (bytes > pool->capacity_) {
    surplus.push_back(block);
  } else {
    // The largest make room, so that sizes no longer in use cannot fill the pool for good.
    const std::lock_guard lock(pool->mutex_);
    while (pool->idle_bytes_ + bytes > pool->capacity_) {
      const auto largest = pool->idle_.extract(std::prev(pool->idle_.end()));
      pool->idle_bytes_ -= largest.key();
      surplus.push_back(largest.mapped());
    }
    pool->idle_.emplace(bytes, block);
    pool->idle_bytes_ += bytes;
  }
  for (std::byte* unwanted : surplus) pool->free(unwanted);
}

void BlockPool::trim() {
  std::unique_lock lock(mutex_);
  const auto idle = std::exchange(idle_, {});
  idle_bytes_ = 0;
  lock.unlock();
  for (const auto& [size, block] : idle) free(block);
}

std::size_t BlockPool::idle_bytes() const {
  const std::lock_guard lock(mutex_);
  return idle_bytes_;
}

}  // namespace sluice::backend::cuda
