#pragma once

#include <mutex>

#include "backends/level_zero/api.hpp"
#include "backends/level_zero/residency.hpp"

namespace sluice::backend::level_zero {

/// A reading of a device's clock and the host's time just before it.
struct ClockReading {
  /// For ticks that the device counted after this reading, and less than one turn of its counter later.
  Timestamp to_host(std::uint64_t later_ticks) const {
    return host + static_cast<Timestamp>(static_cast<double>((later_ticks - ticks) & tick_mask) * tick_ns);
  }

  Timestamp host = 0;
  std::uint64_t ticks = 0;
  std::uint64_t tick_mask = 0;
  double tick_ns = 1;
};

class ZeDevice final : public Device {
 public:
  /// What the backend needs to know besides DeviceInfo.
  struct Limits {
    std::uint32_t queue_group = 0;
    std::size_t max_fill_pattern = 0;
    bool global_offsets = false;
    bool is_integrated = false;
    /// Whether host memory stands in for shared USM.
    bool shares_through_host = false;
  };

  /// Throws Fault::unsupported for a device that runs no kernels.
  ZeDevice(Platform& platform, ze_device_handle_t handle, ze_api_version_t api, std::string driver_version);

  NativeHandle native() const override { return to_handle(handle_); }
  Platform& platform() const override { return platform_; }
  const DeviceInfo& info() const override { return info_; }

  ze_device_handle_t handle() const { return handle_; }
  const Limits& limits() const { return limits_; }
  PeerAccess access_to(const Device& peer) const override;
  void enable_access_to(Device& peer) override;
  void disable_access_to(Device& peer) override;
  /// Of this device's USM.
  PeerResidency& residency() { return residency_; }
  /// A recent one: commands that share a reading have times that agree with their order.
  ClockReading clock();

 private:
  void read_general_properties(ze_api_version_t api);
  void read_compute_properties();
  void read_extended_properties();
  void read_memory_properties();
  void choose_queue_group();

  Platform& platform_;
  ze_device_handle_t handle_;
  DeviceInfo info_;
  Limits limits_;
  PeerResidency residency_;

  std::mutex clock_mutex_;
  ClockReading clock_;
};

inline ZeDevice& ze(Device& device) { return static_cast<ZeDevice&>(device); }

}  // namespace sluice::backend::level_zero
