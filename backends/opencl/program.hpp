#pragma once

#include <mutex>

#include "backends/opencl/context.hpp"

namespace sluice::backend::opencl {

class ClKernel final : public Wrapper<Kernel, KernelReference> {
 public:
  /// The application may have set some arguments of its own kernels itself.
  enum class Origin { runtime, application };

  ClKernel(KernelReference kernel, Origin origin);

  const std::string& name() const { return name_; }
  KernelInfo info(const Device& device) const override;

  /// Sets the arguments and enqueues the kernel, as one step: a cl_kernel has one set of arguments.
  cl_int launch(const Launch& launch, ClContext& context, const Device& device, Enqueue call);

 private:
  const KernelInfo& cached_info(const Device& device) const;
  cl_int set_argument(cl_uint index, const Argument& argument, ClContext& context);
  cl_int set_memory(cl_uint index, const MemoryArgument& argument);

  std::string name_;
  Origin origin_;
  mutable std::mutex mutex_;
  mutable std::map<const Device*, KernelInfo> infos_;
  std::uint64_t exposed_usm_ = 0;
  /// The sub-buffers among the present arguments, which a kernel does not keep alive.
  std::vector<MemReference> sub_buffers_;
};

std::unique_ptr<Program> build_program(cl_context context, const ProgramSource& source,
                                       std::span<Device* const> devices);

/// Builds or links the application's program, unless it is executable already.
std::unique_ptr<Program> adopt_and_build(ProgramReference program);

}  // namespace sluice::backend::opencl
