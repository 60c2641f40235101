#include "core/platform/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <sycl/device_selector.hpp>
#include <sycl/ext/sluice/backends.hpp>

#include "backends/registry.hpp"
#include "core/platform/device_filter.hpp"
#include "core/runtime/runtime.hpp"
#include "support/environment.hpp"

namespace sycl::detail {
namespace {

using sluice::backend::Kind;

const sluice::DeviceFilter& filter() {
  static const auto& parsed =
      *new sluice::DeviceFilter(sluice::environment_text("ONEAPI_DEVICE_SELECTOR").value_or(""));
  return parsed;
}

void collect_accepted(device_impl& device, std::vector<device_impl*>& visible) {
  if (filter().accepts({device.kind(), device.info().type, device.path()})) visible.push_back(&device);
  if (device.path().size() >= filter().depth()) return;
  for (device_impl* part : device.numa_parts()) collect_accepted(*part, visible);
}

std::vector<device_impl*> enumerate(Kind kind) {
  std::vector<device_impl*> visible;
  if (!filter().may_accept(kind)) return visible;
  sluice::start_runtime();
  const sluice::backend::Plugin* plugin = sluice::backend::load(kind).plugin;
  if (!plugin) return visible;
  for (const auto* platform : plugin->platforms()) {
    for (auto* native : platform->devices()) {
      collect_accepted(device_impl::of(*native), visible);
    }
  }
  return visible;
}

template <Kind kind>
const std::vector<device_impl*>& enumerate_once() {
  static const auto& devices = *new std::vector<device_impl*>(enumerate(kind));
  return devices;
}

}  // namespace

const std::vector<device_impl*>& visible_devices(Kind kind) {
  switch (kind) {
    case Kind::opencl: return enumerate_once<Kind::opencl>();
    case Kind::level_zero: return enumerate_once<Kind::level_zero>();
    case Kind::cuda: return enumerate_once<Kind::cuda>();
    case Kind::tbb: break;
  }
  return enumerate_once<Kind::tbb>();
}

std::vector<device_impl*> visible_devices() {
  std::vector<device_impl*> all;
  for (const Kind kind : all_backends) std::ranges::copy(visible_devices(kind), std::back_inserter(all));
  return all;
}

std::string why_no_devices(Kind kind) {
  if (!visible_devices(kind).empty()) return {};
  if (!filter().may_accept(kind))
    return fmt::format("excluded by ONEAPI_DEVICE_SELECTOR={}", filter().text());
  if (const auto& backend = sluice::backend::load(kind); !backend.plugin) return backend.why_absent;
  return fmt::format("none of its devices matches ONEAPI_DEVICE_SELECTOR={}", filter().text());
}

std::vector<device_impl*> of_type(std::vector<device_impl*> devices, info::device_type type) {
  if (type == info::device_type::all || devices.empty()) return devices;
  if (type == info::device_type::automatic) {
    return {std::ranges::max(devices, {},
                             [](device_impl* device) { return default_selector_v(device->handle()); })};
  }
  std::erase_if(devices, [type](const device_impl* device) { return device->type() != type; });
  return devices;
}

}  // namespace sycl::detail

std::vector<sycl::ext::sluice::backend_listing> sycl::ext::sluice::list_backends() {
  std::vector<backend_listing> listings;
  for (const auto kind : sycl::detail::all_backends) {
    backend_listing listing{std::string(name_of(kind)), {}, sycl::detail::why_no_devices(kind)};
    for (auto* device : sycl::detail::visible_devices(kind)) {
      listing.devices.push_back({device->handle(), device->index_text()});
    }
    listings.push_back(std::move(listing));
  }
  return listings;
}
