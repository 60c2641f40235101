#pragma once

#include <sycl/aspect.hpp>

namespace sycl::detail {

/// The enumerator's name.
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
#undef SLUICE_NAMED
  }
  return "unknown";
}

}  // namespace sycl::detail
