#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "core/kernel/attributes.hpp"
#include "core/kernel/host_variants.hpp"
#include "core/kernel/name.hpp"
#include "core/kernel/registry.hpp"
#include "core/program/kernel_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl {
namespace detail {

kernel_impl::kernel_impl(bundle_pointer bundle, std::unique_ptr<sluice::backend::Kernel> native)
    : bundle_(std::move(bundle)), native_(std::move(native)) {
  auto facts = translating_errors([&] {
    // Asking a GPU that the process does not use would open it.
    const auto& devices = bundle_->devices();
    const auto open = std::ranges::find_if(devices, [&](const device_impl* device) {
      return bundle_->context()->native()->is_open_on(device->native());
    });
    return native_->info((open != devices.end() ? *open : devices.front())->native());
  });
  name_ = std::move(facts.name);
  argument_count_ = facts.argument_count;
}

kernel_impl::kernel_impl(bundle_pointer bundle, const kernel_type& type)
    : bundle_(std::move(bundle)), type_(&type), name_(sluice::kernel_display_name(type)) {}

bool kernel_impl::runs_on(const device_impl& device) const {
  return bundle_->serves(device) && (native_ || sluice::kernel_runs_on(*type_, device));
}

void kernel_impl::check_runs_on(const context_impl& context, const device_impl& device) const {
  if (bundle_->context().get() != &context) {
    fail(errc::invalid, "kernel {} belongs to another context than the queue", name_);
  }
  if (!runs_on(device))
    fail(errc::kernel_not_supported, "kernel {} was not built for {}", name_, device.label());
}

sluice::backend::KernelInfo kernel_impl::info(const device_impl& device) const {
  if (!runs_on(device))
    fail(errc::invalid, "kernel::get_info: kernel {} was not built for {}", name_, device.label());
  if (native_) return translating_errors([&] { return native_->info(device.native()); });
  sluice::backend::KernelInfo facts;
  if (device.is_tbb()) {
    facts.max_work_group_size = device.info().max_work_group_size;
  } else {
    facts = context()->programs().function(*type_, device).built().info;
  }
  if (const kernel_attributes* own = attributes(device); own && !own->work_group_size.empty()) {
    facts.required_work_group_size = {1, 1, 1};
    std::ranges::reverse_copy(own->work_group_size, facts.required_work_group_size.begin());
    const auto [x, y, z] = facts.required_work_group_size;
    facts.max_work_group_size = x * y * z;
    facts.preferred_work_group_multiple = std::min(facts.preferred_work_group_multiple, x * y * z);
  }
  return facts;
}

const kernel_attributes* kernel_impl::attributes(const device_impl& device) const {
  return type_ ? sluice::attributes_of(*type_, device) : nullptr;
}

std::vector<const kernel_type*> distinct_kernels() {
  std::vector<const kernel_type*> kernels;
  std::unordered_set<kernel_key> seen;
  for (const kernel_type* kernel : sluice::registered_kernels()) {
    if (seen.insert(kernel->raw_name).second) kernels.push_back(kernel);
  }
  return kernels;
}

kernel_id kernel_id_for(kernel_key key) {
  const kernel_type* kernel = sluice::find_kernel(key);
  if (!kernel) {
    kernel_type absent{};
    absent.raw_name = key;
    fail(errc::invalid, "the program has no kernel named {}", sluice::kernel_display_name(absent));
  }
  return impl_access::make<kernel_id>(kernel);
}

}  // namespace detail

const char* kernel_id::get_name() const noexcept {
  struct Names {
    std::mutex mutex;
    std::unordered_set<std::string> texts;
  };
  static auto& names = *new Names;  // NOLINT(bugprone-unhandled-exception-at-new)
  const std::scoped_lock lock(names.mutex);
  return names.texts.insert(sluice::kernel_display_name(*impl_)).first->c_str();
}

std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> ids;
  for (const auto* kernel : detail::distinct_kernels())
    ids.push_back(detail::impl_access::make<kernel_id>(kernel));
  return ids;
}

bool is_compatible(const std::vector<kernel_id>& kernel_ids, const device& dev) {
  return std::ranges::all_of(kernel_ids, [&](const kernel_id& id) {
    return sluice::kernel_runs_on(*detail::impl_access::impl(id), *detail::impl_access::impl(dev));
  });
}

backend kernel::get_backend() const noexcept { return get_context().get_backend(); }

context kernel::get_context() const { return impl_->context()->handle(); }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  return detail::impl_access::make<kernel_bundle<bundle_state::executable>>(impl_->bundle());
}

