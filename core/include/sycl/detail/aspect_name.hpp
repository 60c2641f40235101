#pragma once

#include <sycl/aspect.hpp>

namespace sycl::detail {

/// The enumerator's name; "unknown" beyond the last.
constexpr const char* aspect_name(aspect which) {
  switch (which) {
#define SLUICE_NAMED(name) \
  case aspect::name: return #name
    SLUICE_NAMED(cpu);
    SLUICE_NAMED(gpu);
    SLUICE_NAMED(accelerator);
    SLUICE_NAMED(custom);
    SLUICE_NAMED(emulated);
    SLUICE_NAMED(host_debuggable);
    SLUICE_NAMED(fp16);
    SLUICE_NAMED(fp64);
    SLUICE_NAMED(atomic64);
    SLUICE_NAMED(image);
    SLUICE_NAMED(online_compiler);
    SLUICE_NAMED(online_linker);
    SLUICE_NAMED(queue_profiling);
    SLUICE_NAMED(usm_device_allocations);
    SLUICE_NAMED(usm_host_allocations);
    SLUICE_NAMED(usm_atomic_host_allocations);
    SLUICE_NAMED(usm_shared_allocations);
    SLUICE_NAMED(usm_atomic_shared_allocations);
    SLUICE_NAMED(usm_system_allocations);
    SLUICE_NAMED(ext_oneapi_limited_graph);
    SLUICE_NAMED(ext_oneapi_graph);
    SLUICE_NAMED(ext_oneapi_async_memory_alloc);
    SLUICE_NAMED(ext_intel_device_id);
    SLUICE_NAMED(ext_intel_device_info_uuid);
    SLUICE_NAMED(ext_intel_pci_address);
    SLUICE_NAMED(ext_intel_free_memory);
    SLUICE_NAMED(ext_intel_memory_clock_rate);
    SLUICE_NAMED(ext_intel_memory_bus_width);
    SLUICE_NAMED(ext_intel_max_mem_bandwidth);
    SLUICE_NAMED(ext_intel_gpu_eu_count);
    SLUICE_NAMED(ext_intel_gpu_eu_simd_width);
    SLUICE_NAMED(ext_intel_gpu_slices);
    SLUICE_NAMED(ext_intel_gpu_subslices_per_slice);
    SLUICE_NAMED(ext_intel_gpu_eu_count_per_subslice);
    SLUICE_NAMED(ext_intel_gpu_hw_threads_per_eu);
#undef SLUICE_NAMED
  }
  return "unknown";
}

}  // namespace sycl::detail
