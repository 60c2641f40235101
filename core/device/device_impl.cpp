#include "core/device/device_impl.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/device/platform_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::detail {

using sluice::backend::Kind;

namespace {

std::size_t index_in_backend(const sluice::backend::Device& wanted) {
  std::size_t index = 0;
  for (const auto* platform : wanted.platform().plugin().platforms()) {
    for (const auto* device : platform->devices()) {
      if (device == &wanted) return index;
      ++index;
    }
  }
  return index;
}

}  // namespace

backend to_sycl(Kind kind) {
  switch (kind) {
    case Kind::opencl: return backend::opencl;
    case Kind::level_zero: return backend::ext_oneapi_level_zero;
    case Kind::cuda: return backend::ext_oneapi_cuda;
    case Kind::tbb: break;
  }
  return backend::ext_sluice_tbb;
}

Kind to_kind(backend value) {
  const auto* const found = std::ranges::find(all_backends, value, to_sycl);
  if (found == all_backends.end()) fail(errc::backend_mismatch, "Sluice has no HIP backend");
  return *found;
}

device_impl::device_impl(sluice::backend::Device& native)
    : native_(native),
      info_(native.info()),
      platform_(platform_impl::of(native.platform())),
      kind_(platform_.kind()),
      path_{index_in_backend(native)} {}

device_impl::device_impl(const device_part& part) : device_impl(part.parent->native()) {
  path_ = part.parent->path();
  path_.push_back(part.index);
  part_ = part;
}

info::device_type device_impl::type() const {
  using enum sluice::backend::DeviceType;
  switch (info().type) {
    case cpu: return info::device_type::cpu;
    case gpu: return info::device_type::gpu;
    case accelerator: return info::device_type::accelerator;
    case custom: break;
  }
  return info::device_type::custom;
}

bool device_impl::has(aspect wanted) const {
  const auto& facts = info();
  switch (wanted) {
    case aspect::cpu: return type() == info::device_type::cpu;
    case aspect::gpu: return type() == info::device_type::gpu;
    case aspect::accelerator: return type() == info::device_type::accelerator;
    case aspect::custom: return type() == info::device_type::custom;
    case aspect::emulated:
    case aspect::ext_oneapi_graph: return false;
    case aspect::ext_oneapi_limited_graph: return true;
    case aspect::host_debuggable: return is_tbb();
    case aspect::fp16: return facts.fp16;
    case aspect::fp64: return facts.fp64;
    case aspect::atomic64: return facts.atomic64;
    case aspect::image: return facts.images.in_kernels;
    // Bundles of the TBB device go through every state, though its code is ready from the start.
    case aspect::online_compiler:
    case aspect::online_linker: return is_tbb() || !facts.languages.empty();
    case aspect::queue_profiling: return true;
    case aspect::usm_device_allocations: return facts.usm.device;
    case aspect::usm_host_allocations: return facts.usm.host;
    case aspect::usm_atomic_host_allocations: return facts.usm.atomic_host;
    case aspect::usm_shared_allocations: return facts.usm.shared;
    case aspect::usm_atomic_shared_allocations: return facts.usm.atomic_shared;
    case aspect::usm_system_allocations: return facts.usm.system;
    case aspect::ext_oneapi_async_memory_alloc: return facts.usm.device;
    case aspect::ext_intel_device_id: return facts.hardware.pci_device_id.has_value();
    case aspect::ext_intel_device_info_uuid: return facts.hardware.uuid.has_value();
    case aspect::ext_intel_pci_address: return facts.hardware.pci_address.has_value();
    case aspect::ext_intel_free_memory: return facts.reports_free_memory || has(aspect::cpu);
    case aspect::ext_intel_memory_clock_rate: return facts.hardware.memory_megahertz.has_value();
    case aspect::ext_intel_memory_bus_width: return facts.hardware.memory_bus_bits.has_value();
    case aspect::ext_intel_max_mem_bandwidth: return facts.hardware.memory_bytes_per_second.has_value();
    case aspect::ext_intel_gpu_eu_simd_width: return facts.hardware.eu_simd_width.has_value();
    case aspect::ext_intel_gpu_slices: return facts.hardware.slices.has_value();
    case aspect::ext_intel_gpu_subslices_per_slice: return facts.hardware.subslices_per_slice.has_value();
    case aspect::ext_intel_gpu_eu_count:
    case aspect::ext_intel_gpu_eu_count_per_subslice: return facts.hardware.eus_per_subslice.has_value();
    case aspect::ext_intel_gpu_hw_threads_per_eu: return facts.hardware.threads_per_eu.has_value();
  }
  return false;
}

bool device_impl::accepts(sluice::backend::Language language) const {
  return std::ranges::count(info().languages, language) != 0;
}

std::string device_impl::index_text() const { return fmt::to_string(fmt::join(path_, ".")); }

std::string device_impl::label() const {
  return fmt::format("{}:{} ({})", name_of(kind_), index_text(), info().name);
}

std::vector<device> handles_of(std::span<device_impl* const> devices) {
  std::vector<device> handles;
  handles.reserve(devices.size());
  for (device_impl* impl : devices) handles.push_back(impl->handle());
  return handles;
}

std::vector<device_impl*> distinct_impls_of(std::span<const device> devices) {
  std::vector<device_impl*> impls;
  for (const device& handle : devices) {
    device_impl* impl = impl_access::impl(handle);
    if (std::ranges::count(impls, impl) == 0) impls.push_back(impl);
  }
  return impls;
}

}  // namespace sycl::detail
