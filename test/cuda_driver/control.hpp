#pragma once

#include <cuda.h>

#include <cstddef>
#include <string>
#include <vector>

namespace cuda_test_driver {

/// What a test can ask of the test driver besides CUDA.
struct Control {
  static constexpr const char* symbol = "sluice_test_driver_control";

  /// Bytes that copies have moved since the last call.
  struct Traffic {
    std::size_t between_peers = 0;
    /// To or from the host, or between GPUs whose access is not enabled.
    std::size_t through_host = 0;
  };

  /// The rules broken since the last call. Any that nobody takes fail the process when it ends.
  std::vector<std::string> (*take_violations)();
  Traffic (*take_traffic)();
  /// Streams, modules, arrays and graphs that have not been destroyed. Sluice keeps events and memory in
  /// pools.
  std::size_t (*live_objects)();
  /// Lets `calls` calls pass and fails the next with `result`. Calls that destroy, or that only read or set
  /// the thread's context, do not count.
  void (*fail_after)(std::size_t calls, CUresult result);
  /// Withdraws that failure. False if it has happened already.
  bool (*cancel_failure)();
  /// How often a stream or an event has been asked whether it is done.
  std::size_t (*queries)();
};

}  // namespace cuda_test_driver
