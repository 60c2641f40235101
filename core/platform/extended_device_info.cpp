// The answers to device::get_info that extensions add.

#include <algorithm>
#include <climits>

#include <sycl/detail/aspect_name.hpp>
#include <sycl/ext/intel/info/device.hpp>
#include <sycl/ext/oneapi/info/device.hpp>
#include <sycl/khr/max_work_group_queries.hpp>

#include "backends/tbb/host_info.hpp"
#include "core/platform/context_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl {
namespace {

/// Every backend takes so many, and libraries keep the number in an int.
constexpr std::size_t most_work_groups = INT_MAX;

detail::device_impl& device_with(aspect needed, const device& subject) {
  detail::device_impl& dev = *detail::impl_access::impl(subject);
  if (!dev.has(needed))
    detail::fail(errc::feature_not_supported, "{} lacks aspect::{}", dev.label(),
                 detail::aspect_name(needed));
  return dev;
}

}  // namespace

namespace khr::info::device {

template <int Dimensions>
sycl::range<Dimensions> max_work_group_range<Dimensions>::query(const sycl::device& subject) {
  const auto& by_axis = sycl::detail::impl_access::impl(subject)->info().max_group_counts;
  sycl::range<Dimensions> counts;
  for (int i = 0; i < Dimensions; ++i) counts[i] = std::min(by_axis[Dimensions - 1 - i], most_work_groups);
  return counts;
}
template struct max_work_group_range<1>;
template struct max_work_group_range<2>;
template struct max_work_group_range<3>;

std::size_t max_work_group_range_size::query(const sycl::device&) { return most_work_groups; }

}  // namespace khr::info::device

namespace ext::oneapi::experimental::info::device {

template <int Dimensions>
id<Dimensions> max_work_groups<Dimensions>::query(const sycl::device& subject) {
  return subject.get_info<khr::info::device::max_work_group_range<Dimensions>>();
}
template struct max_work_groups<1>;
template struct max_work_groups<2>;
template struct max_work_groups<3>;

std::size_t max_global_work_groups::query(const sycl::device&) { return most_work_groups; }

}  // namespace ext::oneapi::experimental::info::device

std::size_t ext::oneapi::info::device::num_compute_units::query(const sycl::device& subject) {
  const sycl::detail::device_impl& dev = *sycl::detail::impl_access::impl(subject);
  return dev.compute_units() / std::max(dev.info().hardware.eus_per_subslice.value_or(1), 1U);
}

namespace ext::intel::info::device {

// NOLINTBEGIN(bugprone-unchecked-optional-access): the aspect says that there is a value.
#define ANSWER(descriptor, needed, fact)                                   \
  descriptor::return_type descriptor::query(const sycl::device& subject) { \
    return *device_with(aspect::needed, subject).info().hardware.fact;     \
  }
ANSWER(device_id, ext_intel_device_id, pci_device_id)
ANSWER(uuid, ext_intel_device_info_uuid, uuid)
ANSWER(pci_address, ext_intel_pci_address, pci_address)
ANSWER(memory_clock_rate, ext_intel_memory_clock_rate, memory_megahertz)
ANSWER(memory_bus_width, ext_intel_memory_bus_width, memory_bus_bits)
ANSWER(max_mem_bandwidth, ext_intel_max_mem_bandwidth, memory_bytes_per_second)
ANSWER(gpu_eu_simd_width, ext_intel_gpu_eu_simd_width, eu_simd_width)
ANSWER(gpu_slices, ext_intel_gpu_slices, slices)
ANSWER(gpu_subslices_per_slice, ext_intel_gpu_subslices_per_slice, subslices_per_slice)
ANSWER(gpu_eu_count_per_subslice, ext_intel_gpu_eu_count_per_subslice, eus_per_subslice)
ANSWER(gpu_hw_threads_per_eu, ext_intel_gpu_hw_threads_per_eu, threads_per_eu)
#undef ANSWER
// NOLINTEND(bugprone-unchecked-optional-access)

std::uint32_t gpu_eu_count::query(const sycl::device& subject) {
  return device_with(aspect::ext_intel_gpu_eu_count, subject).compute_units();
}

std::uint64_t free_memory::query(const sycl::device& subject) {
  sycl::detail::device_impl& dev = device_with(aspect::ext_intel_free_memory, subject);
  const std::optional<std::size_t> reported =
      dev.info().reports_free_memory ? sycl::detail::translating_errors([&] {
        return sycl::detail::default_context_for(dev)->native()->free_memory(dev.native());
      })
                                     : std::nullopt;
  return std::min(reported ? *reported : ::sluice::backend::available_host_bytes(),
                  dev.info().global_memory_bytes);
}

}  // namespace ext::intel::info::device
}  // namespace sycl
