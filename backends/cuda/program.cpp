#include "backends/cuda/program.hpp"

#include "backends/checks.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/ptx.hpp"

namespace sluice::backend::cuda {
namespace {

int capability_of(const Device& device) {
  return static_cast<int>(device.info().hardware.nvidia_compute_capability.value_or(0));
}

ModuleResource load_image(CUcontext context, const Device& device, const std::string& image) {
  std::string errors(std::size_t{16} << 10, '\0');
  const bool has_lines = image.find("\n\t.loc\t") != std::string::npos;
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO};
  std::array<void*, 3> values{errors.data(), reinterpret_cast<void*>(errors.size() - 1),
                              reinterpret_cast<void*>(std::uintptr_t{has_lines})};
  const Current current(context);
  CUmodule module = nullptr;
  try {
    check(driver.cuModuleLoadDataEx(&module, image.c_str(), options.size(), options.data(), values.data()),
          "cuModuleLoadDataEx on {}", device.info().name);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}\n{}", error.what(), errors.c_str()), error.native_code());
  }
  return {context, module};
}

/// A driver refuses the machine code of a toolkit that is too new for it, and may still take the PTX.
ModuleResource load_code(CUcontext context, const Device& device, const Compiled& code) {
  try {
    if (!code.cubin.empty()) return load_image(context, device, code.cubin);
  } catch (const Error& error) {
    if (error.fault() != Fault::build || code.ptx.empty()) throw;
  }
  return load_image(context, device, code.ptx);
}

class CudaProgram final : public Program {
 public:
  /// `code` is by compute capability. The first device is loaded at once.
  CudaProgram(CudaContext& context, std::vector<Device*> devices, std::map<int, Compiled> code)
      : context_(context), devices_(std::move(devices)), code_(std::move(code)) {
    module_on(*devices_.front());
    const Compiled& first = code_.at(capability_of(*devices_.front()));
    kernels_ = kernels_in_ptx(first.ptx);
    log_ = first.log;
    if (devices_.size() == 1) code_.clear();
  }
  CudaProgram(CudaContext& context, ModuleResource adopted)
      : context_(context), devices_{&context.likely_device()} {
    modules_.emplace(devices_.front(), std::move(adopted));
  }

  NativeHandle native() const override { return to_handle(module_on(*devices_.front())); }
  std::string build_log() const override { return log_; }
  std::vector<std::byte> binary(const Device&) const override { return {}; }

  std::vector<std::string> kernel_names() const override {
    std::vector<std::string> names;
    names.reserve(kernels_.size());
    for (const KernelSymbol& kernel : kernels_)
      names.push_back(is_unique(kernel.name) ? kernel.name : kernel.symbol);
    return names;
  }

  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    const std::string symbol =
        is_unique(name) ? std::ranges::find(kernels_, name, &KernelSymbol::name)->symbol : name;
    if (symbol.empty() || !find(*devices_.front(), symbol)) return nullptr;
    return std::make_unique<CudaKernel>(devices_, [this, symbol, name](Device& device) {
      CUfunction function = find(device, symbol);
      if (!function)
        throw Error(Fault::build, fmt::format("kernel {} has no code for {}", name, device.info().name));
      const Current current(context_.on(device).handle());
      return CudaKernel::Function(device, function, name);
    });
  }

 private:
  CUmodule module_on(Device& device) const {
    const std::lock_guard lock(mutex_);
    auto found = modules_.find(&device);
    if (found == modules_.end()) {
      const Compiled& code = code_.at(capability_of(device));
      found = modules_.emplace(&device, load_code(context_.on(device).handle(), device, code)).first;
    }
    return found->second.get();
  }

  /// Null if there is no such kernel.
  CUfunction find(Device& device, const std::string& symbol) const {
    CUmodule module = module_on(device);
    const Current current(context_.on(device).handle());
    CUfunction function = nullptr;
    const CUresult status = driver.cuModuleGetFunction(&function, module, symbol.c_str());
    if (status == CUDA_ERROR_NOT_FOUND) return nullptr;
    check(status, "cuModuleGetFunction for {}", symbol);
    return function;
  }

  /// Overloads can only be told apart by their symbols.
  bool is_unique(const std::string& name) const {
    return std::ranges::count(kernels_, name, &KernelSymbol::name) == 1;
  }

  CudaContext& context_;
  std::vector<Device*> devices_;
  std::map<int, Compiled> code_;
  mutable std::mutex mutex_;
  mutable std::map<const Device*, ModuleResource> modules_;
  std::vector<KernelSymbol> kernels_;
  std::string log_;
};

}  // namespace

