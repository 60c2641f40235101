#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "memory.hpp"
#include "ptx/execution.hpp"
#include "streams.hpp"

namespace cuda_test_driver {
namespace {

struct Module : Object {
  std::shared_ptr<Context> context;
  std::shared_ptr<ptx::Module> code;
  std::map<std::string, CUfunction> functions;
};

struct Function : Object {
  bool is_counted() const override { return false; }

  std::shared_ptr<Context> context;
  std::shared_ptr<ptx::Module> code;
  const ptx::Kernel* kernel = nullptr;
  std::size_t most_dynamic_bytes = 0;
};

struct Unloadable {
  CUresult result;
  std::string log;
};

std::shared_ptr<ptx::Module> read_image(const char* image, const Gpu& gpu) {
  if (std::strncmp(image, ELFMAG, SELFMAG) == 0) {
    Elf64_Ehdr header;
    std::memcpy(&header, image, sizeof header);
    const unsigned capability =
        (header.e_ident[EI_ABIVERSION] < 8 ? header.e_flags : header.e_flags >> 8) & 0xff;
    throw Unloadable{CUDA_ERROR_INVALID_IMAGE,
                     "the test driver runs no machine code for sm_" + std::to_string(capability)};
  }
  std::shared_ptr<ptx::Module> code;
  try {
    code = ptx::parse(image);
  } catch (const std::exception& error) {
    throw Unloadable{CUDA_ERROR_INVALID_PTX, error.what()};
  }
  if (code->capability > gpu.capability)
    throw Unloadable{CUDA_ERROR_INVALID_PTX, "the PTX is for a newer GPU"};
  for (const auto& [name, kernel] : code->kernels) {
    if (kernel.parameter_bytes > (code->version < 8.05 ? 4352 : 32764) ||
        kernel.shared_bytes > default_shared_bytes)
      throw Unloadable{CUDA_ERROR_INVALID_PTX, name + " has too many parameters or too much shared data"};
  }
  return code;
}

void write_log(const std::string& text, unsigned count, const CUjit_option* options, void* const* values) {
  char* log = nullptr;
  std::size_t room = 0;
  for (unsigned index = 0; index < count; ++index) {
    if (options[index] == CU_JIT_ERROR_LOG_BUFFER) log = static_cast<char*>(values[index]);
    if (options[index] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
      room = reinterpret_cast<std::size_t>(values[index]);
  }
  if (log) std::snprintf(log, room, "%s", text.c_str());
}

void run_kernel(const Function& function, ptx::Launch launch) {
  std::vector<std::shared_ptr<Allocation>> reached;
  launch.find_region = [&](std::uint64_t address) -> ptx::Region {
    const std::lock_guard lock(state_mutex());
    const auto allocation = find_allocation(address);
    if (!allocation || !allocation->is_reached_by(*function.context)) return {};
    reached.push_back(allocation);
    return {allocation->address, allocation->bytes, allocation->storage};
  };
  const RunningKernel running(*function.context->gpu);
  try {
    const Unlocked unlocked;
    ptx::run(*function.code, *function.kernel, launch);
  } catch (const ptx::Fault& fault) {
    function.context->fault =
        fault.kind == ptx::Fault::Kind::address ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_LAUNCH_FAILED;
    if (fault.kind != ptx::Fault::Kind::trap) report_violation(fault.what);
  }
}

}  // namespace

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned count, CUjit_option* options,
                            void** values) {
  return enter([&] {
    const auto module = std::make_shared<Module>();
    module->context = current_context();
    try {
      module->code = read_image(static_cast<const char*>(image), *module->context->gpu);
    } catch (const Unloadable& refusal) {
      write_log(refusal.log, count, options, values);
      throw Refusal{refusal.result};
    }
    publish(module, handle);
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return enter_surely([&] {
    for (const auto& [name, function] : get<Module>(handle)->functions) forget(function);
    forget(handle);
  });
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule from, const char* name) {
  return enter([&] {
    const auto module = get<Module>(from);
    forbid(module->context != current_context(), CUDA_ERROR_INVALID_CONTEXT,
           "a module is used in another context");
    const auto kernel = module->code->kernels.find(name);
    require(kernel != module->code->kernels.end(), CUDA_ERROR_NOT_FOUND);
    CUfunction& known = module->functions[name];
    if (!known) {
      const auto function = std::make_shared<Function>();
      function->context = module->context;
      function->code = module->code;
      function->kernel = &kernel->second;
      function->most_dynamic_bytes = default_shared_bytes - kernel->second.shared_bytes;
      publish(function, &known);
    }
    *handle = known;
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute key, CUfunction handle) {
  return enter([&] {
    const ptx::Kernel& kernel = *get<Function>(handle)->kernel;
    switch (key) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = static_cast<int>(kernel.most_threads); break;
      case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = static_cast<int>(kernel.local_bytes); break;
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = static_cast<int>(kernel.shared_bytes); break;
      default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
    }
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute key, int value) {
  return enter([&] {
    require(key == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_NOT_SUPPORTED);
    const auto function = get<Function>(handle);
    forbid(value < 0 || value + function->kernel->shared_bytes > most_shared_bytes, CUDA_ERROR_INVALID_VALUE,
           "a function is allowed more shared memory than there is");
    function->most_dynamic_bytes = value;
  });
}

/// Asking beyond the last is how their number is found.
CUresult cuFuncGetParamInfo(CUfunction handle, std::size_t index, std::size_t* offset, std::size_t* bytes) {
  return enter_surely([&] {
    const auto& parameters = get<Function>(handle)->kernel->parameters;
    require(index < parameters.size(), CUDA_ERROR_INVALID_VALUE);
    *offset = parameters[index].offset;
    *bytes = parameters[index].bytes;
  });
}

CUresult cuFuncGetName(const char** name, CUfunction handle) {
  return enter([&] { *name = get<Function>(handle)->kernel->name.c_str(); });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned dynamic_bytes,
                        CUstream on, void** arguments, void** extra) {
  return enter([&] {
    const auto function = get<Function>(handle);
    const auto stream = get_stream(on);
    forbid(function->context != current_context() || function->context != stream->context,
           CUDA_ERROR_INVALID_HANDLE, "a function is launched in another context");
    require(!extra, CUDA_ERROR_NOT_SUPPORTED);
    ptx::Launch launch{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_bytes, {}, {}};
    const auto fits = [](unsigned extent, unsigned limit) { return extent != 0 && extent <= limit; };
    forbid(!std::ranges::equal(launch.grid, max_grid, fits) ||
               !std::ranges::equal(launch.block, max_block, fits) ||
               std::size_t{block_x} * block_y * block_z > function->kernel->most_threads ||
               dynamic_bytes > function->most_dynamic_bytes,
           CUDA_ERROR_INVALID_VALUE, "a launch is beyond the limits of the GPU or the function");
    launch.parameters.resize(function->kernel->parameter_bytes);
    for (const auto& [offset, bytes] : function->kernel->parameters)
      std::memcpy(&launch.parameters[offset], *arguments++, bytes);
    stream->enqueue([function, launch] { run_kernel(*function, launch); });
  });
}

}  // extern "C"
}  // namespace cuda_test_driver
