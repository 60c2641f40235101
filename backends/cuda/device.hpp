#pragma once

#include <atomic>
#include <optional>

#include "backends/cuda/pools.hpp"

namespace sluice::backend::cuda {

/// Turns the times of events into the host's.
class DeviceClock {
 public:
  explicit DeviceClock(CUcontext context) : context_(context) {}

  /// For two events that have been reached, the first recorded no sooner than `earliest`.
  Interval between(CUevent start, CUevent end, Timestamp earliest);

 private:
  /// An event recorded on an idle stream, and when that was.
  struct Anchor {
    StreamResource stream;
    EventResource event;
    Timestamp time = 0;
  };

  CUcontext context_;
  std::mutex mutex_;
  std::optional<Anchor> anchor_;
};

/// A CUcontext and what the backend keeps for it. SYCL contexts share the one of a primary context.
struct DriverContext {
  DriverContext(CUcontext context, const Device& device, Ownership ownership);

  CUcontext handle() const { return context.get(); }

  Resource<CUcontext, &Driver::cuCtxDestroy> context;
  EventPool events;
  EventPool timed_events;
  BlockPool device_memory;
  BlockPool host_memory;
  DeviceClock clock;
  std::atomic<std::size_t> managed_bytes{0};
};

class CudaDevice final : public Device {
 public:
  CudaDevice(Platform& platform, int ordinal);

  CUdevice handle() const { return handle_; }
  NativeHandle native() const override { return to_handle(handle_); }
  Platform& platform() const override { return platform_; }
  const DeviceInfo& info() const override { return info_; }

  PeerAccess access_to(const Device& peer) const override;
  void enable_access_to(Device& peer) override;
  void disable_access_to(Device& peer) override;
  /// Enables access for good, where it can be had. Without it the driver copies by way of the host.
  bool open_route_to(Device& peer);

  int attribute(CUdevice_attribute key) const;
  /// As in sm_90.
  int architecture() const;
  /// Whether shared USM is managed memory, and not page-locked host memory.
  bool uses_managed_memory() const { return uses_managed_memory_; }
  const std::array<std::size_t, 3>& max_grid() const { return info_.max_group_counts; }

  /// Retained at the first call, which is slow and takes device memory, and kept for the life of the process.
  DriverContext& primary();
  /// Whether anything in this process has retained it.
  bool is_in_use() const;
  bool is_primary(CUcontext context) { return is_in_use() && primary().handle() == context; }

 private:
  void read_info();
  void read_hardware();
  CUresult map_memory_of(Device& peer);

  Platform& platform_;
  CUdevice handle_ = 0;
  DeviceInfo info_;
  bool uses_managed_memory_ = false;
  std::once_flag primary_retained_;
  std::unique_ptr<DriverContext> primary_;
  std::mutex peers_mutex_;
  /// The peers that copies have involved, and whether the device reaches each.
  std::map<const Device*, bool> routes_;
};

inline CudaDevice& own(Device& device) { return static_cast<CudaDevice&>(device); }
inline const CudaDevice& own(const Device& device) { return static_cast<const CudaDevice&>(device); }

/// Such as "12.4".
std::string driver_version();

}  // namespace sluice::backend::cuda
