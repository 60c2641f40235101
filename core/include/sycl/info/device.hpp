#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <sycl/aspect.hpp>
#include <sycl/info/descriptor.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

namespace sycl {

class device;
class kernel_id;
class platform;

namespace info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };

enum class partition_property {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain
};

enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};

enum class local_mem_type { none, local, global };

enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};

enum class global_mem_cache_type { none, read_only, read_write };

enum class execution_capability { exec_kernel, exec_native_kernel };

namespace device {

template <int Dimensions = 3>
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_item_sizes, range<Dimensions>);
SLUICE_INFO_DESCRIPTOR(sycl::device, device_type, info::device_type);
SLUICE_INFO_DESCRIPTOR(sycl::device, vendor_id, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_compute_units, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_item_dimensions, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_num_sub_groups, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_clock_frequency, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, address_bits, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_work_group_size, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_parameter_size, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, profiling_timer_resolution, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, printf_buffer_size, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, sub_group_sizes, std::vector<std::size_t>);

SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_char, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_short, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_int, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_long, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_long_long, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_float, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_double, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_vector_width_half, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_char, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_short, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_int, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_long, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_long_long, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_float, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_double, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, native_vector_width_half, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, half_fp_config, std::vector<fp_config>);
SLUICE_INFO_DESCRIPTOR(sycl::device, single_fp_config, std::vector<fp_config>);
SLUICE_INFO_DESCRIPTOR(sycl::device, double_fp_config, std::vector<fp_config>);

SLUICE_INFO_DESCRIPTOR(sycl::device, image_support, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_read_image_args, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_write_image_args, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_samplers, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image2d_max_width, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image2d_max_height, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image3d_max_width, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image3d_max_height, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image3d_max_depth, std::size_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, image_max_buffer_size, std::size_t);

SLUICE_INFO_DESCRIPTOR(sycl::device, global_mem_size, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_mem_alloc_size, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, global_mem_cache_size, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_constant_buffer_size, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, local_mem_size, std::uint64_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, mem_base_addr_align, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, global_mem_cache_line_size, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, max_constant_args, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, global_mem_cache_type, info::global_mem_cache_type);
SLUICE_INFO_DESCRIPTOR(sycl::device, local_mem_type, info::local_mem_type);
SLUICE_INFO_DESCRIPTOR(sycl::device, error_correction_support, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, host_unified_memory, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, is_endian_little, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, atomic_memory_order_capabilities, std::vector<memory_order>);
SLUICE_INFO_DESCRIPTOR(sycl::device, atomic_fence_order_capabilities, std::vector<memory_order>);
SLUICE_INFO_DESCRIPTOR(sycl::device, atomic_memory_scope_capabilities, std::vector<memory_scope>);
SLUICE_INFO_DESCRIPTOR(sycl::device, atomic_fence_scope_capabilities, std::vector<memory_scope>);

SLUICE_INFO_DESCRIPTOR(sycl::device, platform, sycl::platform);
SLUICE_INFO_DESCRIPTOR(sycl::device, name, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, vendor, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, driver_version, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, profile, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, version, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, backend_version, std::string);
SLUICE_INFO_DESCRIPTOR(sycl::device, aspects, std::vector<aspect>);
SLUICE_INFO_DESCRIPTOR(sycl::device, extensions, std::vector<std::string>);
SLUICE_INFO_DESCRIPTOR(sycl::device, built_in_kernels, std::vector<std::string>);
SLUICE_INFO_DESCRIPTOR(sycl::device, built_in_kernel_ids, std::vector<kernel_id>);
SLUICE_INFO_DESCRIPTOR(sycl::device, execution_capabilities, std::vector<execution_capability>);
SLUICE_INFO_DESCRIPTOR(sycl::device, is_available, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, is_compiler_available, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, is_linker_available, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, queue_profiling, bool);
SLUICE_INFO_DESCRIPTOR(sycl::device, preferred_interop_user_sync, bool);
/// From SYCL 1.2.1. Devices last as long as the process, so it is 1.
SLUICE_INFO_DESCRIPTOR(sycl::device, reference_count, std::uint32_t);

SLUICE_INFO_DESCRIPTOR(sycl::device, parent_device, sycl::device);
SLUICE_INFO_DESCRIPTOR(sycl::device, partition_max_sub_devices, std::uint32_t);
SLUICE_INFO_DESCRIPTOR(sycl::device, partition_properties, std::vector<partition_property>);
SLUICE_INFO_DESCRIPTOR(sycl::device, partition_affinity_domains, std::vector<partition_affinity_domain>);
SLUICE_INFO_DESCRIPTOR(sycl::device, partition_type_property, partition_property);
SLUICE_INFO_DESCRIPTOR(sycl::device, partition_type_affinity_domain, partition_affinity_domain);

}  // namespace device
}  // namespace info
}  // namespace sycl
