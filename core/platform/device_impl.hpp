#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <sycl/device.hpp>

#include "backends/backend.hpp"

namespace sycl::detail {

class platform_impl;

backend to_sycl(sluice::backend::Kind kind);
sluice::backend::Kind to_kind(backend value);

/// There is one for each device, and it lasts as long as the process.
class device_impl {
 public:
  /// The device cache. It knows nothing of ONEAPI_DEVICE_SELECTOR, and loads nothing.
  static device_impl& of(sluice::backend::Device& native);

  device_impl(const device_impl&) = delete;
  device_impl& operator=(const device_impl&) = delete;

  device handle() { return impl_access::make<device>(this); }
  sluice::backend::Device& native() const { return native_; }
  const sluice::backend::DeviceInfo& info() const { return info_; }
  platform_impl& platform() const { return platform_; }
  sluice::backend::Kind kind() const { return kind_; }
  bool is_tbb() const { return kind_ == sluice::backend::Kind::tbb; }

  info::device_type type() const;
  bool has(aspect wanted) const;
  bool accepts(sluice::backend::Language language) const;

  /// The position among all the devices of the backend, hidden ones included.
  std::size_t index() const { return index_; }
  /// As in `opencl:0 (name)`, for messages.
  std::string label() const;

 private:
  explicit device_impl(sluice::backend::Device& native);

  sluice::backend::Device& native_;
  const sluice::backend::DeviceInfo& info_;
  platform_impl& platform_;
  sluice::backend::Kind kind_;
  std::size_t index_;
};

std::vector<device> handles_of(std::span<device_impl* const> devices);
/// Without repetitions, in the order of first appearance.
std::vector<device_impl*> distinct_impls_of(std::span<const device> devices);

}  // namespace sycl::detail
