#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "backends/cuda/driver.hpp"

/// What the driver is slow to make or to destroy is kept for the next use.
namespace sluice::backend::cuda {

class EventPool {
 public:
  struct GiveBack {
    EventPool* pool = nullptr;
    void operator()(CUevent event) const;
  };
  using Lease = std::unique_ptr<CUevent_st, GiveBack>;

  EventPool(CUcontext context, StreamTiming timing) : context_(context), timing_(timing) {}

  /// Takes an event and records it. Needs the context current.
  Lease record(CUstream stream);

 private:
  Lease take();

  CUcontext context_;
  StreamTiming timing_;
  std::mutex mutex_;
  std::vector<EventResource> all_;
  std::vector<CUevent> idle_;
};

/// Device memory or page-locked host memory. Giving a block back to the driver waits for the whole device.
class BlockPool {
 public:
  enum class Place { device, host };
  struct GiveBack {
    BlockPool* pool = nullptr;
    std::size_t bytes = 0;
    void operator()(std::byte* block) const;
  };
  using Block = std::unique_ptr<std::byte, GiveBack>;

  /// What every block is aligned to.
  static constexpr std::size_t alignment = 256;

  /// Keeps idle blocks of up to `capacity` bytes in all.
  BlockPool(CUcontext context, Place place, std::size_t capacity)
      : context_(context), place_(place), capacity_(capacity) {}
  ~BlockPool() { trim(); }

  Block take(std::size_t bytes, const Device& device);
  /// Frees the idle blocks.
  void trim();
  std::size_t idle_bytes() const;

 private:
  CUresult allocate(std::byte*& block, std::size_t bytes) const;
  void free(std::byte* block) const;

  CUcontext context_;
  Place place_;
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, std::byte*> idle_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace sluice::backend::cuda
