#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/backend_enum.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info/device.hpp>

namespace sycl {

namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };

namespace experimental {
enum class source_language : int;
enum class architecture : std::uint64_t;
enum class arch_category;
}  // namespace experimental
}  // namespace ext::oneapi

namespace detail {
class device_impl;

template <typename T>
inline constexpr bool is_device_selector_v = std::is_invocable_r_v<int, const T&, const device&>;
template <typename T, typename Result = int>
using if_device_selector = std::enable_if_t<is_device_selector_v<T>, Result>;
}  // namespace detail

class device : public detail::handle<device, detail::device_impl*>, public detail::info_interface<device> {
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

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture arch) const;
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category category) const;

  bool ext_oneapi_can_build(ext::oneapi::experimental::source_language language) const;
  bool ext_oneapi_can_compile(ext::oneapi::experimental::source_language language) const {
    return ext_oneapi_can_build(language);
  }

  /// Whether this device can be given access to the device USM of `peer`. True of the device itself.
  bool ext_oneapi_can_access_peer(
      const device& peer, ext::oneapi::peer_access value = ext::oneapi::peer_access::access_supported) const;
  /// errc::feature_not_supported if it cannot, and errc::invalid if it has been.
  void ext_oneapi_enable_peer_access(const device& peer) const;
  /// errc::invalid unless access is enabled.
  void ext_oneapi_disable_peer_access(const device& peer) const;

  template <info::partition_property Prop,
            std::enable_if_t<Prop == info::partition_property::partition_equally, int> = 0>
  std::vector<device> create_sub_devices(std::size_t count) const {
    return partition_equally(count);
  }
  template <info::partition_property Prop,
            std::enable_if_t<Prop == info::partition_property::partition_by_counts, int> = 0>
  std::vector<device> create_sub_devices(const std::vector<std::size_t>& counts) const {
    return partition_by_counts(counts);
  }
  template <info::partition_property Prop,
            std::enable_if_t<Prop == info::partition_property::partition_by_affinity_domain, int> = 0>
  std::vector<device> create_sub_devices(info::partition_affinity_domain domain) const {
    return partition_by_domain(domain);
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

 private:
  friend detail::impl_access;
  explicit device(detail::device_impl* impl) noexcept : handle(impl) {}

  std::vector<device> partition_equally(std::size_t count) const;
  std::vector<device> partition_by_counts(const std::vector<std::size_t>& counts) const;
  std::vector<device> partition_by_domain(info::partition_affinity_domain domain) const;
};

}  // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::handle_hash {};
