// The cases of device.cpp, and `tiled_matmul` in OpenCL C, on the first OpenCL device with one in-order
// queue.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>

#include "../workloads.hpp"

namespace bench {
namespace {

void must(cl_int result) {
  if (result != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(result));
}

/// Calls a function that reports its error through its last argument.
template <class F, class... Args>
auto create(F function, Args... args) {
  cl_int result = CL_SUCCESS;
  auto handle = function(args..., &result);
  must(result);
  return handle;
}

constexpr const char* matmul_opencl_c = R"(
kernel void matmul(global const float* a, global const float* b, global float* c) {
  local float ta[TILE * TILE], tb[TILE * TILE];
  const size_t row = get_global_id(1), col = get_global_id(0), y = get_local_id(1), x = get_local_id(0);
  float sum = 0;
  for (size_t base = 0; base < N; base += TILE) {
    ta[y * TILE + x] = a[row * N + base + x];
    tb[y * TILE + x] = b[(base + y) * N + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t k = 0; k < TILE; ++k) sum += ta[y * TILE + k] * tb[k * TILE + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * N + col] = sum;
}
)";

using Memory = std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)>;

// Its handles last as long as the process.
struct Device {
  cl_context context{};
  cl_command_queue queue{};
  cl_kernel step_cell{}, matmul{};

  Device() {
    cl_platform_id platform{};
    cl_device_id device{};
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS)
      throw Unsupported{};
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, device, 0);
    const char* sources[] = {step_opencl_c, matmul_opencl_c};
    cl_program program = create(clCreateProgramWithSource, context, 2, sources, nullptr);
    const std::string sizes = "-DN=" + std::to_string(Matmul::n) + " -DTILE=" + std::to_string(Matmul::tile);
    must(clBuildProgram(program, 1, &device, sizes.c_str(), nullptr, nullptr));
    step_cell = create(clCreateKernel, program, "step_cell");
    matmul = create(clCreateKernel, program, "matmul");
  }

  template <class T>
  void write(const Memory& memory, const std::vector<T>& values) const {
    must(clEnqueueWriteBuffer(queue, memory.get(), CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0,
                              nullptr, nullptr));
    must(clFinish(queue));
  }

  template <class T>
  Memory holding(const std::vector<T>& values) const {
    Memory memory{create(clCreateBuffer, context, CL_MEM_READ_WRITE, values.size() * sizeof(T), nullptr),
                  clReleaseMemObject};
    write(memory, values);
    return memory;
  }

  template <class T>
  void check_equal(const Memory& memory, const std::vector<T>& expected) const {
    std::vector<T> values(expected.size());
    must(clEnqueueReadBuffer(queue, memory.get(), CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0,
                             nullptr, nullptr));
    check(values == expected);
  }
};

const Device& the_device() {
  static const Device instance;
  return instance;
}

void set_memory(cl_kernel kernel, cl_uint index, const Memory& memory) {
  cl_mem handle = memory.get();
  must(clSetKernelArg(kernel, index, sizeof(cl_mem), &handle));
}

template <bool WaitForEach>
double kernel_chain(size_t n) {
  const Device& device = the_device();
  const Memory cell = device.holding(std::vector{0u});
  const size_t one = 1;
  const Timer timer;
  for (unsigned i = 0; i < n; ++i) {
    set_memory(device.step_cell, 0, cell);
    must(clSetKernelArg(device.step_cell, 1, sizeof i, &i));
    must(clEnqueueNDRangeKernel(device.queue, device.step_cell, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    if (WaitForEach) must(clFinish(device.queue));
  }
  must(clFinish(device.queue));
  const double us = timer.us_per(n);
  device.check_equal(cell, std::vector{after_steps(n)});
  return us;
}

// The copy alone: the device memory is there already.
double upload(size_t) {
  const Device& device = the_device();
  const Upload source;
  const Memory memory = device.holding(std::vector<unsigned>(Upload::count));
  const Timer timer;
  device.write(memory, source.data);
  const double rate = Upload::gigabytes_per_second(timer);
  device.check_equal(memory, source.data);
  return rate;
}

double tiled_matmul() {
  const Device& device = the_device();
  const Matmul matrices;
  const Memory operands[] = {device.holding(matrices.a), device.holding(matrices.b),
                             device.holding(std::vector<float>(matrices.product.size()))};
  for (cl_uint i = 0; i < 3; ++i) set_memory(device.matmul, i, operands[i]);
  const size_t global[] = {Matmul::n, Matmul::n}, local[] = {Matmul::tile, Matmul::tile};
  const double rate = median([&](size_t) {
    const Timer timer;
    must(clEnqueueNDRangeKernel(device.queue, device.matmul, 2, nullptr, global, local, 0, nullptr, nullptr));
    must(clFinish(device.queue));
    return Matmul::gigaflops(timer);
  });
  device.check_equal(operands[2], matrices.product);
  return rate;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_cases(argc, argv,
                   {{"kernel_chain", "us", repeated<kernel_chain<false>>},
                    {"submit_and_wait", "us", repeated<kernel_chain<true>>},
                    {"upload", "GB/s", repeated<upload>},
                    {"tiled_matmul", "GFLOP/s", tiled_matmul}});
}
