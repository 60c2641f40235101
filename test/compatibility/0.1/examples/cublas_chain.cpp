// A chain of cuBLAS calls on SYCL buffers, through native commands, timed against the same calls made
// directly.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include <sycl/sycl.hpp>

namespace {

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
constexpr int calls = 2000;
constexpr int rounds = 9;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// y += x
void add(cublasHandle_t blas, int length, const float* x, float* y) {
  const float one = 1;
  check(cublasSaxpy(blas, length, &one, x, 1, y, 1));
}

void add(sycl::queue& queue, cublasHandle_t blas, sycl::buffer<float>& x, sycl::buffer<float>& y) {
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor in{x, handler, sycl::read_only};
    const sycl::accessor sum{y, handler};
    handler.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& interop) {
      add(blas, static_cast<int>(sum.size()),
          reinterpret_cast<const float*>(interop.get_native_mem<cuda>(in)),
          reinterpret_cast<float*>(interop.get_native_mem<cuda>(sum)));
    });
  });
}

template <typename Call, typename Wait>
double microseconds_a_call(Call call, Wait wait) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < calls; ++count) call();
  wait();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// True if the result is right.
bool compare(sycl::queue& queue, cublasHandle_t blas, cudaStream_t stream, int length) {
  const std::vector<float> ones(length, 1);
  sycl::buffer<float> x{ones.begin(), ones.end()};
  sycl::buffer<float> y{ones.begin(), ones.end()};
  float* plain = sycl::malloc_device<float>(2 * ones.size(), queue);
  queue.fill(plain, 1.0F, 2 * ones.size()).wait();

  std::vector<double> direct;
  std::vector<double> through_sycl;
  for (int round = 0; round < rounds; ++round) {
    direct.push_back(microseconds_a_call([&] { add(blas, length, plain, plain + length); },
                                         [&] { cudaStreamSynchronize(stream); }));
    through_sycl.push_back(
        microseconds_a_call([&] { add(queue, blas, x, y); }, [&] { queue.wait_and_throw(); }));
  }
  sycl::free(plain, queue);

  const sycl::host_accessor sums{y, sycl::read_only};
  const bool right = std::count(sums.begin(), sums.end(), static_cast<float>(1 + rounds * calls)) == length;
  std::printf("saxpy of %8d floats is %s: %6.2f us directly, %6.2f us as a native command, %.2f times\n",
              length, right ? "right" : "WRONG", median(direct), median(through_sycl),
              median(through_sycl) / median(direct));
  return right;
}

}  // namespace

int main() {
  sycl::device device;
  try {
    device = sycl::device([](const sycl::device& each) { return each.get_backend() == cuda ? 1 : -1; });
  } catch (const sycl::exception&) {
    std::puts("skipped: there is no CUDA device");
    return 77;
  }
  sycl::queue queue{device};

  // Every native command of a queue gets the same stream, so cuBLAS is told once.
  cudaSetDevice(sycl::get_native<cuda>(device));
  cudaStream_t stream = sycl::get_native<cuda>(queue);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  check(cublasSetStream(blas, stream));

  std::printf("cuBLAS on %s\n", device.get_info<sycl::info::device::name>().c_str());
  // The first chain is as fast as the host can enqueue it, and the second as the device can run it.
  const bool right = compare(queue, blas, stream, 1 << 12) && compare(queue, blas, stream, 1 << 23);
  cublasDestroy(blas);
  return right ? 0 : 1;
}
