#include <algorithm>

#include "core/kernel/build_ahead.hpp"
#include "core/platform/context_impl.hpp"
#include "core/runtime/errors.hpp"
#include "memory/site.hpp"

namespace sycl {
namespace detail {
namespace {

std::shared_ptr<sluice::backend::Context> create_native(std::span<device_impl* const> devices) {
  if (devices.empty()) fail(errc::invalid, "a context needs at least one device");
  const device_impl& first = *devices.front();
  std::vector<sluice::backend::Device*> natives;
  for (const device_impl* device : devices) {
    if (&device->platform() != &first.platform()) {
      fail(errc::invalid, "the devices of a context must be of one platform, and {} and {} are not",
           first.label(), device->label());
    }
    if (std::ranges::count(natives, &device->native()) == 0) natives.push_back(&device->native());
  }
  return translating_errors([&] { return first.platform().native().create_context(natives); });
}

std::vector<device_impl*> devices_of(const sluice::backend::Context& native) {
  std::vector<device_impl*> devices;
  for (auto* device : native.devices()) devices.push_back(&device_impl::of(*device));
  return devices;
}

}  // namespace

context_impl::context_impl(std::vector<device_impl*> devices, async_handler handler, property_list properties)
    : devices_(std::move(devices)),
      native_(create_native(devices_)),
      handler_(std::move(handler)),
      properties_(std::move(properties)) {}

context_impl::context_impl(std::shared_ptr<sluice::backend::Context> adopted, async_handler handler)
    : devices_(devices_of(*adopted)),
      native_(std::move(adopted)),
      handler_(std::move(handler)),
      is_adopted_(true) {}

void context_impl::build_ahead_on(const device_impl& device) {
  if (!is_adopted_ && !device.is_tbb()) sluice::build_ahead({shared_from_this(), &programs_}, device);
}

std::optional<std::size_t> context_impl::index_of(const device_impl& device) const {
  if (const auto found = std::ranges::find(devices_, &device); found != devices_.end())
    return found - devices_.begin();
  return device.part() ? index_of(*device.part()->parent) : std::nullopt;
}

std::shared_ptr<sluice::memory::Site> context_impl::site_of(const device_impl& device) {
  const std::lock_guard lock(sites_mutex_);
  for (const auto& site : sites_) {
    if (&site->device() == &device.native()) return site;
  }
  return sites_.emplace_back(
      translating_errors([&] { return std::make_shared<sluice::memory::Site>(native_, device.native()); }));
}

}  // namespace detail

context::context(const property_list& props) : context(device(), props) {}
context::context(async_handler handler, const property_list& props)
    : context(device(), std::move(handler), props) {}
context::context(const device& dev, const property_list& props) : context(dev, async_handler(), props) {}
context::context(const device& dev, async_handler handler, const property_list& props)
    : context(std::vector{dev}, std::move(handler), props) {}
context::context(const platform& plt, const property_list& props) : context(plt, async_handler(), props) {}
context::context(const platform& plt, async_handler handler, const property_list& props)
    : context(plt.get_devices(), std::move(handler), props) {}
context::context(const std::vector<device>& devices, const property_list& props)
    : context(devices, async_handler(), props) {}
context::context(const std::vector<device>& devices, async_handler handler, const property_list& props)
    : context(std::make_shared<detail::context_impl>(detail::distinct_impls_of(devices), std::move(handler),
                                                     props)) {}

backend context::get_backend() const noexcept { return get_platform().get_backend(); }
platform context::get_platform() const { return impl_->platform().handle(); }
std::vector<device> context::get_devices() const { return detail::handles_of(impl_->devices()); }
const property_list& context::properties() const noexcept { return impl_->properties(); }

namespace info::context {
namespace {

template <class Capabilities>
typename Capabilities::return_type common_to_devices(const sycl::context& subject) {
  const auto members = subject.get_devices();
  auto common = members.front().get_info<Capabilities>();
  for (const sycl::device& member : members) {
    const auto own = member.get_info<Capabilities>();
    std::erase_if(common, [&](auto value) { return std::ranges::count(own, value) == 0; });
  }
  return common;
}

}  // namespace

sycl::platform platform::query(const sycl::context& subject) { return subject.get_platform(); }
std::vector<sycl::device> devices::query(const sycl::context& subject) { return subject.get_devices(); }

std::vector<memory_order> atomic_memory_order_capabilities::query(const sycl::context& subject) {
  return common_to_devices<device::atomic_memory_order_capabilities>(subject);
}
std::vector<memory_order> atomic_fence_order_capabilities::query(const sycl::context& subject) {
  return common_to_devices<device::atomic_fence_order_capabilities>(subject);
}
std::vector<memory_scope> atomic_memory_scope_capabilities::query(const sycl::context& subject) {
  return common_to_devices<device::atomic_memory_scope_capabilities>(subject);
}
std::vector<memory_scope> atomic_fence_scope_capabilities::query(const sycl::context& subject) {
  return common_to_devices<device::atomic_fence_scope_capabilities>(subject);
}

}  // namespace info::context
}  // namespace sycl
