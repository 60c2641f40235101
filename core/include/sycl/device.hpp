#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/backend_enum.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info/device.hpp>

namespace sycl {

namespace detail {
class device_impl;

template <typename T>
inline constexpr bool is_device_selector_v = std::is_invocable_r_v<int, const T&, const device&>;
template <typename T>
using if_device_selector = std::enable_if_t<is_device_selector_v<T>, int>;
}  // namespace detail

class device : public detail::handle<device, detail::device_impl*> {
 public:
  device();
  /// Defined in <sycl/device_selector.hpp>.
  template <typename DeviceSelector, detail::if_device_selector<DeviceSelector> = 0>
  explicit device(const DeviceSelector& selector);

  backend get_backend() const noexcept;
  platform get_platform() const;

  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  /// SYCL 1.2.1's host device does not exist.
  bool is_host() const { return false; }

  bool has(aspect asp) const;
  bool has_extension(const std::string& extension) const;

  template <typename Param>
  typename Param::return_type get_info() const {
    return Param::query(*this);
  }
  template <typename Param>
  typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

 private:
  friend detail::impl_access;
  explicit device(detail::device_impl* impl) noexcept : handle(impl) {}
};

}  // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::handle_hash {};
