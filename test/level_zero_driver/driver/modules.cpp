#include "modules.hpp"

#include <cstring>
#include <sstream>

namespace test_driver {
namespace {

/// A native binary is this word, which includes the format's version, and then the SPIR-V.
constexpr std::uint32_t native_tag = 0x31'42'5A'54;

struct BuildLog : Object {
  static constexpr const char* name = "build log";
  std::string text;
};

void check_options(const char* options) {
  std::istringstream words(options ? options : "");
  for (std::string word; words >> word;) {
    if (!word.starts_with("-ze-opt-") && word != "-g") throw std::runtime_error("unknown option " + word);
  }
}

void create_module(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t* given,
                   ze_module_handle_t* out, ze_module_build_log_handle_t* log_out) {
  const auto& description = typed(given, ZE_STRUCTURE_TYPE_MODULE_DESC);
  Device& target = get_device(device);
  get<Context>(context);
  require(!description.pConstants || description.pConstants->numConstants == 0,
          ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  std::vector<std::uint32_t> words((description.inputSize + 3) / 4);
  std::memcpy(words.data(), description.pInputModule, description.inputSize);
  if (description.format == ZE_MODULE_FORMAT_NATIVE) {
    require(words.size() > 1 && words.front() == native_tag, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    words.erase(words.begin());
  }

  std::vector<Signature> signatures;
  std::shared_ptr<opencl::Program> program;
  std::string log;
  try {
    const Unlocked unlocked;
    check_options(description.pBuildFlags);
    signatures = read_signatures(words);
    program = opencl::build(words);
  } catch (const std::runtime_error& error) {
    log = error.what();
  }

  auto& owner = get<Context>(context);
  if (log_out) {
    auto& build_log = create<BuildLog>(&owner);
    build_log.text = log;
    publish(build_log, log_out);
  }
  require(program != nullptr, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  auto& module = create<Module>(&owner, &target);
  module.spirv = std::move(words);
  module.signatures = std::move(signatures);
  module.program = std::move(program);
  publish(module, out);
}

void get_native_binary(ze_module_handle_t module, std::size_t* size, std::uint8_t* out) {
  std::vector<std::uint32_t> words = get<Module>(module).spirv;
  words.insert(words.begin(), native_tag);
  give_bytes(std::as_bytes(std::span(words)), size, out);
}

void get_kernel_names(ze_module_handle_t module, std::uint32_t* count, const char** names) {
  const auto& signatures = get<Module>(module).signatures;
  auto signature = signatures.begin();
  for (const char*& name : wanted(count, names, signatures.size())) name = (signature++)->name.c_str();
}

void get_log_text(ze_module_build_log_handle_t log, std::size_t* size, char* out) {
  give_text(get<BuildLog>(log).text, size, out);
}

}  // namespace

extern "C" {

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t, ze_module_dditable_t* table) {
  table->pfnCreate = concurrent<create_module>;
  table->pfnDestroy = destroying<destroy_handle<Module, ze_module_handle_t>>;
  table->pfnGetNativeBinary = concurrent<get_native_binary>;
  table->pfnGetKernelNames = concurrent<get_kernel_names>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t, ze_module_build_log_dditable_t* table) {
  table->pfnDestroy = destroying<destroy_handle<BuildLog, ze_module_build_log_handle_t>>;
  table->pfnGetString = concurrent<get_log_text>;
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
