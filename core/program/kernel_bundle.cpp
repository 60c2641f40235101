// The kernel_bundle and device_image classes.

#include <fmt/ranges.h>

#include <algorithm>

#include "core/kernel/registry.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/program/specialization.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::detail {
namespace {

template <bundle_state State>
void make_handles(std::vector<device_image<State>>& handles, bundle_state state,
                  const std::vector<image_pointer>& images) {
  if (state != State) return;
  for (const image_pointer& image : images) handles.push_back(impl_access::make<device_image<State>>(image));
}

std::vector<std::string> kernel_names(const kernel_bundle_impl& bundle) {
  std::vector<std::string> names;
  for (const auto* program : bundle.programs()) {
    std::ranges::copy(translating_errors([&] { return program->kernel_names(); }), std::back_inserter(names));
  }
  return names;
}

}  // namespace

kernel_bundle_impl::kernel_bundle_impl(bundle_state state, std::shared_ptr<context_impl> context,
                                       std::vector<device_impl*> devices, std::vector<image_pointer> images,
                                       std::shared_ptr<const specialization_values> values)
    : context_(std::move(context)),
      devices_(std::move(devices)),
      images_(std::move(images)),
      values_(std::move(values)) {
  std::apply([&](auto&... handles) { (make_handles(handles, state, images_), ...); }, image_handles_);
}

bundle_pointer kernel_bundle_impl::of_program(std::shared_ptr<context_impl> context,
                                              std::vector<device_impl*> devices,
                                              std::unique_ptr<sluice::backend::Program> program,
                                              bundle_state state) {
  std::vector<image_pointer> images;
  if (program) {
    images.push_back(std::make_shared<device_image_impl>(
        device_image_impl{native_program{context->native(), std::move(program)}}));
  }
  return std::make_shared<kernel_bundle_impl>(state, std::move(context), std::move(devices),
                                              std::move(images));
}

std::vector<sluice::backend::Program*> kernel_bundle_impl::programs() const {
  std::vector<sluice::backend::Program*> programs;
  for (const image_pointer& image : images_) {
    if (const auto* native = std::get_if<native_program>(&image->content))
      programs.push_back(native->program.get());
  }
  return programs;
}

bool kernel_bundle_impl::contains(kernel_key key) const {
  return std::ranges::any_of(images_, [key](const image_pointer& image) {
    return image->kernel() && image->kernel()->raw_name == key;
  });
}

bool kernel_bundle_impl::serves(const device_impl& device) const {
  return std::ranges::any_of(devices_,
                             [&](const device_impl* own) { return &own->native() == &device.native(); });
}

std::shared_ptr<const specialization_values> kernel_bundle_impl::values() const {
  const std::scoped_lock lock(mutex_);
  return values_;
}

void kernel_bundle_impl::set(specialization constant) {
  const std::scoped_lock lock(mutex_);
  auto changed = std::make_shared<specialization_values>(values_ ? *values_ : specialization_values());
  changed->set(std::move(constant));
  values_ = std::move(changed);
}

std::shared_ptr<kernel_impl> kernel_bundle_impl::kernel(const kernel_type& type) {
  if (!contains(type.raw_name)) return nullptr;
  const std::scoped_lock lock(mutex_);
  auto found = kernels_by_type_[&type].lock();
  if (!found) kernels_by_type_[&type] = found = std::make_shared<kernel_impl>(shared_from_this(), type);
  return found;
}

std::shared_ptr<kernel_impl> kernel_bundle_impl::kernel(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = kernels_by_name_.find(name); known != kernels_by_name_.end()) {
    if (auto alive = known->second.lock()) return alive;
  }
  for (auto* program : programs()) {
    if (auto native = translating_errors([&] { return program->kernel(name); })) {
      auto made = std::make_shared<kernel_impl>(shared_from_this(), std::move(native));
      kernels_by_name_[name] = made;
      return made;
    }
  }
  return nullptr;
}

