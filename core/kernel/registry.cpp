#include "core/kernel/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "core/device/device_impl.hpp"
#include "core/kernel/attributes.hpp"
#include "core/kernel/device_kernel.hpp"

namespace sluice {
namespace {

using sycl::detail::kernel_type;

struct Registry {
  std::mutex mutex;
  std::vector<const kernel_type*> kernels;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

std::vector<const kernel_type*> registered_kernels() {
  const std::scoped_lock lock(registry().mutex);
  return registry().kernels;
}

const kernel_type* find_kernel(const char* (*raw_name)()) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = std::ranges::find(registry().kernels, raw_name, &kernel_type::raw_name);
  return found == registry().kernels.end() ? nullptr : *found;
}

bool program_has_device_code() {
  const std::scoped_lock lock(registry().mutex);
  return std::ranges::any_of(registry().kernels,
                             [](const kernel_type* kernel) { return kernel->on_devices != nullptr; });
}

bool kernel_runs_on(const kernel_type& kernel, const sycl::detail::device_impl& device) {
  const sycl::detail::kernel_attributes* attributes = attributes_of(kernel, device);
  if (attributes != nullptr && unmet_attribute(*attributes, device)) return false;
  return device.is_tbb() || choose_image(kernel, device.native()).image != nullptr;
}

bool program_runs_on(const sycl::detail::device_impl& device) {
  return std::ranges::any_of(registered_kernels(),
                             [&](const kernel_type* kernel) { return kernel_runs_on(*kernel, device); });
}

bool lacks_required_sub_groups(const sycl::detail::device_impl& device) {
  bool is_any_required = false;
  for (const kernel_type* kernel : registered_kernels()) {
    const sycl::detail::kernel_attributes* attributes = attributes_of(*kernel, device);
    if (attributes == nullptr || attributes->sub_group_size == 0) continue;
    if (std::ranges::count(device.info().sub_group_sizes, attributes->sub_group_size) != 0) return false;
    is_any_required = true;
  }
  return is_any_required;
}

}  // namespace sluice

namespace sycl::detail {

kernel_registration::kernel_registration(const kernel_type& kernel) noexcept
    : kernel_registration(kernel, 1) {}

kernel_registration::kernel_registration(const kernel_type& kernel, unsigned structures_version) noexcept
    : kernel_(kernel) {
  // No code of the application is running that could catch an exception. The status is the loader's own.
  if (structures_version > shared_structures_version) {
    fmt::print(
        stderr,
        "Sluice {} is older than the headers that this program was compiled with: they share structures "
        "of version {}, and it reads up to version {}. Install the newer Sluice.\n",
        SLUICE_VERSION, structures_version, shared_structures_version);
    std::_Exit(127);
  }
  const std::scoped_lock lock(sluice::registry().mutex);
  sluice::registry().kernels.push_back(&kernel);
}

kernel_registration::~kernel_registration() {
  const std::scoped_lock lock(sluice::registry().mutex);
  auto& kernels = sluice::registry().kernels;
  // Registrations end in reverse order, so the search is short.
  kernels.erase(std::find(kernels.rbegin(), kernels.rend(), &kernel_).base() - 1);
}

}  // namespace sycl::detail
