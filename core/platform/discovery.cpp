#include "core/platform/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <sycl/device_selector.hpp>
#include <sycl/ext/sluice/backends.hpp>

#include "backends/registry.hpp"
#include "core/kernel/attributes.hpp"
#include "core/kernel/device_kernel.hpp"
#include "core/kernel/name.hpp"
#include "core/kernel/registry.hpp"
#include "core/platform/device_filter.hpp"
#include "core/platform/imports.hpp"
#include "core/runtime/checker.hpp"
#include "core/runtime/runtime.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sycl::detail {
namespace {

using sluice::backend::Kind;

const sluice::DeviceFilter& filter() {
  static const auto& parsed = *new sluice::DeviceFilter(
      sluice::checker() ? "tbb:*" : sluice::environment_text("ONEAPI_DEVICE_SELECTOR").value_or(""));
  return parsed;
}

void collect_accepted(device_impl& device, std::vector<device_impl*>& visible) {
  if (filter().accepts({device.kind(), device.info().type, device.path()})) visible.push_back(&device);
  if (device.path().size() >= filter().depth()) return;
  for (device_impl* part : device.numa_parts()) collect_accepted(*part, visible);
}

/// Libraries choose from the list by rules of their own, so it leaves out a device that is of no use.
bool is_useless(const device_impl& device) {
  return !device.is_tbb() && filter().text().empty() && sluice::program_has_device_code() &&
         !sluice::program_runs_on(device) && !program_has_other_use_for(device.kind());
}

std::string why_useless(const device_impl& device) {
  const std::vector<const kernel_type*> kernels = sluice::registered_kernels();
  std::string why = fmt::format(
      "{} is hidden unless ONEAPI_DEVICE_SELECTOR is set, because it runs none of the program's kernels",
      device.label());
  if (kernels.empty()) return why;
  const kernel_type& first = *kernels.front();
  std::string obstacle = sluice::choose_image(first, device.native()).obstacle;
  if (const kernel_attributes* attributes = sluice::attributes_of(first, device);
      attributes && obstacle.empty())
    obstacle = sluice::unmet_attribute(*attributes, device).value_or("");
  return fmt::format("{}. For {}: {}", why, sluice::kernel_display_name(first), obstacle);
}

std::vector<device_impl*> enumerate(Kind kind) {
  std::vector<device_impl*> visible;
  if (!filter().may_accept(kind)) return visible;
  sluice::start_runtime();
  const sluice::backend::Plugin* plugin = sluice::backend::load(kind).plugin;
  if (!plugin) return visible;
  for (const auto* platform : plugin->platforms()) {
    for (auto* native : platform->devices()) {
      device_impl& device = device_impl::of(*native);
      if (is_useless(device)) {
        sluice::log::info("{}", why_useless(device));
      } else {
        collect_accepted(device, visible);
      }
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
  if (sluice::checker()) return "a program built with -fsanitize=sycl runs on the TBB device";
  if (!filter().may_accept(kind))
    return fmt::format("excluded by ONEAPI_DEVICE_SELECTOR={}", filter().text());
  const sluice::backend::Availability& backend = sluice::backend::load(kind);
  if (!backend.plugin) return backend.why_absent;
  if (filter().text().empty())
    return why_useless(device_impl::of(*backend.plugin->platforms().front()->devices().front()));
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
