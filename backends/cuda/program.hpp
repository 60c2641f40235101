#pragma once

#include <deque>
#include <functional>

#include "backends/cuda/context.hpp"

namespace sluice::backend::cuda {

class CudaKernel final : public Kernel {
 public:
  /// The kernel as one device has it.
  struct Function {
    /// Needs the device's context current.
    Function(const Device& device, CUfunction handle, const std::string& name);

    CUfunction handle;
    KernelInfo info;
    /// Only meaningful with info.argument_count.
    std::vector<std::size_t> parameter_bytes;
  };
  using Loader = std::function<Function(Device&)>;

  /// `load` is called for each device when that is first asked about. native() is that of the first.
  CudaKernel(std::span<Device* const> devices, Loader load);

  const Function& on(const Device& device) const;
  NativeHandle native() const override { return to_handle(on(*instances_.front().device).handle); }
  KernelInfo info(const Device& device) const override { return on(device).info; }
  bool is_built_for(const Device& device) const override {
    return std::ranges::count(instances_, &device, &Instance::device) != 0;
  }

 private:
  struct Instance {
    Device* device = nullptr;
    std::atomic<bool> is_loaded{false};
    std::optional<Function> function;
  };

  Loader load_;
  mutable std::mutex loading_;
  mutable std::deque<Instance> instances_;
};

/// Loads the program on one of the devices, and on each other when a kernel is first used there.
std::unique_ptr<Program> build_program(CudaContext& context, const ProgramSource& source,
                                       std::span<Device* const> devices);

/// The application's handles count as those of the context's likely_device.
std::unique_ptr<Program> adopt_module(CudaContext& context, ModuleResource module);
std::unique_ptr<Kernel> adopt_function(CudaContext& context, CUfunction function);

}  // namespace sluice::backend::cuda