std::vector<kernel_id> info::device::built_in_kernel_ids::query(const sycl::device&) { return {}; }

namespace info::kernel {

std::uint32_t num_args::query(const sycl::kernel& subject) {
  const detail::kernel_impl& impl = *detail::impl_access::impl(subject);
  const auto count = impl.argument_count();
  if (!count) {
    detail::fail(errc::invalid, "info::kernel::num_args is not known for {}: {}", impl.name(),
                 impl.native() ? "its driver does not tell" : "it is a C++ kernel");
  }
  return static_cast<std::uint32_t>(*count);
}

std::string attributes::query(const sycl::kernel& subject) {
  const detail::kernel_impl& impl = *detail::impl_access::impl(subject);
  const detail::device_impl& device = *impl.bundle()->devices().front();
  if (const detail::kernel_attributes* own = impl.attributes(device)) return sluice::spelled(*own);
  if (!impl.native()) return {};
  const auto [x, y, z] = impl.info(device).required_work_group_size;
  return x == 0 ? std::string() : fmt::format("reqd_work_group_size({},{},{})", x, y, z);
}

std::string function_name::query(const sycl::kernel& subject) {
  return detail::impl_access::impl(subject)->name();
}

}  // namespace info::kernel

namespace info::kernel_device_specific {
namespace {

sluice::backend::KernelInfo facts(const sycl::kernel& subject, const sycl::device& dev) {
  return detail::impl_access::impl(subject)->info(*detail::impl_access::impl(dev));
}

/// Those that the kernel may run with.
std::vector<std::size_t> sub_group_sizes_of(const sycl::kernel& subject, const sycl::device& dev) {
  const std::uint32_t required = compile_sub_group_size::query(subject, dev);
  const detail::kernel_type* const type = detail::impl_access::impl(subject)->type();
  if (type != nullptr && detail::impl_access::impl(dev)->is_tbb())
    return {sluice::sub_group_size_on_tbb(*type)};
  return required != 0 ? std::vector<std::size_t>{required} : dev.get_info<device::sub_group_sizes>();
}

}  // namespace

range<3> global_work_size::query(const sycl::kernel& subject, const sycl::device&) {
  detail::fail(errc::invalid, "global_work_size is known only for built-in kernels, and {} is not one",
               detail::impl_access::impl(subject)->name());
}

std::size_t work_group_size::query(const sycl::kernel& subject, const sycl::device& dev) {
  return facts(subject, dev).max_work_group_size;
}

range<3> compile_work_group_size::query(const sycl::kernel& subject, const sycl::device& dev) {
  const auto [x, y, z] = facts(subject, dev).required_work_group_size;
  return {z, y, x};
}

std::size_t preferred_work_group_size_multiple::query(const sycl::kernel& subject, const sycl::device& dev) {
  return facts(subject, dev).preferred_work_group_multiple;
}

std::size_t private_mem_size::query(const sycl::kernel& subject, const sycl::device& dev) {
  return facts(subject, dev).private_memory_bytes;
}

std::uint32_t max_sub_group_size::query(const sycl::kernel& subject, const sycl::device& dev) {
  const std::size_t work_group = work_group_size::query(subject, dev);
  const auto sizes = sub_group_sizes_of(subject, dev);
  return static_cast<std::uint32_t>(sizes.empty() ? work_group
                                                  : std::min(work_group, std::ranges::max(sizes)));
}

std::uint32_t max_num_sub_groups::query(const sycl::kernel& subject, const sycl::device& dev) {
  const std::size_t work_group = work_group_size::query(subject, dev);
  const auto sizes = sub_group_sizes_of(subject, dev);
  return static_cast<std::uint32_t>(
      sizes.empty() ? 1 : std::max<std::size_t>(work_group / std::ranges::min(sizes), 1));
}

// No attribute asks for this; the device is checked all the same.
std::uint32_t compile_num_sub_groups::query(const sycl::kernel& subject, const sycl::device& dev) {
  facts(subject, dev);
  return 0;
}

std::uint32_t compile_sub_group_size::query(const sycl::kernel& subject, const sycl::device& dev) {
  facts(subject, dev);
  const auto* own = detail::impl_access::impl(subject)->attributes(*detail::impl_access::impl(dev));
  return own ? static_cast<std::uint32_t>(own->sub_group_size) : 0;
}

}  // namespace info::kernel_device_specific
}  // namespace sycl
