#pragma once

#include <array>
#include <set>

#include "calls.hpp"

/// The GPUs that SLUICE_TEST_GPUS describes, and their contexts.
namespace cuda_test_driver {

inline constexpr std::size_t gpu_bytes = std::size_t{4} << 30;
inline constexpr unsigned max_block_threads = 1024;
inline constexpr std::array<unsigned, 3> max_block{1024, 1024, 64};
inline constexpr std::array<unsigned, 3> max_grid{2147483647, 65535, 65535};
inline constexpr unsigned default_shared_bytes = 48 << 10;
inline constexpr unsigned most_shared_bytes = 96 << 10;

struct Stream;

struct Gpu {
  int ordinal = 0;
  int capability = 0;
  /// Those that have this reach each other's memory.
  bool is_peer = false;
  /// The host must leave managed memory alone while a kernel runs.
  bool has_exclusive_managed_memory = false;
  std::size_t used_bytes = 0;
  CUcontext primary = nullptr;
};

struct Context : Object {
  bool is_counted() const override { return false; }

  Gpu* gpu = nullptr;
  CUcontext handle = nullptr;
  /// Once a kernel has faulted, every call fails.
  CUresult fault = CUDA_SUCCESS;
  std::set<const Context*> enabled_peers;
  std::shared_ptr<Stream> default_stream;
  /// Operations of its streams that are not complete.
  std::size_t unfinished = 0;
};

Gpu& get_gpu(CUdevice device);
/// The calling thread's. Refuses a thread that has none.
std::shared_ptr<Context> current_context();

}  // namespace cuda_test_driver
