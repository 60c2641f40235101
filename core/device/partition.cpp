// Sub-devices. Only the TBB device has them; each stands for an arena of its own.

#include <oneapi/tbb/info.h>

#include <algorithm>

#include "core/device/device_impl.hpp"
#include "core/runtime/errors.hpp"
#include "support/sanitizers.hpp"

namespace sycl {

using detail::device_impl;
using info::partition_affinity_domain;
using info::partition_property;

namespace {

bool is_divisible(const device_impl& device) { return device.is_tbb() && device.compute_units() > 1; }

void require_divisible(const device_impl& device) {
  if (!is_divisible(device)) {
    detail::fail(errc::feature_not_supported, "create_sub_devices: {} cannot be partitioned", device.label());
  }
}

std::vector<device> split(device_impl& parent, partition_property partition,
                          const std::vector<std::size_t>& counts) {
  const int numa_node = parent.part() ? parent.part()->numa_node : -1;
  std::size_t left = parent.compute_units();
  std::vector<device> parts;
  for (const std::size_t count : counts) {
    if (count == 0) continue;
    if (count > left) {
      detail::fail(errc::invalid,
                   "create_sub_devices: the counts add up to more than the {} compute units of {}",
                   parent.compute_units(), parent.label());
    }
    left -= count;
    parts.push_back(
        device_impl::of({&parent, partition, parts.size(), static_cast<std::uint32_t>(count), numa_node})
            .handle());
  }
  return parts;
}

}  // namespace

std::vector<device_impl*> device_impl::numa_parts() {
  std::vector<device_impl*> parts;
  // TBB loads its tbbbind library with RTLD_DEEPBIND, on which a sanitizer ends the process.
  if (!is_tbb() || part_ || sluice::has_address_sanitizer() || sluice::has_thread_sanitizer()) return parts;
  for (const int node : tbb::info::numa_nodes()) {
    const int threads = tbb::info::default_concurrency(node);
    if (node < 0 || threads <= 0) continue;
    parts.push_back(&of({this, partition_property::partition_by_affinity_domain, parts.size(),
                         static_cast<std::uint32_t>(threads), node}));
  }
  if (parts.size() == 1) parts.clear();
  return parts;
}

std::vector<device> device::partition_equally(std::size_t count) const {
  require_divisible(*impl_);
  if (count == 0 || count > impl_->compute_units()) {
    detail::fail(errc::invalid,
                 "create_sub_devices: a sub-device of {} has from 1 to {} compute units, not {}",
                 impl_->label(), impl_->compute_units(), count);
  }
  return split(*impl_, partition_property::partition_equally,
               std::vector(impl_->compute_units() / count, count));
}

std::vector<device> device::partition_by_counts(const std::vector<std::size_t>& counts) const {
  require_divisible(*impl_);
  return split(*impl_, partition_property::partition_by_counts, counts);
}

std::vector<device> device::partition_by_domain(partition_affinity_domain domain) const {
  if (std::ranges::count(get_info<info::device::partition_affinity_domains>(), domain) == 0) {
    detail::fail(errc::feature_not_supported,
                 "create_sub_devices: {} cannot be partitioned by this affinity domain", impl_->label());
  }
  return handles_of(impl_->numa_parts());
}

namespace info::device {

sycl::device parent_device::query(const sycl::device& subject) {
  const device_impl& impl = *detail::impl_access::impl(subject);
  if (!impl.part())
    detail::fail(errc::invalid, "info::device::parent_device: {} is not a sub-device", impl.label());
  return impl.part()->parent->handle();
}

std::uint32_t partition_max_sub_devices::query(const sycl::device& subject) {
  const device_impl& impl = *detail::impl_access::impl(subject);
  return is_divisible(impl) ? impl.compute_units() : 0;
}

std::vector<partition_property> partition_properties::query(const sycl::device& subject) {
  device_impl& impl = *detail::impl_access::impl(subject);
  if (!is_divisible(impl)) return {};
  std::vector supported{partition_property::partition_equally, partition_property::partition_by_counts};
  if (!impl.numa_parts().empty()) supported.push_back(partition_property::partition_by_affinity_domain);
  return supported;
}

std::vector<partition_affinity_domain> partition_affinity_domains::query(const sycl::device& subject) {
  if (detail::impl_access::impl(subject)->numa_parts().empty()) return {};
  return {partition_affinity_domain::numa, partition_affinity_domain::next_partitionable};
}

partition_property partition_type_property::query(const sycl::device& subject) {
  const auto& part = detail::impl_access::impl(subject)->part();
  return part ? part->partition : partition_property::no_partition;
}

partition_affinity_domain partition_type_affinity_domain::query(const sycl::device& subject) {
  return partition_type_property::query(subject) == partition_property::partition_by_affinity_domain
             ? partition_affinity_domain::numa
             : partition_affinity_domain::not_applicable;
}

}  // namespace info::device
}  // namespace sycl
