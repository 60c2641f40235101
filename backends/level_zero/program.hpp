#pragma once

#include <mutex>

#include "backends/level_zero/context.hpp"

/// Modules and kernels belong to one device each. An adopted handle does not say which, and serves any.
namespace sluice::backend::level_zero {

class ZeKernel final : public Kernel {
 public:
  /// A kernel whose arguments and group size stay set for as long as the lock is held.
  struct Prepared {
    std::unique_lock<std::mutex> lock;
    ze_kernel_handle_t kernel;
    ze_group_count_t groups;
  };

  void add(const Device* device, OwnedKernel kernel);

  NativeHandle native() const override { return to_handle(instances_.front().handle.get()); }
  KernelInfo info(const Device& device) const override;
  Prepared prepare(ZeContext& context, const ZeDevice& device, const Launch& launch);

 private:
  struct Instance {
    const Device* device;
    OwnedKernel handle;
    ze_kernel_properties_t properties;
  };

  std::string name_;
  std::vector<Instance> instances_;
  std::mutex mutex_;
};

class ZeProgram final : public Program {
 public:
  ZeProgram(ze_context_handle_t context, const ProgramSource& source, std::span<Device* const> devices);
  explicit ZeProgram(OwnedModule adopted) { instances_.push_back({nullptr, std::move(adopted)}); }

  NativeHandle native() const override { return to_handle(instances_.front().handle.get()); }
  std::string build_log() const override { return log_; }
  std::vector<std::string> kernel_names() const override;
  std::unique_ptr<Kernel> kernel(const std::string& name) override;
  std::vector<std::byte> binary(const Device& device) const override;

 private:
  struct Instance {
    const Device* device;
    OwnedModule handle;
  };

  std::vector<Instance> instances_;
  std::string log_;
};

template <class Instance>
const Instance& instance_for(const Device& device, const std::vector<Instance>& instances) {
  for (const Instance& instance : instances) {
    if (!instance.device || instance.device == &device) return instance;
  }
  throw Error(Fault::bad_argument, "the program was not built for " + device.info().name);
}

/// Asks for the size of a text, and then for it.
template <class Handle>
std::string read_text(const char* call, ze_result_t (*get)(Handle, std::size_t*, char*), Handle handle) {
  std::size_t size = 0;
  check(get(handle, &size, nullptr), call);
  std::string text(size, '\0');
  check(get(handle, &size, text.data()), call);
  return text.substr(0, text.find('\0'));
}

}  // namespace sluice::backend::level_zero
