#include "backends/level_zero/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/checks.hpp"

namespace sluice::backend::level_zero {

ZeProgram::ZeProgram(ze_context_handle_t context, const ProgramSource& source,
                     std::span<Device* const> devices) {
  for (const Device* device : devices) check_language(source.language, *device);
  if (source.content.empty()) throw Error(Fault::build, "the module is empty");
  const std::string options = fmt::format("{}", fmt::join(source.options, " "));
  auto description = tagged<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.format =
      source.language == Language::spirv ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE;
  description.inputSize = source.content.size();
  description.pInputModule = reinterpret_cast<const std::uint8_t*>(source.content.data());
  description.pBuildFlags = options.c_str();

  for (Device* device : devices) {
    ze_module_handle_t module = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    const ze_result_t result = zeModuleCreate(context, ze(*device).handle(), &description, &module, &log);
    if (result == ZE_RESULT_SUCCESS) instances_.push_back({device, OwnedModule(module)});
    const OwnedBuildLog owned_log(log);
    const std::string text =
        log ? read_text("zeModuleBuildLogGetString", zeModuleBuildLogGetString, log) : "";
    check(result, "zeModuleCreate", "for {}\n{}", device->info().name, text);
    log_ += text;
  }
}

std::vector<std::string> ZeProgram::kernel_names() const {
  const auto names = list<const char*>("zeModuleGetKernelNames", nullptr, zeModuleGetKernelNames,
                                       instances_.front().handle.get());
  return {names.begin(), names.end()};
}

std::unique_ptr<Kernel> ZeProgram::kernel(const std::string& name) {
  auto description = tagged<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  description.pKernelName = name.c_str();
  auto kernel = std::make_unique<ZeKernel>();
  for (const auto& [device, module] : instances_) {
    ze_kernel_handle_t handle = nullptr;
    const ze_result_t result = zeKernelCreate(module.get(), &description, &handle);
    if (result == ZE_RESULT_ERROR_INVALID_KERNEL_NAME) return nullptr;
    check(result, "zeKernelCreate", "{}", name);
    kernel->add(device, OwnedKernel(handle));
  }
  return kernel;
}

std::vector<std::byte> ZeProgram::binary(const Device& device) const {
  ze_module_handle_t module = instance_for(device, instances_).handle.get();
  std::size_t size = 0;
  check(zeModuleGetNativeBinary(module, &size, nullptr), "zeModuleGetNativeBinary");
  std::vector<std::byte> bytes(size);
  check(zeModuleGetNativeBinary(module, &size, reinterpret_cast<std::uint8_t*>(bytes.data())),
        "zeModuleGetNativeBinary");
  return bytes;
}

}  // namespace sluice::backend::level_zero
