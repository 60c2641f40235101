#pragma once

#include <cuda.h>
#include <fmt/core.h>

#include <atomic>
#include <string_view>
#include <utility>

#include "backends/handles.hpp"

/// The CUDA Driver API, loaded at run time, with errors as exceptions.
namespace sluice::backend::cuda {

// cuda.h renames many of these to versioned symbols, in the table and at each call alike. Every one has
// kept its version since CUDA 11.4, so the plugin runs with drivers older than the headers it was built with.
// clang-format off
#define SLUICE_CUDA_FUNCTIONS(X)                                                                            \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString)                                     \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem)         \
  X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxGetState) X(cuCtxGetCurrent) X(cuCtxSetCurrent)           \
  X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuCtxDestroy)                                  \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuStreamGetCtx)        \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize)                 \
  X(cuMemAlloc) X(cuMemAllocManaged) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemGetInfo)        \
  X(cuMemGetAddressRange) X(cuPointerGetAttribute) X(cuMemcpyAsync) X(cuMemcpy2DAsync) X(cuMemcpy3DAsync)   \
  X(cuMemsetD8Async) X(cuMemsetD16Async) X(cuMemsetD32Async)                                                \
  X(cuMemsetD2D8Async) X(cuMemsetD2D16Async) X(cuMemsetD2D32Async) X(cuArray3DCreate) X(cuArrayDestroy)     \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetAttribute)                      \
  X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuArray3DGetDescriptor)                                      \
  X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch)             \
  X(cuDeviceGetUuid) X(cuStreamCreateWithPriority) X(cuCtxGetStreamPriorityRange)                           \
  X(cuGraphDestroy) X(cuGraphExecDestroy) X(cuStreamQuery) X(cuDeviceCanAccessPeer)                         \
  X(cuDeviceGetP2PAttribute) X(cuCtxEnablePeerAccess) X(cuCtxDisablePeerAccess) X(cuPointerGetAttributes)
// clang-format on

struct Driver {
#define SLUICE_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(*-macro-parentheses)
  SLUICE_CUDA_FUNCTIONS(SLUICE_DECLARE)
#undef SLUICE_DECLARE

  // The first versions of two functions that newer headers replace.
  CUresult (*elapsed_time)(float* milliseconds, CUevent start, CUevent end) = nullptr;
  CUresult (*prefetch)(CUdeviceptr pointer, std::size_t bytes, CUdevice device, CUstream stream) = nullptr;

  // Null before CUDA 12.4.
  CUresult (*parameter_info)(CUfunction, std::size_t index, std::size_t* offset,
                             std::size_t* bytes) = nullptr;
  CUresult (*function_name)(const char** name, CUfunction) = nullptr;
};

/// Filled once by load_driver, before anything else in the plugin runs.
[[gnu::visibility("hidden")]] extern Driver driver;

/// Loads and initializes the driver, or throws with the reason.
void load_driver();

/// Throws "<call> failed with <the error's name>".
[[noreturn]] void fail(CUresult status, std::string_view call);

template <class... Facts>
void check(CUresult status, fmt::format_string<Facts...> call, Facts&&... facts) {
  if (status != CUDA_SUCCESS) [[unlikely]]
    fail(status, fmt::format(call, std::forward<Facts>(facts)...));
}

inline CUdeviceptr device_pointer(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

/// The calling thread's, or null.
inline CUcontext current_context() {
  CUcontext context = nullptr;
  driver.cuCtxGetCurrent(&context);
  return context;
}

/// The primary context of the first device, once it has been retained.
[[gnu::visibility("hidden")]] extern std::atomic<CUcontext> default_context;

/// Makes a context current for a scope, and then gives the thread its own back. A failure to do so shows in
/// the calls that follow.
///
/// Switching adds a sixth to a launch. So a thread that has no context keeps the default one, which is what
/// the CUDA runtime would give it too.
class Current {
 public:
  explicit Current(CUcontext context) {
    CUcontext present = current_context();
    if (present == context) return;
    if (!present && context == default_context.load(std::memory_order_relaxed)) {
      driver.cuCtxSetCurrent(context);
    } else {
      pushed_ = driver.cuCtxPushCurrent(context) == CUDA_SUCCESS;
    }
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    CUcontext popped = nullptr;
    if (pushed_) driver.cuCtxPopCurrent(&popped);
  }

 private:
  bool pushed_ = false;
};

/// A handle of one context. If it is the runtime's, the driver's function `destroy` ends it.
template <class Handle, auto destroy>
class Resource {
 public:
  Resource(CUcontext context, Handle handle, Ownership ownership = Ownership::runtime)
      : context_(context), handle_(handle), ownership_(ownership) {}
  Resource(Resource&& other) noexcept
      : context_(other.context_),
        handle_(other.handle_),
        ownership_(std::exchange(other.ownership_, Ownership::application)) {}
  Resource& operator=(Resource&&) = delete;
  ~Resource() {
    if (ownership_ == Ownership::application) return;
    const Current current(context_);
    (driver.*destroy)(handle_);  // fails harmlessly once the driver has shut down, at exit
  }

  Handle get() const { return handle_; }

 private:
  CUcontext context_;
  Handle handle_;
  Ownership ownership_;
};

using StreamResource = Resource<CUstream, &Driver::cuStreamDestroy>;
using EventResource = Resource<CUevent, &Driver::cuEventDestroy>;
using ArrayResource = Resource<CUarray, &Driver::cuArrayDestroy>;
using ModuleResource = Resource<CUmodule, &Driver::cuModuleUnload>;
using MemoryResource = Resource<CUdeviceptr, &Driver::cuMemFree>;

/// These need the context current.
StreamResource create_stream(CUcontext context);
StreamResource create_stream(CUcontext context, StreamHints::Priority priority);
EventResource create_event(CUcontext context, StreamTiming timing);

}  // namespace sluice::backend::cuda
