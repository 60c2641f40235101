#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sycl/device.hpp>

#include "backends/backend.hpp"

namespace sycl::detail {

class platform_impl;

/// In the order of enumeration, which also settles a tie between selectors' scores.
inline constexpr std::array all_backends{sluice::backend::Kind::tbb, sluice::backend::Kind::cuda,
                                         sluice::backend::Kind::level_zero, sluice::backend::Kind::opencl};

backend to_sycl(sluice::backend::Kind kind);
sluice::backend::Kind to_kind(backend value);

class device_impl;

/// What makes a sub-device: a share of the threads of the TBB device.
struct device_part {
  device_impl* parent;
  info::partition_property partition;
  /// The position among the sub-devices that were made with it.
  std::size_t index;
  std::uint32_t compute_units;
  /// Negative if its threads may run on any.
  int numa_node;

  friend auto operator<=>(const device_part&, const device_part&) = default;
};

/// There is one for each device, and it lasts as long as the process.
class device_impl {
 public:
  /// The device cache. It knows nothing of ONEAPI_DEVICE_SELECTOR, and loads nothing.
  static device_impl& of(sluice::backend::Device& native);

  static device_impl& of(const device_part& part);

  device_impl(const device_impl&) = delete;
  device_impl& operator=(const device_impl&) = delete;

  device handle() { return impl_access::make<device>(this); }
  sluice::backend::Device& native() const { return native_; }
  const sluice::backend::DeviceInfo& info() const { return info_; }
  platform_impl& platform() const { return platform_; }
  sluice::backend::Kind kind() const { return kind_; }
  bool is_tbb() const { return kind_ == sluice::backend::Kind::tbb; }

  /// Absent for a root device. A sub-device has the native() and info() of its root.
  const std::optional<device_part>& part() const { return part_; }
  std::uint32_t compute_units() const { return part_ ? part_->compute_units : info_.compute_units; }
  /// One sub-device for each NUMA node; none unless there are several.
  std::vector<device_impl*> numa_parts();

  info::device_type type() const;
  bool has(aspect wanted) const;
  bool accepts(sluice::backend::Language language) const;

  /// The root device's position among all the devices of the backend, hidden ones included; then the
  /// position of each sub-device on the way down.
  const std::vector<std::size_t>& path() const { return path_; }
  /// The path as ONEAPI_DEVICE_SELECTOR spells it.
  std::string index_text() const;
  /// As in `opencl:0 (name)`, for messages.
  std::string label() const;

 private:
  explicit device_impl(sluice::backend::Device& native);
  explicit device_impl(const device_part& part);

  sluice::backend::Device& native_;
  const sluice::backend::DeviceInfo& info_;
  platform_impl& platform_;
  sluice::backend::Kind kind_;
  std::vector<std::size_t> path_;
  std::optional<device_part> part_;
};

std::vector<device> handles_of(std::span<device_impl* const> devices);
/// Without repetitions, in the order of first appearance.
std::vector<device_impl*> distinct_impls_of(std::span<const device> devices);

}  // namespace sycl::detail
