// The answers to device::get_info.

#include <algorithm>
#include <bit>
#include <climits>

#include <sycl/detail/aspect_name.hpp>
#include <sycl/platform.hpp>

#include "core/device/device_impl.hpp"
#include "core/runtime/errors.hpp"

namespace sycl::info::device {
namespace {

using detail::device_impl;
using sluice::backend::Kind;

const device_impl& impl_of(const sycl::device& subject) { return *detail::impl_access::impl(subject); }

/// How many elements fill a vector register. The lanes of a GPU are work-items instead.
std::uint32_t vector_width(const device_impl& dev, std::size_t element_bytes) {
  if (!dev.has(aspect::cpu)) return 1;
  std::size_t register_bytes = 16;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) register_bytes = 32;
  if (__builtin_cpu_supports("avx512f")) register_bytes = 64;
#endif
  return static_cast<std::uint32_t>(register_bytes / element_bytes);
}

std::vector<fp_config> fp_config_if(bool supported) {
  if (!supported) return {};
  using enum fp_config;
  return {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
}

std::vector<fp_config> single_precision_config(const device_impl& dev) {
  // OpenCL and Level Zero promise no more than this.
  if (!dev.is_tbb() && dev.kind() != Kind::cuda) return {fp_config::inf_nan, fp_config::round_to_nearest};
  auto config = fp_config_if(true);
  config.push_back(fp_config::correctly_rounded_divide_sqrt);
  return config;
}

std::vector<memory_order> memory_orders() {
  using enum memory_order;
  return {relaxed, acquire, release, acq_rel, seq_cst};
}

std::vector<memory_scope> memory_scopes(const device_impl& dev) {
  std::vector scopes{memory_scope::work_item, memory_scope::sub_group, memory_scope::work_group,
                     memory_scope::device};
  if (dev.info().usm.atomic_host || dev.info().usm.atomic_shared) scopes.push_back(memory_scope::system);
  return scopes;
}

std::vector<aspect> aspects_of(const device_impl& dev) {
  std::vector<aspect> present;
  for (int i = 0; detail::aspect_name(static_cast<aspect>(i)) != std::string_view("unknown"); ++i) {
    if (dev.has(static_cast<aspect>(i))) present.push_back(static_cast<aspect>(i));
  }
  return present;
}

std::uint32_t most_sub_groups(const device_impl& dev) {
  const auto& sizes = dev.info().sub_group_sizes;
  const std::size_t smallest = sizes.empty() ? dev.info().max_work_group_size : std::ranges::min(sizes);
  return static_cast<std::uint32_t>(std::max<std::size_t>(dev.info().max_work_group_size / smallest, 1));
}

template <class T>
T only_on_opencl(const device_impl& dev, const char* descriptor, T value) {
  if (dev.kind() != Kind::opencl) {
    detail::fail(errc::invalid, "info::device::{} exists only on OpenCL, not for {}", descriptor,
                 dev.label());
  }
  return value;
}

}  // namespace

template <int Dimensions>
range<Dimensions> max_work_item_sizes<Dimensions>::query(const sycl::device& subject) {
  range<Dimensions> sizes;
  for (int i = 0; i < Dimensions; ++i)
    sizes[i] = impl_of(subject).info().max_work_item_sizes[Dimensions - 1 - i];
  return sizes;
}
template struct max_work_item_sizes<1>;
template struct max_work_item_sizes<2>;
template struct max_work_item_sizes<3>;

// An answer is an expression in `dev`, the device, and `facts`, what its backend says of it.
#define ANSWER(descriptor, ...)                                            \
  descriptor::return_type descriptor::query(const sycl::device& subject) { \
    const device_impl& dev = impl_of(subject);                             \
    [[maybe_unused]] const auto& facts = dev.info();                       \
    return __VA_ARGS__;                                                    \
  }
#define VECTOR_WIDTH(type, bytes, supported)                                     \
  ANSWER(native_vector_width_##type, (supported) ? vector_width(dev, bytes) : 0) \
  ANSWER(preferred_vector_width_##type, native_vector_width_##type::query(subject))

ANSWER(device_type, dev.type())
ANSWER(platform, subject.get_platform())
ANSWER(name, facts.name)
ANSWER(vendor, facts.vendor)
ANSWER(vendor_id, facts.vendor_id)
ANSWER(version, facts.version)
ANSWER(driver_version, facts.driver_version)
ANSWER(backend_version, facts.version)
ANSWER(aspects, aspects_of(dev))
ANSWER(extensions, facts.extensions)
ANSWER(is_available, true)
ANSWER(reference_count, 1)
ANSWER(is_compiler_available, dev.has(aspect::online_compiler))
ANSWER(is_linker_available, dev.has(aspect::online_linker))
ANSWER(queue_profiling, dev.has(aspect::queue_profiling))
ANSWER(profiling_timer_resolution, facts.timer_resolution_ns)
ANSWER(built_in_kernels, {})
ANSWER(printf_buffer_size, std::size_t{1} << 20)
ANSWER(profile, only_on_opencl(dev, "profile", "FULL_PROFILE"))
ANSWER(execution_capabilities,
       only_on_opencl(dev, "execution_capabilities", std::vector{execution_capability::exec_kernel}))
ANSWER(preferred_interop_user_sync, only_on_opencl(dev, "preferred_interop_user_sync", true))

ANSWER(max_compute_units, dev.compute_units())
ANSWER(max_clock_frequency, facts.clock_megahertz)
ANSWER(max_work_item_dimensions, 3)
ANSWER(max_work_group_size, facts.max_work_group_size)
ANSWER(max_num_sub_groups, most_sub_groups(dev))
ANSWER(sub_group_sizes, facts.sub_group_sizes)
ANSWER(max_parameter_size, facts.max_parameter_bytes)

VECTOR_WIDTH(char, 1, true)
VECTOR_WIDTH(short, 2, true)
VECTOR_WIDTH(int, 4, true)
VECTOR_WIDTH(long, sizeof(long), true)
VECTOR_WIDTH(long_long, 8, true)
VECTOR_WIDTH(half, 2, facts.fp16)
VECTOR_WIDTH(float, 4, true)
VECTOR_WIDTH(double, 8, facts.fp64)
ANSWER(half_fp_config, fp_config_if(facts.fp16))
ANSWER(single_fp_config, single_precision_config(dev))
ANSWER(double_fp_config, fp_config_if(facts.fp64))

// A kernel's data has the host's layout.
ANSWER(address_bits, sizeof(void*) * CHAR_BIT)
ANSWER(is_endian_little, std::endian::native == std::endian::little)
ANSWER(global_mem_size, facts.global_memory_bytes)
ANSWER(max_mem_alloc_size, facts.max_allocation_bytes)
ANSWER(mem_base_addr_align, static_cast<std::uint32_t>(facts.base_alignment_bytes* CHAR_BIT))
ANSWER(global_mem_cache_type,
       facts.cache_bytes ? info::global_mem_cache_type::read_write : info::global_mem_cache_type::none)
ANSWER(global_mem_cache_size, facts.cache_bytes)
ANSWER(global_mem_cache_line_size, static_cast<std::uint32_t>(facts.cache_line_bytes))
ANSWER(local_mem_type,
       facts.dedicated_local_memory ? info::local_mem_type::local : info::local_mem_type::global)
ANSWER(local_mem_size, facts.local_memory_bytes)
ANSWER(error_correction_support, facts.error_correction)
ANSWER(host_unified_memory, facts.shares_host_memory)
// A constant accessor is an ordinary pointer to global memory.
ANSWER(max_constant_buffer_size, facts.max_allocation_bytes)
ANSWER(max_constant_args, static_cast<std::uint32_t>(facts.max_parameter_bytes / sizeof(void*)))
ANSWER(atomic_memory_order_capabilities, memory_orders())
ANSWER(atomic_fence_order_capabilities, memory_orders())
ANSWER(atomic_memory_scope_capabilities, memory_scopes(dev))
ANSWER(atomic_fence_scope_capabilities, memory_scopes(dev))

ANSWER(image_support, dev.has(aspect::image))
ANSWER(image2d_max_width, facts.images.max_2d[0])
ANSWER(image2d_max_height, facts.images.max_2d[1])
ANSWER(image3d_max_width, facts.images.max_3d[0])
ANSWER(image3d_max_height, facts.images.max_3d[1])
ANSWER(image3d_max_depth, facts.images.max_3d[2])
// What every device with images must allow.
ANSWER(max_read_image_args, facts.images.in_kernels ? 128 : 0)
ANSWER(max_write_image_args, facts.images.in_kernels ? 8 : 0)
ANSWER(max_samplers, facts.images.in_kernels ? 16 : 0)
ANSWER(image_max_buffer_size, facts.images.in_kernels ? 65536 : 0)

#undef VECTOR_WIDTH
#undef ANSWER

}  // namespace sycl::info::device
