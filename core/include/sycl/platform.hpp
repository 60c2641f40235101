#pragma once

#include <string>
#include <vector>

#include <sycl/device.hpp>
#include <sycl/device_selector.hpp>

namespace sycl {

class context;

namespace detail {
class platform_impl;
}

namespace info::platform {
SLUICE_INFO_DESCRIPTOR(sycl::platform, name, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::platform, vendor, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::platform, version, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::platform, profile, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::platform, extensions, std::vector<std::string>);
}  // namespace info::platform

class platform : public detail::handle<platform, detail::platform_impl*>,
                 public detail::info_interface<platform> {
 public:
  platform();
  template <typename DeviceSelector, detail::if_device_selector<DeviceSelector> = 0>
  explicit platform(const DeviceSelector& selector) : platform(device(selector).get_platform()) {}

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool is_host() const { return false; }

  bool has(aspect asp) const;
  bool has_extension(const std::string& extension) const;

  /// The context of queues that are given none. It holds all of get_devices().
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  static std::vector<platform> get_platforms();

 private:
  friend detail::impl_access;
  explicit platform(detail::platform_impl* impl) noexcept : handle(impl) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::platform> : sycl::detail::handle_hash {};
