#pragma once

#include <memory>
#include <vector>

#include <sycl/device.hpp>
#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

namespace sycl {

namespace usm {
enum class alloc : char;
}
namespace ext::oneapi::experimental {
class memory_pool;
}

namespace info::context {
SLUICE_INFO_DESCRIPTOR(sycl::context, platform, sycl::platform);
SLUICE_INFO_DESCRIPTOR(sycl::context, devices, std::vector<sycl::device>);
SLUICE_INFO_DESCRIPTOR(sycl::context, atomic_memory_order_capabilities, std::vector<memory_order>);
SLUICE_INFO_DESCRIPTOR(sycl::context, atomic_fence_order_capabilities, std::vector<memory_order>);
SLUICE_INFO_DESCRIPTOR(sycl::context, atomic_memory_scope_capabilities, std::vector<memory_scope>);
SLUICE_INFO_DESCRIPTOR(sycl::context, atomic_fence_scope_capabilities, std::vector<memory_scope>);
}  // namespace info::context

class context : public detail::shared_handle<context, detail::context_impl>,
                public detail::info_interface<context>,
                public detail::property_interface<context, detail::property_owner::context> {
 public:
  context() : context(property_list()) {}
  explicit context(const property_list& props);
  explicit context(async_handler handler, const property_list& props = {});
  explicit context(const device& dev, const property_list& props = {});
  explicit context(const device& dev, async_handler handler, const property_list& props = {});
  explicit context(const platform& plt, const property_list& props = {});
  explicit context(const platform& plt, async_handler handler, const property_list& props = {});
  explicit context(const std::vector<device>& devices, const property_list& props = {});
  explicit context(const std::vector<device>& devices, async_handler handler,
                   const property_list& props = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  std::vector<device> get_devices() const;
  bool is_host() const { return false; }

  ext::oneapi::experimental::memory_pool ext_oneapi_get_default_memory_pool(usm::alloc kind) const;
  ext::oneapi::experimental::memory_pool ext_oneapi_get_default_memory_pool(const device& dev,
                                                                            usm::alloc kind) const;

 private:
  friend detail::impl_access;
  explicit context(std::shared_ptr<detail::context_impl> impl) noexcept : handle(std::move(impl)) {}
  const property_list& properties() const noexcept;
};

}  // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::handle_hash {};
