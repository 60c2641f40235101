// The cases of device.cpp on the CUDA Driver API, with one stream.

#include <cuda.h>

#include <memory>

#include "../workloads.hpp"

namespace bench {
namespace {

void must(CUresult result) {
  if (result != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(result));
}

class Memory {
 public:
  explicit Memory(size_t bytes) { must(cuMemAlloc(&address, bytes)); }
  Memory(const Memory&) = delete;
  ~Memory() { cuMemFree(address); }

  std::vector<unsigned> download(size_t count) const {
    std::vector<unsigned> values(count);
    must(cuMemcpyDtoH(values.data(), address, count * sizeof(unsigned)));
    return values;
  }

  CUdeviceptr address{};
};

// Its handles last as long as the process.
struct Gpu {
  CUstream stream{};
  CUfunction kernel{};

  Gpu() {
    CUdevice device{};
    CUcontext context{};
    CUmodule module{};
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS) throw Unsupported{};
    must(cuDevicePrimaryCtxRetain(&context, device));
    must(cuCtxSetCurrent(context));
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    must(cuModuleLoadData(&module, step_ptx));
    must(cuModuleGetFunction(&kernel, module, "step_cell"));
  }

  void launch(CUdeviceptr cell, unsigned i) const {
    void* arguments[] = {&cell, &i};
    must(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  }
  void finish() const { must(cuStreamSynchronize(stream)); }
  void zero(CUdeviceptr cell) const {
    must(cuMemsetD32Async(cell, 0, 1, stream));
    finish();
  }
};

const Gpu& the_gpu() {
  static const Gpu instance;
  return instance;
}

template <bool WaitForEach>
double kernel_chain(size_t n) {
  const Gpu& gpu = the_gpu();
  const Memory cell{sizeof(unsigned)};
  gpu.zero(cell.address);
  const Timer timer;
  for (size_t i = 0; i < n; ++i) {
    gpu.launch(cell.address, unsigned(i));
    if (WaitForEach) gpu.finish();
  }
  gpu.finish();
  const double us = timer.us_per(n);
  check(cell.download(1)[0] == after_steps(n));
  return us;
}

double submit_and_read(size_t n) {
  const Gpu& gpu = the_gpu();
  const Memory cell{sizeof(unsigned)};
  gpu.zero(cell.address);
  unsigned value = 0;
  const Timer timer;
  for (size_t i = 0; i < n; ++i) {
    gpu.launch(cell.address, unsigned(i));
    must(cuMemcpyDtoHAsync(&value, cell.address, sizeof value, gpu.stream));
    gpu.finish();
  }
  const double us = timer.us_per(n);
  check(value == after_steps(n));
  return us;
}

double replay(size_t n) {
  const Gpu& gpu = the_gpu();
  const Memory cell{sizeof(unsigned)};
  CUgraph recording{};
  must(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  for (unsigned i = 0; i < Replay::length; ++i) gpu.launch(cell.address, i);
  must(cuStreamEndCapture(gpu.stream, &recording));
  const std::unique_ptr<CUgraph_st, decltype(&cuGraphDestroy)> recording_owner{recording, cuGraphDestroy};
  CUgraphExec graph{};
  must(cuGraphInstantiateWithFlags(&graph, recording, 0));
  const std::unique_ptr<CUgraphExec_st, decltype(&cuGraphExecDestroy)> graph_owner{graph, cuGraphExecDestroy};

  gpu.zero(cell.address);
  must(cuGraphLaunch(graph, gpu.stream));
  gpu.finish();
  const size_t rounds = Replay::rounds(n);
  const Timer timer;
  for (size_t round = 0; round < rounds; ++round) must(cuGraphLaunch(graph, gpu.stream));
  gpu.finish();
  const double us = timer.us_per(rounds * Replay::length);
  check(cell.download(1)[0] == Replay::after(1 + rounds));
  return us;
}

// The copy alone: the device memory is there already.
double upload(size_t) {
  the_gpu();
  const Upload source;
  const Memory memory{Upload::bytes};
  const Timer timer;
  must(cuMemcpyHtoD(memory.address, source.data.data(), Upload::bytes));
  must(cuStreamSynchronize(nullptr));
  const double rate = Upload::gigabytes_per_second(timer);
  check(memory.download(Upload::count) == source.data);
  return rate;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_cases(argc, argv,
                   {{"kernel_chain", "us", repeated<kernel_chain<false>>},
                    {"submit_and_wait", "us", repeated<kernel_chain<true>>},
                    {"in_order_chain", "us", repeated<kernel_chain<false>>},
                    {"submit_and_read", "us", repeated<submit_and_read>},
                    {"replay", "us", repeated<replay>},
                    {"upload", "GB/s", repeated<upload>}});
}
