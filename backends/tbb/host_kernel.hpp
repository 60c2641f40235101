#pragma once

#include "backends/backend.hpp"

namespace sluice::backend {

/// The only kind of kernel that the TBB backend launches: a function of the program, which knows its own
/// arguments and grid and spreads itself over the calling thread's arena.
class HostKernel final : public Kernel {
 public:
  using Function = void (*)(void* state);

  HostKernel(const char* name, Function function, void* state)
      : name_(name), function_(function), state_(state) {}

  void run() const { function_(state_); }

  NativeHandle native() const override { return {}; }
  KernelInfo info(const Device& device) const override {
    KernelInfo info;
    info.name = name_;
    info.max_work_group_size = device.info().max_work_group_size;
    return info;
  }

 private:
  const char* name_;
  Function function_;
  void* state_;
};

}  // namespace sluice::backend
