#include "backends/level_zero/device.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backends/shared_usm.hpp"

namespace sluice::backend::level_zero {
namespace {

template <class Properties>
Properties query(const char* call, ze_result_t (*get)(ze_device_handle_t, Properties*),
                 ze_device_handle_t device, ze_structure_type_t type) {
  auto properties = tagged<Properties>(type);
  check(get(device, &properties), call);
  return properties;
}

DeviceType type_of(ze_device_type_t type) {
  if (type == ZE_DEVICE_TYPE_GPU) return DeviceType::gpu;
  return type == ZE_DEVICE_TYPE_CPU ? DeviceType::cpu : DeviceType::accelerator;
}

}  // namespace

ZeDevice::ZeDevice(Platform& platform, ze_device_handle_t handle, ze_api_version_t api,
                   std::string driver_version)
    : platform_(platform), handle_(handle) {
  info_.version = platform.info().version;
  info_.driver_version = std::move(driver_version);
  info_.extensions = platform.info().extensions;
  limits_.global_offsets = std::ranges::count(info_.extensions, ZE_GLOBAL_OFFSET_EXP_NAME) > 0;
  read_general_properties(api);
  read_extended_properties();
  choose_queue_group();
  read_compute_properties();
  read_memory_properties();
}

void ZeDevice::read_general_properties(ze_api_version_t api) {
  // The older structure gives whole nanoseconds a tick, which is up to a percent off; the newer gives hertz.
  const bool in_hertz = api >= ZE_API_VERSION_1_2;
  const auto general =
      query("zeDeviceGetProperties", zeDeviceGetProperties, handle_,
            in_hertz ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  const auto resolution = static_cast<double>(std::max<std::uint64_t>(general.timerResolution, 1));
  clock_.tick_ns = in_hertz ? 1e9 / resolution : resolution;
  clock_.tick_mask =
      general.timestampValidBits < 64 ? (std::uint64_t{1} << general.timestampValidBits) - 1 : UINT64_MAX;

  info_.type = type_of(general.type);
  info_.name = general.name;
  info_.vendor_id = general.vendorId;
  constexpr std::uint32_t intel = 0x8086;
  info_.vendor =
      general.vendorId == intel ? "Intel(R) Corporation" : fmt::format("{:#06x}", general.vendorId);
  info_.compute_units =
      std::max(general.numSlices * general.numSubslicesPerSlice * general.numEUsPerSubslice, 1U);
  info_.clock_megahertz = general.coreClockRate;
  info_.timer_resolution_ns = static_cast<std::size_t>(std::ceil(clock_.tick_ns));
  info_.max_allocation_bytes = general.maxMemAllocSize;
  info_.error_correction = (general.flags & ZE_DEVICE_PROPERTY_FLAG_ECC) != 0;
  limits_.is_integrated = (general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0;

  DeviceInfo::Hardware& hardware = info_.hardware;
  hardware.pci_device_id = general.deviceId;
  hardware.uuid = std::bit_cast<std::array<unsigned char, ZE_MAX_DEVICE_UUID_SIZE>>(general.uuid);
  if (info_.type != DeviceType::gpu) return;
  hardware.slices = general.numSlices;
  hardware.subslices_per_slice = general.numSubslicesPerSlice;
  hardware.eus_per_subslice = general.numEUsPerSubslice;
  hardware.threads_per_eu = general.numThreadsPerEU;
  hardware.eu_simd_width = general.physicalEUSimdWidth;
}

void ZeDevice::read_extended_properties() {
  const auto has = [&](const char* extension) {
    return std::ranges::count(info_.extensions, extension) != 0;
  };
  auto pci = tagged<ze_pci_ext_properties_t>(ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
  if (has(ZE_PCI_PROPERTIES_EXT_NAME) && zeDevicePciGetPropertiesExt(handle_, &pci) == ZE_RESULT_SUCCESS) {
    info_.hardware.pci_address =
        pci_address_text(pci.address.domain, pci.address.bus, pci.address.device, pci.address.function);
  }

  if (!has("ZE_extension_device_ip_version")) return;
  // ze_device_ip_version_ext_t, which headers before 1.5 lack.
  struct {
    std::uint32_t type = 0x1000f;
    const void* next = nullptr;
    std::uint32_t version = 0;
  } ip;
  auto general = tagged<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  general.pNext = &ip;
  check(zeDeviceGetProperties(handle_, &general), "zeDeviceGetProperties");
  if (ip.version != 0) info_.hardware.intel_ip_version = ip.version;
}

void ZeDevice::choose_queue_group() {
  const auto groups =
      list("zeDeviceGetCommandQueueGroupProperties",
           tagged<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
           zeDeviceGetCommandQueueGroupProperties, handle_);
  const auto group = std::ranges::find_if(groups, [](const auto& candidate) {
    return (candidate.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
  });
  if (group == groups.end()) throw Error(Fault::unsupported, info_.name + " has no queue that runs kernels");
  limits_.queue_group = group - groups.begin();
  limits_.max_fill_pattern = group->maxMemoryFillPatternSize;
}

void ZeDevice::read_compute_properties() {
  const auto compute = query("zeDeviceGetComputeProperties", zeDeviceGetComputeProperties, handle_,
                             ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  info_.max_work_group_size = compute.maxTotalGroupSize;
  info_.max_work_item_sizes = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
  info_.sub_group_sizes.assign(compute.subGroupSizes, compute.subGroupSizes + compute.numSubGroupSizes);
  info_.local_memory_bytes = compute.maxSharedLocalMemory;
  info_.dedicated_local_memory = info_.type != DeviceType::cpu;
  info_.max_group_counts = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};

  const auto modules = query("zeDeviceGetModuleProperties", zeDeviceGetModuleProperties, handle_,
                             ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  if (modules.spirvVersionSupported != 0) info_.languages.push_back(Language::spirv);
  info_.spirv_version = ZE_MAJOR_VERSION(modules.spirvVersionSupported) << 16 |
                        ZE_MINOR_VERSION(modules.spirvVersionSupported) << 8;
  info_.languages.push_back(Language::native_binary);
  info_.max_parameter_bytes = modules.maxArgumentsSize;
  info_.fp16 = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP16) != 0;
  info_.fp64 = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0;
  info_.atomic64 = (modules.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) != 0;
}

void ZeDevice::read_memory_properties() {
  for (const auto& memory :
       list("zeDeviceGetMemoryProperties",
            tagged<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
            zeDeviceGetMemoryProperties, handle_)) {
    info_.global_memory_bytes += memory.totalSize;
    // Of several memories, the slowest counts.
    DeviceInfo::Hardware& hardware = info_.hardware;
    hardware.memory_megahertz = std::min(memory.maxClockRate, hardware.memory_megahertz.value_or(UINT32_MAX));
    hardware.memory_bus_bits = std::min(memory.maxBusWidth, hardware.memory_bus_bits.value_or(UINT32_MAX));
  }
  for (const auto& cache :
       list("zeDeviceGetCacheProperties",
            tagged<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES),
            zeDeviceGetCacheProperties, handle_)) {
    info_.cache_bytes = std::max(info_.cache_bytes, cache.cacheSize);
  }

  const auto access = query("zeDeviceGetMemoryAccessProperties", zeDeviceGetMemoryAccessProperties, handle_,
                            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  const auto usable = [](ze_memory_access_cap_flags_t flags) {
    return (flags & ZE_MEMORY_ACCESS_CAP_FLAG_RW) != 0;
  };
  const auto shares_atomics = [](ze_memory_access_cap_flags_t flags) {
    return (flags & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC) != 0;
  };
  info_.usm = {.device = usable(access.deviceAllocCapabilities),
               .host = usable(access.hostAllocCapabilities),
               .shared = usable(access.sharedSingleDeviceAllocCapabilities),
               .system = usable(access.sharedSystemAllocCapabilities),
               .atomic_host = shares_atomics(access.hostAllocCapabilities),
               .atomic_shared = shares_atomics(access.sharedSingleDeviceAllocCapabilities)};
  const bool is_concurrent =
      (access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0;
  limits_.shares_through_host = info_.type == DeviceType::gpu && !limits_.is_integrated && !is_concurrent &&
                                info_.usm.host && shared_usm_on_intel_gpus() == SharedUsm::host;

  const auto images = query("zeDeviceGetImageProperties", zeDeviceGetImageProperties, handle_,
                            ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES);
  info_.images.in_kernels = images.maxImageDims1D > 0;
  info_.images.max_2d.fill(images.maxImageDims2D);
  info_.images.max_3d.fill(images.maxImageDims3D);
}

PeerAccess ZeDevice::access_to(const Device& peer) const {
  const auto other = from_handle<ze_device_handle_t>(peer.native());
  ze_bool_t reaches = 0;
  check(zeDeviceCanAccessPeer(handle_, other, &reaches), "zeDeviceCanAccessPeer");
  if (reaches == 0) return PeerAccess::none;
  auto properties = tagged<ze_device_p2p_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES);
  check(zeDeviceGetP2PProperties(handle_, other, &properties), "zeDeviceGetP2PProperties");
  return (properties.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS) != 0 ? PeerAccess::atomics
                                                                       : PeerAccess::memory;
}

void ZeDevice::enable_access_to(Device& peer) { ze(peer).residency_.admit(handle_); }
void ZeDevice::disable_access_to(Device& peer) { ze(peer).residency_.dismiss(handle_); }

ClockReading ZeDevice::clock() {
  constexpr Timestamp lifetime = 1'000'000'000;
  constexpr int attempts = 4;
  const std::lock_guard lock(clock_mutex_);
  if (clock_.host != 0 && now() - clock_.host < lifetime) return clock_;

  // The driver's own host time is by a clock that it does not name. The quickest call errs least.
  Timestamp quickest = UINT64_MAX;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::uint64_t driver_host_time = 0;
    std::uint64_t ticks = 0;
    const Timestamp before = now();
    check(zeDeviceGetGlobalTimestamps(handle_, &driver_host_time, &ticks), "zeDeviceGetGlobalTimestamps");
    if (const Timestamp taken = now() - before; taken < quickest) {
      quickest = taken;
      clock_.host = before;
      clock_.ticks = ticks;
    }
  }
  return clock_;
}

}  // namespace sluice::backend::level_zero
