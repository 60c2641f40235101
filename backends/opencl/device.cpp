#include "backends/opencl/device.hpp"

#include <bit>
#include <cstdio>

#include "backends/shared_usm.hpp"
#include "support/environment.hpp"

namespace sluice::backend::opencl {
namespace {

DeviceType type_of(cl_device_type type) {
  if (type & CL_DEVICE_TYPE_GPU) return DeviceType::gpu;
  if (type & CL_DEVICE_TYPE_CPU) return DeviceType::cpu;
  return type & CL_DEVICE_TYPE_ACCELERATOR ? DeviceType::accelerator : DeviceType::custom;
}

/// The newest of a list such as "SPIR-V_1.0 SPIR-V_1.2"; zero if it has none.
std::uint32_t newest_spirv(const std::string& languages) {
  std::uint32_t newest = 0;
  for (const std::string& language : split(languages, ' ')) {
    unsigned major = 0;
    unsigned minor = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): one digit cannot overflow
    if (std::sscanf(language.c_str(), "SPIR-V_%1u.%1u", &major, &minor) == 2)
      newest = std::max(newest, major << 16 | minor << 8);
  }
  return newest;
}

}  // namespace

ClDevice::ClDevice(Platform& platform, cl_device_id id)
    : platform_(platform), id_(id), svm_(ask<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES)) {
  read_identity();
  read_limits();
  read_hardware();
  read_usm();
  choose_buffer_storage();
}

bool ClDevice::has_extension(std::string_view name) const {
  return std::ranges::find(info_.extensions, name) != info_.extensions.end();
}

void ClDevice::read_identity() {
  const auto text = [this](cl_device_info key) { return query_text(clGetDeviceInfo, id_, key); };
  info_.type = type_of(ask<cl_device_type>(CL_DEVICE_TYPE));
  info_.name = text(CL_DEVICE_NAME);
  info_.vendor = text(CL_DEVICE_VENDOR);
  info_.version = text(CL_DEVICE_VERSION);
  info_.driver_version = text(CL_DRIVER_VERSION);
  info_.vendor_id = ask<cl_uint>(CL_DEVICE_VENDOR_ID);
  info_.extensions = split(text(CL_DEVICE_EXTENSIONS), ' ');

  if (ask<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) info_.languages.push_back(Language::opencl_c);
  const bool has_il_call =
      !info_.version.starts_with("OpenCL 1.") && !info_.version.starts_with("OpenCL 2.0");
  if (has_il_call) info_.spirv_version = newest_spirv(text(CL_DEVICE_IL_VERSION));
  if (info_.spirv_version != 0) info_.languages.push_back(Language::spirv);
  // Every device of OpenCL 2 has it.
  if (info_.spirv_version != 0 && !info_.version.starts_with("OpenCL 2.") &&
      !ask<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)) {
    info_.lacks_for_cpp_kernels = "the generic address space";
  }
  info_.languages.push_back(Language::native_binary);

  info_.dedicated_local_memory = ask<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  info_.error_correction = ask<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT);
  info_.fp16 = has_extension("cl_khr_fp16");
  info_.fp64 = has_extension("cl_khr_fp64");
  info_.atomic64 =
      has_extension("cl_khr_int64_base_atomics") && has_extension("cl_khr_int64_extended_atomics");
}

