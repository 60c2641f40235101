#include "backends/cuda/driver.hpp"

#include "backends/cuda/library.hpp"

namespace sluice::backend::cuda {
namespace {

Fault fault_of(CUresult status) {
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY: return Fault::out_of_memory;
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return Fault::build;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE: return Fault::bad_argument;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return Fault::bad_work_group;
    case CUDA_ERROR_NOT_SUPPORTED: return Fault::unsupported;
    // After one of these, every call in the context fails.
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_DEINITIALIZED: return Fault::device_lost;
    default: return Fault::other;
  }
}

}  // namespace

Driver driver;
std::atomic<CUcontext> default_context{nullptr};

void load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error(Fault::unsupported, fmt::format("no NVIDIA driver: {}", dlerror()));
#define SLUICE_QUOTE(symbol) #symbol
#define SLUICE_LOAD(function) require(library, SLUICE_QUOTE(function), driver.function);
  SLUICE_CUDA_FUNCTIONS(SLUICE_LOAD)
#undef SLUICE_LOAD
#undef SLUICE_QUOTE
  require(library, "cuEventElapsedTime", driver.elapsed_time);
  require(library, "cuMemPrefetchAsync", driver.prefetch);
  look_up(library, "cuFuncGetParamInfo", driver.parameter_info);
  look_up(library, "cuFuncGetName", driver.function_name);
  check(driver.cuInit(0), "cuInit");
}

void fail(CUresult status, std::string_view call) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  driver.cuGetErrorName(status, &name);
  driver.cuGetErrorString(status, &meaning);
  const std::string error =
      name && meaning ? fmt::format("{} ({})", name, meaning) : fmt::format("error {}", int{status});
  throw Error(fault_of(status), fmt::format("{} failed with {}", call, error), status);
}

StreamResource create_stream(CUcontext context) {
  CUstream stream = nullptr;
  check(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  return {context, stream};
}

// The least priority is the default too.
StreamResource create_stream(CUcontext context, StreamHints::Priority priority) {
  if (priority != StreamHints::Priority::high) return create_stream(context);
  int least = 0;
  int greatest = 0;
  check(driver.cuCtxGetStreamPriorityRange(&least, &greatest), "cuCtxGetStreamPriorityRange");
  CUstream stream = nullptr;
  check(driver.cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, greatest),
        "cuStreamCreateWithPriority");
  return {context, stream};
}

EventResource create_event(CUcontext context, StreamTiming timing) {
  CUevent event = nullptr;
  check(driver.cuEventCreate(&event, timing == StreamTiming::on ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
        "cuEventCreate");
  return {context, event};
}

}  // namespace sluice::backend::cuda
