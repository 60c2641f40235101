#pragma once

#include "backends/cuda/context.hpp"

namespace sluice::backend::cuda {

class CudaKernel final : public Kernel {
 public:
  /// The kernel as one device has it.
  struct Function {
    /// Needs the device's context current.
    Function(const Device& device, CUfunction handle, const std::string& name);

    const Device* device;
    CUfunction handle;
    KernelInfo info;
    /// Only meaningful with info.argument_count.
    std::vector<std::size_t> parameter_bytes;
  };

  explicit CudaKernel(std::vector<Function> functions) : functions_(std::move(functions)) {}

  const Function& on(const Device& device) const;
  NativeHandle native() const override { return to_handle(functions_.front().handle); }
  KernelInfo info(const Device& device) const override { return on(device).info; }
  bool is_built_for(const Device& device) const override {
    return std::ranges::count(functions_, &device, &Function::device) != 0;
  }

 private:
  std::vector<Function> functions_;
};

std::unique_ptr<Program> build_program(CudaContext& context, const ProgramSource& source,
                                       std::span<Device* const> devices);

/// The application's handles count as those of the context's likely_device.
std::unique_ptr<Program> adopt_module(CudaContext& context, ModuleResource module);
std::unique_ptr<Kernel> adopt_function(CudaContext& context, CUfunction function);

}  // namespace sluice::backend::cuda
