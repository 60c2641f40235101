#include "backends/cuda/program.hpp"

#include "backends/checks.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/ptx.hpp"

namespace sluice::backend::cuda {
namespace {

class CudaProgram final : public Program {
 public:
  explicit CudaProgram(CudaContext& context) : context_(context) {}

  void add(Device& device, ModuleResource module) { modules_.emplace_back(&device, std::move(module)); }

  void load(Device& device, const Compiled& code) {
    std::string errors(std::size_t{16} << 10, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{errors.data(), reinterpret_cast<void*>(errors.size() - 1)};
    CUcontext context = context_.on(device).handle();
    const Current current(context);
    CUmodule module = nullptr;
    try {
      const std::string& image = code.cubin.empty() ? code.ptx : code.cubin;
      check(driver.cuModuleLoadDataEx(&module, image.c_str(), options.size(), options.data(), values.data()),
            "cuModuleLoadDataEx on {}", device.info().name);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("{}\n{}", error.what(), errors.c_str()), error.native_code());
    }
    add(device, {context, module});
    kernels_ = kernels_in_ptx(code.ptx);
    log_ = code.log;
  }

  NativeHandle native() const override { return to_handle(modules_.front().second.get()); }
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
    const std::string& symbol =
        is_unique(name) ? std::ranges::find(kernels_, name, &KernelSymbol::name)->symbol : name;
    std::vector<CudaKernel::Function> functions;
    for (const auto& [device, module] : modules_) {
      const Current current(context_.on(*device).handle());
      CUfunction function = nullptr;
      const CUresult status = driver.cuModuleGetFunction(&function, module.get(), symbol.c_str());
      if (status == CUDA_ERROR_NOT_FOUND || symbol.empty()) return nullptr;
      check(status, "cuModuleGetFunction for {}", name);
      functions.emplace_back(*device, function, name);
    }
    return std::make_unique<CudaKernel>(std::move(functions));
  }

 private:
  /// Overloads can only be told apart by their symbols.
  bool is_unique(const std::string& name) const {
    return std::ranges::count(kernels_, name, &KernelSymbol::name) == 1;
  }

  CudaContext& context_;
  std::vector<std::pair<Device*, ModuleResource>> modules_;
  std::vector<KernelSymbol> kernels_;
  std::string log_;
};

}  // namespace

CudaKernel::Function::Function(const Device& device, CUfunction handle, const std::string& name)
    : device(&device), handle(handle) {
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

const CudaKernel::Function& CudaKernel::on(const Device& device) const {
  for (const Function& function : functions_) {
    if (function.device == &device) return function;
  }
  throw Error(Fault::unsupported, fmt::format("kernel {} was not built for this {}",
                                              functions_.front().info.name, device.info().name));
}

std::unique_ptr<Program> build_program(CudaContext& context, const ProgramSource& source,
                                       std::span<Device* const> devices) {
  auto program = std::make_unique<CudaProgram>(context);
  std::map<int, Compiled> by_architecture;
  for (Device* device : devices) {
    check_language(source.language, *device);
    const auto [entry, is_new] = by_architecture.try_emplace(own(*device).architecture());
    if (is_new && source.language == Language::cuda_cpp) {
      entry->second = compile_cuda(source, entry->first);
    } else if (is_new) {
      entry->second.ptx.assign(reinterpret_cast<const char*>(source.content.data()), source.content.size());
    }
    program->load(*device, entry->second);
  }
  return program;
}

std::unique_ptr<Program> adopt_module(CudaContext& context, ModuleResource module) {
  auto program = std::make_unique<CudaProgram>(context);
  program->add(context.likely_device(), std::move(module));
  return program;
}

std::unique_ptr<Kernel> adopt_function(CudaContext& context, CUfunction function) {
  Device& device = context.likely_device();
  const Current current(context.on(device).handle());
  const char* name = "a CUfunction";
  if (driver.function_name) check(driver.function_name(&name, function), "cuFuncGetName");
  return std::make_unique<CudaKernel>(std::vector{CudaKernel::Function(device, function, name)});
}

}  // namespace sluice::backend::cuda
