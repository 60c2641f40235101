#include "machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace cuda_test_driver {
namespace {

bool is_initialized = false;

/// Of trivial type, because calls come after the thread's other objects have ended.
struct ContextStack {
  std::array<CUcontext, 16> entries;
  std::size_t size;
};
thread_local ContextStack stack{};

std::vector<Gpu>& gpus() {
  static auto& all = *[] {
    auto* described = new std::vector<Gpu>;
    const char* setting = std::getenv("SLUICE_TEST_GPUS");
    std::istringstream list(setting ? setting : "90+peer,90+peer,80,75+exclusive");
    for (std::string words; std::getline(list, words, ',');) {
      described->push_back({.ordinal = static_cast<int>(described->size()),
                            .capability = std::stoi(words),
                            .is_peer = words.find("+peer") != words.npos,
                            .has_exclusive_managed_memory = words.find("+exclusive") != words.npos});
    }
    return described;
  }();
  forbid(!is_initialized, CUDA_ERROR_NOT_INITIALIZED, "a call comes before cuInit");
  return all;
}

bool are_peers(const Gpu& a, const Gpu& b) { return &a != &b && a.is_peer && b.is_peer; }

CUcontext create_context(Gpu& gpu) {
  const auto context = std::make_shared<Context>();
  context->gpu = &gpu;
  publish(context, &context->handle);
  return context->handle;
}

void push_context(CUcontext context) {
  get<Context>(context);
  stack.entries.at(stack.size++) = context;
}

unsigned attribute_of(const Gpu& gpu, CUdevice_attribute key) {
  switch (key) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return max_block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return max_block[key - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return max_grid[key - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return default_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return most_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 1 << 20;
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: return 1;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return gpu.has_exclusive_managed_memory ? 0 : 1;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH: return 16384;
    default: return 0;
  }
}

}  // namespace

Gpu& get_gpu(CUdevice device) {
  forbid(device < 0 || device >= std::ssize(gpus()), CUDA_ERROR_INVALID_DEVICE, "a device does not exist");
  return gpus()[device];
}

std::shared_ptr<Context> current_context() {
  forbid(stack.size == 0, CUDA_ERROR_INVALID_CONTEXT, "a call needs a context, and none is current");
  auto context = get<Context>(stack.entries[stack.size - 1]);
  require(context->fault == CUDA_SUCCESS, context->fault);
  return context;
}

extern "C" {

CUresult cuInit(unsigned flags) {
  return enter([&] {
    forbid(flags != 0, CUDA_ERROR_INVALID_VALUE, "cuInit takes no flags");
    is_initialized = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return enter([&] { *version = CUDA_VERSION; });
}

CUresult cuDeviceGetCount(int* count) {
  return enter([&] { *count = static_cast<int>(gpus().size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enter([&] { *device = get_gpu(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return enter([&] { std::snprintf(name, room, "CUDA test GPU %d", get_gpu(device).ordinal); });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return enter([&] { *uuid = {{static_cast<char>(get_gpu(device).ordinal + 1)}}; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute key, CUdevice device) {
  return enter([&] { *value = static_cast<int>(attribute_of(get_gpu(device), key)); });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return enter([&] {
    get_gpu(device);
    *bytes = gpu_bytes;
  });
}

CUresult cuDeviceCanAccessPeer(int* answer, CUdevice device, CUdevice peer) {
  return enter([&] { *answer = are_peers(get_gpu(device), get_gpu(peer)); });
}

/// Peers have every attribute, except that atomics need sm_90.
CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute key, CUdevice device, CUdevice peer) {
  return enter([&] {
    forbid(device == peer, CUDA_ERROR_INVALID_DEVICE, "a device is asked about itself as a peer");
    *value = are_peers(get_gpu(device), get_gpu(peer)) &&
             (key != CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED || get_gpu(device).capability >= 90);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return enter([&] {
    Gpu& gpu = get_gpu(device);
    if (!gpu.primary) gpu.primary = create_context(gpu);
    *context = gpu.primary;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  return enter([&] {
    *flags = 0;
    *is_active = get_gpu(device).primary != nullptr;
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice device) {
  return enter([&] { push_context(*context = create_context(get_gpu(device))); });
}

CUresult cuCtxDestroy(CUcontext context) {
  return enter_surely([&] {
    forbid(get<Context>(context)->gpu->primary == context, CUDA_ERROR_INVALID_CONTEXT,
           "a primary context is destroyed");
    if (stack.size != 0 && stack.entries[stack.size - 1] == context) --stack.size;
    forget(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = stack.size == 0 ? nullptr : stack.entries[stack.size - 1];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return enter_surely([&] {
    if (stack.size != 0) --stack.size;
    if (context) push_context(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return enter_surely([&] { push_context(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return enter_surely([&] {
    forbid(stack.size == 0, CUDA_ERROR_INVALID_CONTEXT, "there is no context to pop");
    *context = stack.entries[--stack.size];
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return enter([&] { *device = current_context()->gpu->ordinal; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return enter([&] {
    forbid(flags != 0, CUDA_ERROR_INVALID_VALUE, "cuCtxEnablePeerAccess takes no flags");
    const auto own = current_context();
    const auto other = get<Context>(peer);
    require(are_peers(*own->gpu, *other->gpu), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    require(own->enabled_peers.insert(other.get()).second, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return enter([&] {
    require(current_context()->enabled_peers.erase(get<Context>(peer).get()) != 0,
            CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  });
}

}  // extern "C"
}  // namespace cuda_test_driver
