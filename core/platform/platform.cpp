#include <algorithm>

#include "core/platform/context_impl.hpp"
#include "core/platform/discovery.hpp"

namespace sycl {
namespace detail {

std::vector<device_impl*> platform_impl::visible_devices() const {
  std::vector<device_impl*> devices = detail::visible_devices(kind());
  std::erase_if(devices, [this](const device_impl* device) { return &device->platform() != this; });
  return devices;
}

std::shared_ptr<context_impl> platform_impl::default_context() {
  const std::scoped_lock lock(mutex_);
  if (!default_context_) default_context_ = std::make_shared<context_impl>(visible_devices());
  return default_context_;
}

std::shared_ptr<context_impl> platform_impl::default_context_for(device_impl& device) {
  if (!visible_devices().empty()) {
    if (auto shared = default_context(); shared->contains(device)) return shared;
  }
  const std::scoped_lock lock(mutex_);
  auto& own = hidden_device_contexts_[&device];
  if (!own) own = std::make_shared<context_impl>(std::vector{&device});
  return own;
}

}  // namespace detail

platform::platform() : platform(device().get_platform()) {}

backend platform::get_backend() const noexcept { return detail::to_sycl(impl_->kind()); }

std::vector<device> platform::get_devices(info::device_type type) const {
  return detail::handles_of(detail::of_type(impl_->visible_devices(), type));
}

bool platform::has(aspect asp) const {
  return std::ranges::all_of(get_devices(), [asp](const device& dev) { return dev.has(asp); });
}

bool platform::has_extension(const std::string& extension) const {
  return std::ranges::count(impl_->native().info().extensions, extension) != 0;
}

context platform::khr_get_default_context() const { return impl_->default_context()->handle(); }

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