CudaKernel::Function::Function(const Device& device, CUfunction handle, const std::string& name)
    : handle(handle) {
  const auto attribute = [&](CUfunction_attribute key) {
    int value = 0;
    check(driver.cuFuncGetAttribute(&value, key, handle), "cuFuncGetAttribute of {}", name);
    return static_cast<std::size_t>(value);
  };
  info.name = name;
  info.max_work_group_size = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.preferred_work_group_multiple = device.info().sub_group_sizes.front();
  info.private_memory_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  info.static_local_memory_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);

  // A kernel gets more than 48 KiB only by asking. This lifts a limit and reserves nothing.
  const auto dynamic_limit =
      static_cast<int>(device.info().local_memory_bytes - info.static_local_memory_bytes);
  check(driver.cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_limit),
        "cuFuncSetAttribute of {}", name);

  if (!driver.parameter_info) return;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  while (driver.parameter_info(handle, parameter_bytes.size(), &offset, &bytes) == CUDA_SUCCESS)
    parameter_bytes.push_back(bytes);
  info.argument_count = parameter_bytes.size();
}

CudaKernel::CudaKernel(std::span<Device* const> devices, Loader load) : load_(std::move(load)) {
  for (Device* device : devices) instances_.emplace_back().device = device;
  on(*devices.front());
}

const CudaKernel::Function& CudaKernel::on(const Device& device) const {
  const auto instance = std::ranges::find(instances_, &device, &Instance::device);
  if (instance == instances_.end()) {
    throw Error(Fault::unsupported, fmt::format("kernel {} was not built for this {}",
                                                instances_.front().function->info.name, device.info().name));
  }
  if (!instance->is_loaded.load(std::memory_order_acquire)) {
    const std::lock_guard lock(loading_);
    if (!instance->function) instance->function = load_(*instance->device);
    instance->is_loaded.store(true, std::memory_order_release);
  }
  return *instance->function;
}

std::unique_ptr<Program> build_program(CudaContext& context, const ProgramSource& source,
                                       std::span<Device* const> devices) {
  std::map<int, Compiled> code;
  for (Device* device : devices) {
    check_language(source.language, *device);
    const auto [entry, is_new] = code.try_emplace(capability_of(*device));
    if (is_new && source.language == Language::cuda_cpp) {
      entry->second = compile_cuda(source, entry->first);
    } else if (is_new) {
      (source.language == Language::ptx ? entry->second.ptx : entry->second.cubin)
          .assign(reinterpret_cast<const char*>(source.content.data()), source.content.size());
    }
  }
  std::vector<Device*> ordered(devices.begin(), devices.end());
  if (ordered.size() > 1) {
    const auto likely = std::ranges::find(ordered, &context.likely_device());
    if (likely != ordered.end()) std::iter_swap(ordered.begin(), likely);
  }
  return std::make_unique<CudaProgram>(context, std::move(ordered), std::move(code));
}

std::unique_ptr<Program> adopt_module(CudaContext& context, ModuleResource module) {
  return std::make_unique<CudaProgram>(context, std::move(module));
}

std::unique_ptr<Kernel> adopt_function(CudaContext& context, CUfunction function) {
  Device* const device = &context.likely_device();
  const Current current(context.on(*device).handle());
  const char* name = "a CUfunction";
  if (driver.function_name) check(driver.function_name(&name, function), "cuFuncGetName");
  return std::make_unique<CudaKernel>(std::span(&device, 1), [function, name](Device& owner) {
    return CudaKernel::Function(owner, function, name);
  });
}

}  // namespace sluice::backend::cuda
