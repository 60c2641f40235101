#include <algorithm>
#include <map>

#include "core/platform/context_impl.hpp"
#include "core/platform/discovery.hpp"

namespace sycl {
namespace detail {

namespace {

std::vector<device_impl*> visible_devices_of(const platform_impl& platform) {
  std::vector<device_impl*> devices = visible_devices(platform.kind());
  std::erase_if(devices, [&](const device_impl* device) { return &device->platform() != &platform; });
  return devices;
}

/// The one lasting context of these devices.
std::shared_ptr<context_impl> lasting_context(const std::vector<device_impl*>& devices) {
  static auto& mutex = *new std::mutex;
  static auto& contexts = *new std::map<std::vector<device_impl*>, std::shared_ptr<context_impl>>;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<context_impl>& context = contexts[devices];
  if (!context) context = std::make_shared<context_impl>(devices);
  return context;
}

}  // namespace

std::shared_ptr<context_impl> default_context_for(device_impl& device) {
  if (const auto visible = visible_devices_of(device.platform()); !visible.empty()) {
    if (auto shared = lasting_context(visible); shared->contains(device)) return shared;
  }
  return lasting_context({&device});
}

}  // namespace detail

platform::platform() : platform(device().get_platform()) {}

backend platform::get_backend() const noexcept { return detail::to_sycl(impl_->kind()); }

std::vector<device> platform::get_devices(info::device_type type) const {
  return detail::handles_of(detail::of_type(detail::visible_devices_of(*impl_), type));
}

bool platform::has(aspect asp) const {
  return std::ranges::all_of(get_devices(), [asp](const device& dev) { return dev.has(asp); });
}

bool platform::has_extension(const std::string& extension) const {
  return std::ranges::count(impl_->native().info().extensions, extension) != 0;
}

context platform::khr_get_default_context() const {
  return detail::lasting_context(detail::visible_devices_of(*impl_))->handle();
}

context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const detail::device_impl* device : detail::visible_devices()) {
    const platform owner = device->platform().handle();
    if (std::ranges::count(platforms, owner) == 0) platforms.push_back(owner);
  }
  return platforms;
}

namespace info::platform {
namespace {

const sluice::backend::PlatformInfo& facts(const sycl::platform& subject) {
  return detail::impl_access::impl(subject)->native().info();
}

}  // namespace

std::string name::query(const sycl::platform& subject) { return facts(subject).name; }
std::string vendor::query(const sycl::platform& subject) { return facts(subject).vendor; }
std::string version::query(const sycl::platform& subject) { return facts(subject).version; }
std::string profile::query(const sycl::platform&) { return "FULL_PROFILE"; }
std::vector<std::string> extensions::query(const sycl::platform& subject) {
  return facts(subject).extensions;
}

}  // namespace info::platform
}  // namespace sycl
