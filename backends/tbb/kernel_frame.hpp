#pragma once

#include <cstddef>
#include <utility>

#include "backends/tbb/host_launch.hpp"

namespace sluice::backend {

/// Says, while it lives, that the thread runs a launch's work-items in the functions that its maker calls.
class KernelFrame {
 public:
  explicit KernelFrame(const HostLaunch& launch, const void* stack_top = __builtin_frame_address(0))
      : launch(launch), stack_top(stack_top), outer_(std::exchange(innermost_, this)) {}
  KernelFrame(const KernelFrame&) = delete;
  KernelFrame& operator=(const KernelFrame&) = delete;
  ~KernelFrame() { innermost_ = outer_; }

  /// Null outside kernels.
  static const KernelFrame* innermost() { return innermost_; }

  const HostLaunch& launch;
  const void* const stack_top;

 private:
  [[gnu::tls_model("initial-exec")]] static inline thread_local const KernelFrame* innermost_ = nullptr;
  const KernelFrame* outer_;
};

}  // namespace sluice::backend