void ClDevice::read_limits() {
  const auto size = [this](cl_device_info key) { return ask<std::size_t>(key); };
  info_.compute_units = ask<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info_.clock_megahertz = ask<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  // sluice-c++ counts on this bound in SPIR-V.
  info_.max_work_group_size = std::min<std::size_t>(size(CL_DEVICE_MAX_WORK_GROUP_SIZE), 1 << 16);
  auto item_sizes = query_list<std::size_t>(clGetDeviceInfo, id_, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  item_sizes.resize(3, 1);
  std::ranges::copy(item_sizes, info_.max_work_item_sizes.begin());
  info_.max_parameter_bytes = size(CL_DEVICE_MAX_PARAMETER_SIZE);
  info_.timer_resolution_ns = size(CL_DEVICE_PROFILING_TIMER_RESOLUTION);

  // PoCL lists every number from zero up.
  info_.sub_group_sizes = query_list<std::size_t>(clGetDeviceInfo, id_, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  std::erase_if(info_.sub_group_sizes, [](std::size_t items) { return !std::has_single_bit(items); });
  if (info_.sub_group_sizes.empty()) info_.sub_group_sizes = {1};

  info_.global_memory_bytes = ask<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info_.max_allocation_bytes = ask<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info_.local_memory_bytes = ask<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info_.cache_bytes = ask<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info_.cache_line_bytes = ask<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  info_.base_alignment_bytes = std::max(ask<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U);

  info_.images = {.in_kernels = ask<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != 0,
                  .max_2d = {size(CL_DEVICE_IMAGE2D_MAX_WIDTH), size(CL_DEVICE_IMAGE2D_MAX_HEIGHT)},
                  .max_3d = {size(CL_DEVICE_IMAGE3D_MAX_WIDTH), size(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                             size(CL_DEVICE_IMAGE3D_MAX_DEPTH)}};
}

void ClDevice::read_hardware() {
  DeviceInfo::Hardware& hardware = info_.hardware;
  if (has_extension("cl_khr_device_uuid"))
    hardware.uuid = ask<std::array<unsigned char, CL_UUID_SIZE_KHR>>(CL_DEVICE_UUID_KHR);
  if (has_extension("cl_khr_pci_bus_info")) {
    const auto pci = ask<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR);
    hardware.pci_address = pci_address_text(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  if (has_extension("cl_nv_device_attribute_query")) {
    hardware.nvidia_compute_capability = ask<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                                         ask<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  if (info_.type != DeviceType::gpu || !has_extension("cl_intel_device_attribute_query")) return;
  hardware.pci_device_id = ask<cl_uint>(CL_DEVICE_ID_INTEL);
  hardware.intel_ip_version = ask<cl_uint>(CL_DEVICE_IP_VERSION_INTEL);
  hardware.slices = ask<cl_uint>(CL_DEVICE_NUM_SLICES_INTEL);
  hardware.subslices_per_slice = ask<cl_uint>(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL);
  hardware.eus_per_subslice = ask<cl_uint>(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
  hardware.threads_per_eu = ask<cl_uint>(CL_DEVICE_NUM_THREADS_PER_EU_INTEL);
}

void ClDevice::read_usm() {
  DeviceInfo::Usm& usm = info_.usm;
  usm.system = has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
  if (!has_intel_usm()) {
    usm.device = has_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    usm.host = usm.shared = has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    usm.atomic_host = usm.atomic_shared = usm.host && has_svm(CL_DEVICE_SVM_ATOMICS);
    return;
  }
  const auto host = ask<cl_bitfield>(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
  const auto shared = ask<cl_bitfield>(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  usm.device =
      ask<cl_bitfield>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  usm.host = host & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  usm.shared = shared & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  usm.atomic_host = host & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  usm.atomic_shared = shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  shares_through_host_ = info_.type == DeviceType::gpu && !ask<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) &&
                         !(shared & CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL) && usm.host &&
                         shared_usm_on_intel_gpus() == SharedUsm::host;
}

void ClDevice::choose_buffer_storage() {
  const bool unified =
      ask<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) && !environment_flag("SLUICE_OPENCL_DISCRETE");
  const bool runs_host_code =
      ask<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL;
  const bool runs_cpp_kernels = std::ranges::count(info_.languages, Language::spirv) != 0;
  if (unified && info_.type == DeviceType::cpu && runs_host_code) {
    addressing_ = BufferAddressing::in_process;
  } else if (runs_cpp_kernels && has_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) {
    addressing_ = BufferAddressing::svm;
  } else if (runs_cpp_kernels) {
    info_.lacks_for_cpp_kernels = "shared virtual memory";
  }
  // An integrated GPU has no address for linked memory: C++ kernels are worth more there than saved copies.
  info_.shares_host_memory = unified && addressing_ != BufferAddressing::svm;
}

std::vector<cl_device_id> handles_of(std::span<Device* const> devices) {
  std::vector<cl_device_id> ids;
  for (const Device* device : devices) ids.push_back(own(*device).handle());
  return ids;
}

Device* find_device(std::span<Device* const> devices, cl_device_id id) {
  const auto found = std::ranges::find(devices, to_handle(id), &Device::native);
  return found == devices.end() ? nullptr : *found;
}

}  // namespace sluice::backend::opencl
