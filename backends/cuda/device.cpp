#include "backends/cuda/device.hpp"

#include <bit>
#include <fstream>

#include "backends/cuda/nvrtc.hpp"
#include "backends/shared_usm.hpp"

namespace sluice::backend::cuda {
namespace {

constexpr std::size_t idle_host_bytes = std::size_t{256} << 20;

std::int64_t nanoseconds_between(CUevent from, CUevent to) {
  float milliseconds = 0;
  check(driver.elapsed_time(&milliseconds, from, to), "cuEventElapsedTime");
  return static_cast<std::int64_t>(double{milliseconds} * 1e6);
}

bool managed_memory_wanted() {
  static const SharedUsm setting = shared_usm_setting("SLUICE_CUDA_SHARED", SharedUsm::managed);
  return setting == SharedUsm::managed;
}

}  // namespace

Interval DeviceClock::between(CUevent start, CUevent end, Timestamp earliest) {
  // Elapsed times are floats, which keep a fraction of a microsecond only over a second or so.
  constexpr Timestamp anchor_lifetime = 1'000'000'000;
  const Current current(context_);
  const std::lock_guard lock(mutex_);
  if (!anchor_) anchor_.emplace(Anchor{create_stream(context_), create_event(context_, StreamTiming::on)});
  if (now() - anchor_->time > anchor_lifetime) {
    check(driver.cuEventRecord(anchor_->event.get(), anchor_->stream.get()), "cuEventRecord");
    check(driver.cuEventSynchronize(anchor_->event.get()), "cuEventSynchronize");
    anchor_->time = now();
  }
  const Timestamp present = now();
  const Timestamp length =
      std::min<Timestamp>(std::max<std::int64_t>(nanoseconds_between(start, end), 0), present - earliest);
  const Timestamp began = std::clamp<Timestamp>(
      anchor_->time + nanoseconds_between(anchor_->event.get(), start), earliest, present - length);
  return {began, began + length};
}

DriverContext::DriverContext(CUcontext context, const Device& device, Ownership ownership)
    : context(context, context, ownership),
      events(context, StreamTiming::off),
      timed_events(context, StreamTiming::on),
      device_memory(context, BlockPool::Place::device, device.info().global_memory_bytes / 16),
      host_memory(context, BlockPool::Place::host, idle_host_bytes),
      clock(context) {}

std::string driver_version() {
  int version = 0;
  check(driver.cuDriverGetVersion(&version), "cuDriverGetVersion");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

CudaDevice::CudaDevice(Platform& platform, int ordinal) : platform_(platform) {
  check(driver.cuDeviceGet(&handle_, ordinal), "cuDeviceGet");
  // Without concurrent access, as under WSL, the host crashes on any managed memory while any kernel runs.
  uses_managed_memory_ = managed_memory_wanted() && attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) &&
                         attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  read_info();
  read_hardware();
}

int CudaDevice::attribute(CUdevice_attribute key) const {
  int value = 0;
  return driver.cuDeviceGetAttribute(&value, key, handle_) == CUDA_SUCCESS ? value : 0;
}

int CudaDevice::architecture() const {
  return attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

void CudaDevice::read_info() {
  const auto size = [this](CUdevice_attribute key) { return static_cast<std::size_t>(attribute(key)); };
  std::array<char, 256> name{};
  check(driver.cuDeviceGetName(name.data(), name.size() - 1, handle_), "cuDeviceGetName");
  info_.type = DeviceType::gpu;
  info_.name = name.data();
  info_.vendor = "NVIDIA Corporation";
  info_.vendor_id = 0x10de;
  info_.version = fmt::format("{}.{}", architecture() / 10, architecture() % 10);
  info_.driver_version = "CUDA " + driver_version();
  info_.languages = {Language::ptx, Language::native_binary};
  if (has_nvrtc()) info_.languages.push_back(Language::cuda_cpp);

  info_.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info_.clock_megahertz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info_.max_work_group_size = size(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info_.max_work_item_sizes = {size(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                               size(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                               size(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  info_.max_group_counts = {size(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                            size(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                            size(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
  info_.sub_group_sizes = {size(CU_DEVICE_ATTRIBUTE_WARP_SIZE)};
  info_.max_parameter_bytes = 4096;
  info_.timer_resolution_ns = 500;

  check(driver.cuDeviceTotalMem(&info_.global_memory_bytes, handle_), "cuDeviceTotalMem");
  info_.max_allocation_bytes = info_.global_memory_bytes;
  info_.local_memory_bytes = std::max(size(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                                      size(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK));
  info_.cache_bytes = size(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info_.cache_line_bytes = 128;
  // Sub-buffers are pointer arithmetic, so the host's rule will do.
  info_.base_alignment_bytes = 64;

  info_.dedicated_local_memory = info_.reports_free_memory = info_.fp64 = info_.atomic64 = true;
  info_.fp16 = architecture() >= 53;
  info_.error_correction = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  info_.usm.device = true;
  info_.usm.host = attribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
  info_.usm.shared = uses_managed_memory_ || info_.usm.host;
  info_.usm.atomic_host = attribute(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED);
  info_.usm.atomic_shared = uses_managed_memory_ || info_.usm.atomic_host;

  info_.images.max_2d = {size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH),
                         size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT)};
  info_.images.max_3d = {size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH),
                         size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT),
                         size(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH)};
}

void CudaDevice::read_hardware() {
  DeviceInfo::Hardware& hardware = info_.hardware;
  hardware.nvidia_compute_capability = architecture();
  if (CUuuid uuid{}; driver.cuDeviceGetUuid(&uuid, handle_) == CUDA_SUCCESS)
    hardware.uuid = std::bit_cast<std::array<unsigned char, 16>>(uuid);

  const std::string address = pci_address_text(attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                                               attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                                               attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0);
  hardware.pci_address = address;
  // What the driver calls the device's id is its slot on the bus.
  if (std::uint32_t id = 0; std::ifstream("/sys/bus/pci/devices/" + address + "/device") >> std::hex >> id)
    hardware.pci_device_id = id;

  const std::uint64_t kilohertz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  const std::uint32_t bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  if (kilohertz == 0 || bits == 0) return;
  hardware.memory_megahertz = kilohertz / 1000;
  hardware.memory_bus_bits = bits;
  constexpr std::uint64_t transfers_per_cycle = 2;
  hardware.memory_bytes_per_second = kilohertz * 1000 * transfers_per_cycle * bits / 8;
}

DriverContext& CudaDevice::primary() {
  std::call_once(primary_retained_, [this] {
    CUcontext context = nullptr;
    check(driver.cuDevicePrimaryCtxRetain(&context, handle_), "cuDevicePrimaryCtxRetain on {}", info_.name);
    primary_ = std::make_unique<DriverContext>(context, *this, Ownership::application);
    if (this == platform_.devices().front()) default_context = context;
  });
  return *primary_;
}

PeerAccess CudaDevice::access_to(const Device& peer) const {
  int answer = 0;
  check(driver.cuDeviceCanAccessPeer(&answer, handle_, own(peer).handle_), "cuDeviceCanAccessPeer");
  if (answer == 0) return PeerAccess::none;
  check(driver.cuDeviceGetP2PAttribute(&answer, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, handle_,
                                       own(peer).handle_),
        "cuDeviceGetP2PAttribute");
  return answer != 0 ? PeerAccess::atomics : PeerAccess::memory;
}

CUresult CudaDevice::map_memory_of(Device& peer) {
  CUcontext peer_context = own(peer).primary().handle();
  const Current current(primary().handle());
  const CUresult status = driver.cuCtxEnablePeerAccess(peer_context, 0);
  return status == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? CUDA_SUCCESS : status;
}

void CudaDevice::enable_access_to(Device& peer) {
  const std::lock_guard lock(peers_mutex_);
  check(map_memory_of(peer), "cuCtxEnablePeerAccess from {} to {}", info_.name, peer.info().name);
}

void CudaDevice::disable_access_to(Device& peer) {
  const std::lock_guard lock(peers_mutex_);
  if (routes_.contains(&peer)) return;
  CUcontext peer_context = own(peer).primary().handle();
  const Current current(primary().handle());
  check(driver.cuCtxDisablePeerAccess(peer_context), "cuCtxDisablePeerAccess from {} to {}", info_.name,
        peer.info().name);
}

bool CudaDevice::open_route_to(Device& peer) {
  const std::lock_guard lock(peers_mutex_);
  if (const auto known = routes_.find(&peer); known != routes_.end()) return known->second;
  const CUresult status =
      access_to(peer) == PeerAccess::none ? CUDA_ERROR_PEER_ACCESS_UNSUPPORTED : map_memory_of(peer);
  if (status != CUDA_ERROR_PEER_ACCESS_UNSUPPORTED && status != CUDA_ERROR_TOO_MANY_PEERS)
    check(status, "cuCtxEnablePeerAccess from {} to {}", info_.name, peer.info().name);
  return routes_[&peer] = status == CUDA_SUCCESS;
}

bool CudaDevice::is_in_use() const {
  unsigned flags = 0;
  int active = 0;
  check(driver.cuDevicePrimaryCtxGetState(handle_, &flags, &active), "cuDevicePrimaryCtxGetState");
  return active != 0;
}

}  // namespace sluice::backend::cuda
