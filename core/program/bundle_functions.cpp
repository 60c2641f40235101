// The free functions that find, join, compile and link bundles of the program's C++ kernels.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/kernel/registry.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/program/specialization.hpp"
#include "core/runtime/errors.hpp"

namespace sycl {
namespace detail {
namespace {

using Devices = std::vector<device_impl*>;

image_pointer image_of(const kernel_type& kernel) {
  struct Images {
    std::mutex mutex;
    std::unordered_map<const kernel_type*, image_pointer> by_kernel;
  };
  static auto& images = *new Images;
  const std::scoped_lock lock(images.mutex);
  image_pointer& image = images.by_kernel[&kernel];
  if (!image) image = std::make_shared<device_image_impl>(device_image_impl{&kernel});
  return image;
}

bool runs_on_any(const kernel_type& kernel, const Devices& devices) {
  return std::ranges::any_of(
      devices, [&](const device_impl* device) { return sluice::kernel_runs_on(kernel, *device); });
}

/// The first device that cannot hold a bundle in that state, or null.
const device_impl* unfit_for(bundle_state state, const Devices& devices) {
  if (state == bundle_state::executable) return nullptr;
  const aspect needed = state == bundle_state::object ? aspect::online_linker : aspect::online_compiler;
  const auto unfit =
      std::ranges::find_if(devices, [&](const device_impl* device) { return !device->has(needed); });
  return unfit == devices.end() ? nullptr : *unfit;
}

Devices devices_for_bundle(bundle_state state, const context& ctx, const std::vector<device>& devices) {
  Devices checked = devices_in_context("get_kernel_bundle", *impl_access::impl(ctx), devices);
  if (const device_impl* unfit = unfit_for(state, checked)) {
    fail(errc::invalid, "get_kernel_bundle: {} has no online compiler or linker", unfit->label());
  }
  return checked;
}

bundle_pointer make_bundle(bundle_state state, const std::shared_ptr<context_impl>& context, Devices devices,
                           std::vector<image_pointer> images,
                           std::shared_ptr<const specialization_values> values = nullptr) {
  std::unordered_set<image_pointer> seen;
  std::erase_if(images, [&](const image_pointer& image) { return !seen.insert(image).second; });
  return std::make_shared<kernel_bundle_impl>(state, context, std::move(devices), std::move(images),
                                              std::move(values));
}

/// Builds now what the first launches would otherwise build.
bundle_pointer built_if_executable(bundle_state state, bundle_pointer bundle) {
  if (state != bundle_state::executable) return bundle;
  for (const device_impl* device : bundle->devices()) {
    if (device->is_tbb()) continue;
    // The default context has the GPUs of the node's other ranks too.
    if (bundle->devices().size() > 1 && !bundle->context()->native()->is_open_on(device->native())) continue;
    for (const image_pointer& image : bundle->images()) {
      const kernel_type* kernel = image->kernel();
      if (!kernel || !sluice::kernel_runs_on(*kernel, *device)) continue;
      bundle->context()->programs().function(*kernel, *device).built();
    }
  }
  return bundle;
}

/// The images that some of the devices can run, and the constants, of bundles of one context.
bundle_pointer merge(const char* function, bundle_state state, const std::vector<bundle_pointer>& bundles,
                     Devices devices) {
  std::vector<image_pointer> images;
  std::shared_ptr<specialization_values> values;
  for (const bundle_pointer& bundle : bundles) {
    if (bundle->context() != bundles.front()->context()) {
      fail(errc::invalid, "{}: the bundles belong to different contexts", function);
    }
    std::ranges::copy_if(bundle->images(), std::back_inserter(images), [&](const image_pointer& image) {
      return !image->kernel() || runs_on_any(*image->kernel(), devices);
    });
    if (const auto own = bundle->values()) {
      if (!values) values = std::make_shared<specialization_values>();
      for (const specialization& constant : own->all()) values->set(constant);
    }
  }
  return make_bundle(state, bundles.front()->context(), std::move(devices), std::move(images),
                     std::move(values));
}

template <bundle_state State>
kernel_bundle<State> advance(const char* function, const std::vector<bundle_pointer>& bundles,
                             const std::vector<device>& devices) {
  if (devices.empty()) fail(errc::invalid, "{}: no device was given", function);
  Devices targets = distinct_impls_of(devices);
  for (device_impl* target : targets) {
    const auto is_for_target = [&](const bundle_pointer& bundle) {
      return std::ranges::count(bundle->devices(), target) != 0;
    };
    if (std::ranges::none_of(bundles, is_for_target)) {
      fail(errc::invalid, "{}: {} is not a device of the bundle", function, target->label());
    }
  }
  return impl_access::make<kernel_bundle<State>>(
      built_if_executable(State, merge(function, State, bundles, std::move(targets))));
}

}  // namespace

Devices devices_in_context(const char* function, const context_impl& context,
                           std::span<const device> devices) {
  if (devices.empty()) fail(errc::invalid, "{}: no device was given", function);
  Devices impls = distinct_impls_of(devices);
  for (const device_impl* device : impls) {
    if (!context.contains(*device))
      fail(errc::invalid, "{}: {} is not a device of the context", function, device->label());
  }
  return impls;
}

bundle_pointer select_bundle(bundle_state state, const context& ctx, const std::vector<device>& devices,
                             const image_selector& selector) {
  Devices targets = devices_for_bundle(state, ctx, devices);
  std::vector<image_pointer> images;
  for (const kernel_type* kernel : distinct_kernels()) {
    if (!runs_on_any(*kernel, targets)) continue;
    if (image_pointer image = image_of(*kernel); !selector || selector(image))
      images.push_back(std::move(image));
  }
  bundle_pointer bundle = make_bundle(state, impl_access::impl(ctx), std::move(targets), std::move(images));
  return selector ? bundle : built_if_executable(state, bundle);
}

bundle_pointer bundle_of_kernels(bundle_state state, const context& ctx, const std::vector<device>& devices,
                                 const std::vector<kernel_id>& ids) {
  Devices targets = devices_for_bundle(state, ctx, devices);
  std::vector<image_pointer> images;
  for (const kernel_id& id : ids) {
    const kernel_type& kernel = *impl_access::impl(id);
    if (!runs_on_any(kernel, targets)) {
      fail(errc::invalid, "get_kernel_bundle: kernel {} cannot run on {}{}", id.get_name(),
           targets.front()->label(), targets.size() > 1 ? ", nor on the other devices given" : "");
    }
    images.push_back(image_of(kernel));
  }
  return built_if_executable(
      state, make_bundle(state, impl_access::impl(ctx), std::move(targets), std::move(images)));
}

bool bundle_exists(bundle_state state, const context& ctx, const std::vector<device>& devices,
                   const std::vector<kernel_id>* ids) {
  const Devices targets = devices_in_context("has_kernel_bundle", *impl_access::impl(ctx), devices);
  if (unfit_for(state, targets)) return false;
  if (!ids) {
    return std::ranges::any_of(distinct_kernels(),
                               [&](const kernel_type* kernel) { return runs_on_any(*kernel, targets); });
  }
  return std::ranges::all_of(
      *ids, [&](const kernel_id& id) { return runs_on_any(*impl_access::impl(id), targets); });
}

bundle_pointer join_bundles(bundle_state state, const std::vector<bundle_pointer>& bundles) {
  if (bundles.empty()) {
    const device chosen;
    device_impl& target = *impl_access::impl(chosen);
    return make_bundle(state, default_context_for(target), {&target}, {});
  }
  for (const bundle_pointer& bundle : bundles) {
    if (!std::ranges::is_permutation(bundle->devices(), bundles.front()->devices())) {
      fail(errc::invalid, "join: the bundles are for different sets of devices");
    }
  }
  return merge("join", state, bundles, bundles.front()->devices());
}

}  // namespace detail

using input_bundle = kernel_bundle<bundle_state::input>;
using object_bundle = kernel_bundle<bundle_state::object>;
using executable_bundle = kernel_bundle<bundle_state::executable>;

object_bundle compile(const input_bundle& input, const std::vector<device>& devices, const property_list&) {
  return detail::advance<bundle_state::object>("compile", {detail::impl_access::impl(input)}, devices);
}

object_bundle compile(const input_bundle& input, const property_list& props) {
  return compile(input, input.get_devices(), props);
}

executable_bundle link(const std::vector<object_bundle>& objects, const std::vector<device>& devices,
                       const property_list&) {
  return detail::advance<bundle_state::executable>("link", detail::impls_of(objects), devices);
}

executable_bundle link(const std::vector<object_bundle>& objects, const property_list& props) {
  std::vector<device> common = objects.empty() ? std::vector<device>() : objects.front().get_devices();
  for (const object_bundle& object : objects) {
    std::erase_if(common, [own = object.get_devices()](const device& dev) {
      return std::ranges::count(own, dev) == 0;
    });
  }
  return link(objects, common, props);
}

executable_bundle link(const object_bundle& object, const std::vector<device>& devices,
                       const property_list& props) {
  return link(std::vector{object}, devices, props);
}

executable_bundle link(const object_bundle& object, const property_list& props) {
  return link(std::vector{object}, props);
}

executable_bundle build(const input_bundle& input, const std::vector<device>& devices, const property_list&) {
  return detail::advance<bundle_state::executable>("build", {detail::impl_access::impl(input)}, devices);
}

executable_bundle build(const input_bundle& input, const property_list& props) {
  return build(input, input.get_devices(), props);
}

}  // namespace sycl