std::size_t hash_bundle(const kernel_bundle_impl& bundle) noexcept {
  // A sum, because equal bundles may list their images in different orders.
  std::size_t hash = std::hash<const void*>()(bundle.context().get());
  for (const image_pointer& image : bundle.images()) hash += std::hash<image_pointer>()(image);
  return hash;
}

bool device_image_base::has_kernel(const kernel_id& id) const noexcept {
  return impl_->kernel() == impl_access::impl(id);
}

bool device_image_base::has_kernel(const kernel_id& id, const device& dev) const noexcept {
  return has_kernel(id) && is_compatible({id}, dev);
}

bool kernel_bundle_base::empty() const noexcept { return impl_->images().empty(); }
backend kernel_bundle_base::get_backend() const noexcept { return get_context().get_backend(); }
context kernel_bundle_base::get_context() const noexcept { return impl_->context()->handle(); }
std::vector<device> kernel_bundle_base::get_devices() const noexcept { return handles_of(impl_->devices()); }

bool kernel_bundle_base::equals(const kernel_bundle_base& other) const noexcept {
  return impl_ == other.impl_ || (impl_->context() == other.impl_->context() &&
                                  std::ranges::is_permutation(impl_->devices(), other.impl_->devices()) &&
                                  std::ranges::is_permutation(impl_->images(), other.impl_->images()));
}

bool kernel_bundle_base::contains(kernel_key key, const device* dev) const noexcept {
  return impl_->contains(key) && (!dev || is_compatible({kernel_id_for(key)}, *dev));
}

bool kernel_bundle_base::has_kernel(const kernel_id& id) const noexcept {
  return contains(impl_access::impl(id)->raw_name, nullptr);
}

bool kernel_bundle_base::has_kernel(const kernel_id& id, const device& dev) const noexcept {
  return contains(impl_access::impl(id)->raw_name, &dev);
}

std::vector<kernel_id> kernel_bundle_base::get_kernel_ids() const {
  std::vector<kernel_id> ids;
  for (const image_pointer& image : impl_->images()) {
    if (image->kernel()) ids.push_back(impl_access::make<kernel_id>(image->kernel()));
  }
  return ids;
}

kernel kernel_bundle_base::kernel_for(const kernel_id& id) const {
  auto found = impl_->kernel(*impl_access::impl(id));
  if (!found) fail(errc::invalid, "get_kernel: the bundle does not contain kernel {}", id.get_name());
  return impl_access::make<kernel>(std::move(found));
}

bool kernel_bundle_base::has_kernel_named(const std::string& name) const {
  return impl_->kernel(name) != nullptr;
}

kernel kernel_bundle_base::kernel_named(const std::string& name) const {
  auto found = impl_->kernel(name);
  if (!found) {
    fail(errc::invalid, "ext_oneapi_get_kernel: the bundle has no kernel \"{}\"; it has [{}]", name,
         fmt::to_string(fmt::join(kernel_names(*impl_), ", ")));
  }
  return impl_access::make<kernel>(std::move(found));
}

bool kernel_bundle_base::contains_specialization_constants() const noexcept {
  return std::ranges::any_of(impl_->images(), [](const image_pointer& image) {
    return image->kernel() && image->kernel()->specializations;
  });
}

bool kernel_bundle_base::may_read(const void* specialization_id) const noexcept {
  return contains_specialization_constants() && specialization_is_read_anywhere(specialization_id);
}

std::shared_ptr<const specialization_values> kernel_bundle_base::values() const { return impl_->values(); }

void kernel_bundle_base::set(specialization constant) { impl_->set(std::move(constant)); }

template <bundle_state State>
const std::vector<device_image<State>>& kernel_bundle_base::images() const {
  return impl_->image_handles<State>();
}
template const std::vector<device_image<bundle_state::input>>& kernel_bundle_base::images() const;
template const std::vector<device_image<bundle_state::object>>& kernel_bundle_base::images() const;
template const std::vector<device_image<bundle_state::executable>>& kernel_bundle_base::images() const;
template const std::vector<device_image<bundle_state::ext_oneapi_source>>& kernel_bundle_base::images() const;

}  // namespace sycl::detail
