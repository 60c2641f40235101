#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::backend {

enum class Kind { tbb, opencl, level_zero, cuda };

/// As ONEAPI_DEVICE_SELECTOR spells it.
std::string_view name_of(Kind kind);

enum class DeviceType { cpu, gpu, accelerator, custom };

/// What a program can be built from.
enum class Language { opencl_c, spirv, cuda_cpp, ptx, native_binary };

struct PlatformInfo {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<std::string> extensions;
};

/// Facts that do not change while the process runs. Extents are in the driver's order: x varies fastest.
struct DeviceInfo {
  DeviceType type = DeviceType::cpu;
  std::string name;
  std::string vendor;
  std::string version;
  std::string driver_version;
  std::uint32_t vendor_id = 0;
  std::vector<std::string> extensions;
  std::vector<Language> languages;
  /// The newest that it takes, as a module's header gives it.
  std::uint32_t spirv_version = 0;
  /// What every C++ kernel needs, and the device lacks though it takes their language. Usually empty.
  std::string lacks_for_cpp_kernels;

  std::uint32_t compute_units = 1;
  std::uint32_t clock_megahertz = 0;
  std::size_t max_work_group_size = 1;
  std::array<std::size_t, 3> max_work_item_sizes{1, 1, 1};
  std::array<std::size_t, 3> max_group_counts{SIZE_MAX, SIZE_MAX, SIZE_MAX};
  std::vector<std::size_t> sub_group_sizes;
  std::size_t max_parameter_bytes = 1024;
  std::size_t timer_resolution_ns = 1;

  std::size_t global_memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t cache_bytes = 0;
  std::size_t cache_line_bytes = 0;
  /// What a sub-buffer's origin must be a multiple of.
  std::size_t base_alignment_bytes = 1;

  /// Context::link works: the device can use host memory in place.
  bool shares_host_memory = false;
  bool dedicated_local_memory = false;
  bool error_correction = false;
  bool fp16 = false;
  bool fp64 = false;
  bool atomic64 = false;
  /// Context::free_memory has an answer.
  bool reports_free_memory = false;

  struct Usm {
    bool device = false;
    bool host = false;
    bool shared = false;
    bool system = false;
    bool atomic_host = false;
    bool atomic_shared = false;
  } usm;

  struct Images {
    /// Kernels can read and write images.
    bool in_kernels = false;
    std::array<std::size_t, 2> max_2d{};
    std::array<std::size_t, 3> max_3d{};
  } images;

  /// Each is absent unless the driver says.
  struct Hardware {
    std::optional<std::uint32_t> pci_device_id;
    /// As in 0000:3b:00.0.
    std::optional<std::string> pci_address;
    std::optional<std::array<unsigned char, 16>> uuid;
    std::optional<std::uint32_t> memory_megahertz;
    std::optional<std::uint32_t> memory_bus_bits;
    std::optional<std::uint64_t> memory_bytes_per_second;

    /// As in sm_90.
    std::optional<std::uint32_t> nvidia_compute_capability;
    /// Architecture, release and revision, in 10, 8 and 14 bits.
    std::optional<std::uint32_t> intel_ip_version;
    std::optional<std::uint32_t> slices;
    std::optional<std::uint32_t> subslices_per_slice;
    std::optional<std::uint32_t> eus_per_subslice;
    std::optional<std::uint32_t> threads_per_eu;
    std::optional<std::uint32_t> eu_simd_width;
  } hardware;
};

std::string pci_address_text(unsigned domain, unsigned bus, unsigned device, unsigned function);

}  // namespace sluice::backend
