#include "backends/cuda/waiting.hpp"

#include <chrono>
#include <thread>

namespace sluice::backend::cuda {
namespace {

template <class Query>
CUresult poll(const Query& query) {
  constexpr Timestamp spin_ns = 100'000;
  constexpr Timestamp yield_ns = 5'000'000;
  constexpr Timestamp longest_sleep_ns = 1'000'000;
  const Timestamp start = now();
  for (;;) {
    if (const CUresult status = query(); status != CUDA_ERROR_NOT_READY) return status;
    // A sleep is a small share of the wait so far, so oversleeping adds about a percent at most.
    if (const Timestamp waited = now() - start; waited > yield_ns) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(waited / 128, longest_sleep_ns)));
    } else if (waited > spin_ns) {
      std::this_thread::yield();
    }
  }
}

}  // namespace

CUresult await(CUevent event) {
  return poll([event] { return driver.cuEventQuery(event); });
}

CUresult await(CUstream stream) {
  return poll([stream] { return driver.cuStreamQuery(stream); });
}

}  // namespace sluice::backend::cuda
