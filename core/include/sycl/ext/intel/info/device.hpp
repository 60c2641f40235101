#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <sycl/device.hpp>

/// sycl_ext_intel_device_info. Each query throws errc::feature_not_supported unless the device has its
/// aspect.
namespace sycl::ext::intel::info::device {

SLUICE_INFO_DESCRIPTOR(sycl::device, device_id, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, uuid, std::array<unsigned char, 16>);
SLUICE_INFO_DESCRIPTOR(sycl::device, pci_address, std::string);

SLUICE_INFO_DESCRIPTOR(sycl::device, free_memory, std::uint64_t);
/// In megahertz, bits, and bytes a second.
SLUICE_INFO_DESCRIPTOR(sycl::device, memory_clock_rate, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, memory_bus_width, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_mem_bandwidth, std::uint64_t);

SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_eu_count, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_eu_simd_width, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_slices, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_subslices_per_slice, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_eu_count_per_subslice, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, gpu_hw_threads_per_eu, std::uint32_t);

}  // namespace sycl::ext::intel::info::device
