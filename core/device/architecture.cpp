#include <algorithm>
#include <charconv>

#include <sycl/ext/oneapi/experimental/device_architecture.hpp>

#include "core/device/device_impl.hpp"

namespace sycl {
namespace detail {
namespace {

/// Also of a GPU that has no enumerator, for its category's sake.
architecture architecture_of(const device& subject) {
  constexpr std::uint32_t intel = 0x8086;
  constexpr std::uint32_t amd = 0x1002;
  const sluice::backend::DeviceInfo& info = impl_access::impl(subject)->info();
  if (const auto capability = info.hardware.nvidia_compute_capability)
    return architecture{nvidia_gpu_number(*capability)};
  if (subject.is_gpu() && info.vendor_id == intel) {
    const std::uint32_t version = info.hardware.intel_ip_version.value_or(0);
    return architecture{intel_gpu_number(version >> 22, version >> 14 & 0xff)};
  }
  if (subject.is_gpu() && info.vendor_id == amd) {
    // AMD's driver names a device after its processor, as in gfx90a:xnack-.
    std::uint32_t processor = 0;
    if (info.name.starts_with("gfx"))
      std::from_chars(info.name.data() + 3, info.name.data() + info.name.size(), processor, 16);
    return architecture{amd_gpu_number(processor)};
  }
  return subject.is_cpu() ? compiled_architecture : architecture::unknown;
}

#define SLUICE_INTEL(name, ...) architecture::intel_gpu_##name,
#define SLUICE_NVIDIA(capability) architecture::nvidia_gpu_sm_##capability,
#define SLUICE_AMD(processor) architecture::amd_gpu_gfx##processor,
constexpr architecture named_architectures[] = {architecture::x86_64, SLUICE_INTEL_GPUS(SLUICE_INTEL)
                                                                          SLUICE_NVIDIA_GPUS(SLUICE_NVIDIA)
                                                                              SLUICE_AMD_GPUS(SLUICE_AMD)};
#undef SLUICE_AMD
#undef SLUICE_NVIDIA
#undef SLUICE_INTEL

}  // namespace
}  // namespace detail

detail::architecture ext::oneapi::experimental::info::device::architecture::query(
    const sycl::device& subject) {
  const return_type found = sycl::detail::architecture_of(subject);
  return std::ranges::count(sycl::detail::named_architectures, found) != 0 ? found : return_type::unknown;
}

bool device::ext_oneapi_architecture_is(detail::architecture arch) const {
  return get_info<ext::oneapi::experimental::info::device::architecture>() == arch;
}

bool device::ext_oneapi_architecture_is(detail::arch_category category) const {
  return detail::category_of(detail::architecture_of(*this)) == category;
}

}  // namespace sycl
