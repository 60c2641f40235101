#include "backends/tbb/host_info.hpp"

#include <oneapi/tbb/version.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include <sycl/detail/host_code.hpp>

namespace sluice::backend {
namespace {

/// The first processor's "key : value" lines.
std::map<std::string, std::string> read_cpuinfo() {
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    fields[line.substr(0, line.find_last_not_of(" \t:", colon) + 1)] = line.substr(colon + 2);
  }
  return fields;
}

std::size_t system_value(int name) { return static_cast<std::size_t>(std::max(sysconf(name), 0L)); }

std::uint32_t usable_processors() {
  cpu_set_t mask;
  if (sched_getaffinity(getpid(), sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
  return std::max<std::uint32_t>(system_value(_SC_NPROCESSORS_ONLN), 1);
}

std::uint32_t pci_vendor_id(const std::string& vendor) {
  if (vendor == "GenuineIntel") return 0x8086;
  return vendor == "AuthenticAMD" ? 0x1022 : 0;
}

}  // namespace

std::uint32_t host_vector_bits() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return 512;
  if (__builtin_cpu_supports("x86-64-v3")) return 256;
#endif
  return 128;
}

std::size_t available_host_bytes() {
  std::ifstream file("/proc/meminfo");
  for (std::string key, rest; file >> key && std::getline(file, rest);) {
    if (key == "MemAvailable:") return std::stoull(rest) << 10;
  }
  return system_value(_SC_AVPHYS_PAGES) * system_value(_SC_PAGESIZE);
}

PlatformInfo host_platform_info() {
  return {.name = "Sluice on oneTBB", .vendor = "Sluice", .version = TBB_runtime_version(), .extensions = {}};
}

DeviceInfo host_device_info() {
  constexpr std::size_t work_group_limit = 1024;
  auto processor = read_cpuinfo();
  processor.try_emplace("model name", "CPU");
  processor.try_emplace("vendor_id", "unknown");

  DeviceInfo info;
  info.type = DeviceType::cpu;
  info.name = processor["model name"];
  info.vendor = processor["vendor_id"];
  info.vendor_id = pci_vendor_id(info.vendor);
  info.version = info.driver_version = TBB_runtime_version();

  info.compute_units = usable_processors();
  info.clock_megahertz = static_cast<std::uint32_t>(std::strtoul(processor["cpu MHz"].c_str(), nullptr, 10));
  info.max_work_group_size = work_group_limit;
  info.max_work_item_sizes.fill(work_group_limit);
  info.sub_group_sizes.assign(std::begin(sycl::detail::host_sub_group_sizes),
                              std::end(sycl::detail::host_sub_group_sizes));
  info.max_parameter_bytes = std::size_t{64} << 10;

  info.global_memory_bytes = system_value(_SC_PHYS_PAGES) * system_value(_SC_PAGESIZE);
  info.max_allocation_bytes = info.global_memory_bytes;
  info.local_memory_bytes = std::size_t{4} << 20;
  info.cache_bytes = std::max(system_value(_SC_LEVEL3_CACHE_SIZE), system_value(_SC_LEVEL2_CACHE_SIZE));
  info.cache_line_bytes = std::max<std::size_t>(system_value(_SC_LEVEL1_DCACHE_LINESIZE), 64);
  info.base_alignment_bytes = 64;

  info.shares_host_memory = info.fp16 = info.fp64 = info.atomic64 = true;
  info.usm = {.device = true,
              .host = true,
              .shared = true,
              .system = true,
              .atomic_host = true,
              .atomic_shared = true};
  info.images = {.in_kernels = true, .max_2d = {65536, 65536}, .max_3d = {16384, 16384, 16384}};
  return info;
}

}  // namespace sluice::backend
