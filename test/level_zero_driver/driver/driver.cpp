#include "driver.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "memory.hpp"

namespace test_driver {
namespace {

constexpr std::uint64_t tick_ns = 50;

ze_driver_handle_t driver_handle() { return reinterpret_cast<ze_driver_handle_t>(&control); }

void check_driver(ze_driver_handle_t driver) {
  forbid(driver != driver_handle(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "a handle is no driver");
}

std::uint64_t host_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void init(ze_init_flags_t flags) {
  require(flags == 0 || (flags & ZE_INIT_FLAG_GPU_ONLY), ZE_RESULT_ERROR_UNINITIALIZED);
}

void get_drivers(std::uint32_t* count, ze_driver_handle_t* drivers) {
  for (auto& driver : wanted(count, drivers, 1)) driver = driver_handle();
}

void get_api_version(ze_driver_handle_t driver, ze_api_version_t* version) {
  check_driver(driver);
  *version = ZE_API_VERSION_1_3;
}

void get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t* out) {
  check_driver(driver);
  cleared(out, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES).driverVersion = 1;
}

void get_extensions(ze_driver_handle_t driver, std::uint32_t* count, ze_driver_extension_properties_t* out) {
  check_driver(driver);
  for (auto& extension : wanted(count, out, 1))
    extension = {ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)};
}

void get_extension_function(ze_driver_handle_t driver, const char* name, void** address) {
  check_driver(driver);
  require(std::string_view(name) == Control::extension_name, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  *address = &control;
}

void get_devices(ze_driver_handle_t driver, std::uint32_t* count, ze_device_handle_t* out) {
  check_driver(driver);
  Device* next = devices().data();
  for (auto& device : wanted(count, out, devices().size())) device = handle_of(next++);
}

void get_sub_devices(ze_device_handle_t device, std::uint32_t* count, ze_device_handle_t*) {
  get_device(device);
  *count = 0;
}

void get_device_properties(ze_device_handle_t device, ze_device_properties_t* out) {
  const auto index = static_cast<int>(&get_device(device) - devices().data());
  const bool in_hertz = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  auto& properties = cleared(out, in_hertz ? out->stype : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  properties.type = ZE_DEVICE_TYPE_GPU;
  properties.coreClockRate = 1000;
  properties.maxMemAllocSize = std::min(max_allocation_bytes, get_device(device).memory.capacity());
  properties.maxHardwareContexts = 1024;
  properties.numThreadsPerEU = properties.physicalEUSimdWidth = 1;
  properties.numSlices = properties.numSubslicesPerSlice = 1;
  properties.numEUsPerSubslice = 2;
  properties.timerResolution = in_hertz ? 1'000'000'000 / tick_ns : tick_ns;
  properties.timestampValidBits = timestamp_bits;
  properties.kernelTimestampValidBits = kernel_timestamp_bits;
  properties.uuid.id[0] = index + 1;
  std::snprintf(properties.name, sizeof properties.name, "Level Zero test device %d", index);
}

void get_compute_properties(ze_device_handle_t device, ze_device_compute_properties_t* out) {
  get_device(device);
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  properties.maxTotalGroupSize = max_group_size;
  properties.maxGroupSizeX = max_group_extents[0];
  properties.maxGroupSizeY = max_group_extents[1];
  properties.maxGroupSizeZ = max_group_extents[2];
  properties.maxGroupCountX = properties.maxGroupCountY = properties.maxGroupCountZ = UINT32_MAX;
  properties.maxSharedLocalMemory = local_memory_bytes;
  for (const std::uint32_t size : {8, 16, 32}) properties.subGroupSizes[properties.numSubGroupSizes++] = size;
}

void get_module_properties(ze_device_handle_t device, ze_device_module_properties_t* out) {
  get_device(device);
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  properties.spirvVersionSupported = ZE_MAKE_VERSION(1, 4);
  properties.flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  properties.fp32flags = properties.fp64flags =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST;
  properties.maxArgumentsSize = max_argument_bytes;
}

void get_queue_groups(ze_device_handle_t device, std::uint32_t* count,
                      ze_command_queue_group_properties_t* out) {
  get_device(device);
  const QueueGroup* group = queue_groups.data();
  for (auto& properties : wanted(count, out, queue_groups.size())) {
    cleared(&properties, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    properties.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (group->computes) properties.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    properties.maxMemoryFillPatternSize = group->max_fill_pattern;
    properties.numQueues = engines_per_group;
    ++group;
  }
}

void get_memory_properties(ze_device_handle_t device, std::uint32_t* count,
                           ze_device_memory_properties_t* out) {
  const std::size_t capacity = get_device(device).memory.capacity();
  for (auto& properties : wanted(count, out, 1)) {
    cleared(&properties, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES).totalSize = capacity;
  }
}

void get_memory_access(ze_device_handle_t device, ze_device_memory_access_properties_t* out) {
  get_device(device);
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  properties.hostAllocCapabilities = properties.deviceAllocCapabilities =
      properties.sharedSingleDeviceAllocCapabilities = properties.sharedCrossDeviceAllocCapabilities =
          ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
}

void get_caches(ze_device_handle_t device, std::uint32_t* count, ze_device_cache_properties_t* out) {
  get_device(device);
  for (auto& properties : wanted(count, out, 1)) {
    cleared(&properties, ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES).cacheSize = 1 << 20;
  }
}

void get_image_properties(ze_device_handle_t device, ze_device_image_properties_t* out) {
  get_device(device);
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES);
  properties.maxImageDims1D = max_image_extents[0];
  properties.maxImageDims2D = max_image_extents[1];
  properties.maxImageDims3D = max_image_extents[2];
  properties.maxSamplers = properties.maxReadImageArgs = properties.maxWriteImageArgs = 16;
}

void can_access_peer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t* answer) {
  *answer = reaches(get_device(device), get_device(peer));
}

void get_peer_properties(ze_device_handle_t device, ze_device_handle_t peer,
                         ze_device_p2p_properties_t* out) {
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES);
  if (reaches(get_device(device), get_device(peer))) properties.flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS;
}

void get_device_status(ze_device_handle_t device) { get_device(device); }

void get_timestamps(ze_device_handle_t device, std::uint64_t* on_host, std::uint64_t* on_device) {
  get_device(device);
  *on_host = host_nanoseconds();
  *on_device = device_ticks();
}

void create_context(ze_driver_handle_t driver, const ze_context_desc_t* description,
                    ze_context_handle_t* out) {
  check_driver(driver);
  typed(description, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  publish(create<Context>(nullptr), out);
}

void get_context_status(ze_context_handle_t context) { get<Context>(context); }

}  // namespace

std::span<Device> devices() {
  static auto& devices = *new std::array<Device, 2>;
  return devices;
}

bool reaches(const Device& device, const Device& owner) {
  return &device == &owner || std::getenv("SLUICE_TEST_DRIVER_PEERS");
}

Device& get_device(ze_device_handle_t handle) {
  for (Device& device : devices()) {
    if (handle_of(&device) == handle) return device;
  }
  violation(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a handle is no device");
}

ze_device_handle_t handle_of(Device* device) { return reinterpret_cast<ze_device_handle_t>(device); }

std::uint64_t device_ticks() {
  static const std::uint64_t wrap = host_nanoseconds() / tick_ns + 100'000'000 / tick_ns;
  return (host_nanoseconds() / tick_ns - wrap) & ((std::uint64_t{1} << timestamp_bits) - 1);
}

extern "C" {

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t* table) {
  table->pfnInit = concurrent<init>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t* table) {
  table->pfnGet = concurrent<get_drivers>;
  table->pfnGetApiVersion = concurrent<get_api_version>;
  table->pfnGetProperties = concurrent<get_driver_properties>;
  table->pfnGetExtensionProperties = concurrent<get_extensions>;
  table->pfnGetExtensionFunctionAddress = concurrent<get_extension_function>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t* table) {
  table->pfnGet = concurrent<get_devices>;
  table->pfnGetSubDevices = concurrent<get_sub_devices>;
  table->pfnGetProperties = concurrent<get_device_properties>;
  table->pfnGetComputeProperties = concurrent<get_compute_properties>;
  table->pfnGetModuleProperties = concurrent<get_module_properties>;
  table->pfnGetCommandQueueGroupProperties = concurrent<get_queue_groups>;
  table->pfnGetMemoryProperties = concurrent<get_memory_properties>;
  table->pfnGetMemoryAccessProperties = concurrent<get_memory_access>;
  table->pfnGetCacheProperties = concurrent<get_caches>;
  table->pfnGetImageProperties = concurrent<get_image_properties>;
  table->pfnCanAccessPeer = concurrent<can_access_peer>;
  table->pfnGetP2PProperties = concurrent<get_peer_properties>;
  table->pfnGetStatus = concurrent<get_device_status>;
  table->pfnGetGlobalTimestamps = concurrent<get_timestamps>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t, ze_context_dditable_t* table) {
  table->pfnCreate = concurrent<create_context>;
  table->pfnDestroy = destroying<destroy_handle<Context, ze_context_handle_t>>;
  table->pfnGetStatus = concurrent<get_context_status>;
  serve_residency(*table);
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
