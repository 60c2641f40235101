#include "backends/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "backends/cuda/library.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice::backend::cuda {
namespace {

// clang-format off
#define SLUICE_NVRTC_FUNCTIONS(X)                                                                           \
  X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetErrorString)                \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX)                         \
  X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)            \
  X(nvrtcVersion)
// clang-format on

struct Nvrtc {
#define SLUICE_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(*-macro-parentheses)
  SLUICE_NVRTC_FUNCTIONS(SLUICE_DECLARE)
#undef SLUICE_DECLARE
  /// The toolkit's headers, such as cuda_fp16.h.
  std::filesystem::path include_directory;
};

void* open_nvrtc() {
  const std::string toolkit =
      environment_text("CUDA_HOME").value_or(environment_text("CUDA_PATH").value_or("/usr/local/cuda"));
  for (const std::string& folder : {std::string(), toolkit + "/lib64/", toolkit + "/lib/"}) {
    for (const char* name : {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}) {
      if (void* library = dlopen((folder + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
    }
  }
  throw Error(Fault::unsupported, "libnvrtc is neither on the library path nor under " + toolkit);
}

const Nvrtc* load_nvrtc() try {
  void* library = open_nvrtc();
  Nvrtc nvrtc;
#define SLUICE_LOAD(function) require(library, #function, nvrtc.function);
  SLUICE_NVRTC_FUNCTIONS(SLUICE_LOAD)
#undef SLUICE_LOAD
  Dl_info file{};
  dladdr(reinterpret_cast<void*>(nvrtc.nvrtcCreateProgram), &file);
  const std::filesystem::path folder = std::filesystem::path(file.dli_fname).parent_path();
  nvrtc.include_directory = folder / ".." / "include";

  // NVRTC looks for its other half on the library path alone, unless that is loaded already.
  int major = 0;
  int minor = 0;
  nvrtc.nvrtcVersion(&major, &minor);
  dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  return new Nvrtc(nvrtc);
} catch (const Error& error) {
  log::info("CUDA C++ cannot be compiled: {}", error.what());
  return nullptr;
}

const Nvrtc* loaded_nvrtc() {
  static const Nvrtc* const nvrtc = load_nvrtc();
  return nvrtc;
}

/// Machine code where NVRTC knows the device, since an older driver refuses a newer compiler's PTX.
std::string architecture_option(const Nvrtc& nvrtc, int architecture) {
  int count = 0;
  nvrtc.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtc.nvrtcGetSupportedArchs(known.data());
  std::erase_if(known, [&](int candidate) { return candidate > architecture; });
  const int nearest = known.empty() ? architecture : std::ranges::max(known);
  return fmt::format("--gpu-architecture={}_{}", nearest == architecture ? "sm" : "compute", nearest);
}

std::vector<std::string> options_for(const Nvrtc& nvrtc, const ProgramSource& source, int architecture) {
  std::vector<std::string> options = source.options;
  const auto names_architecture = [](const std::string& option) {
    return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
  };
  if (std::ranges::none_of(options, names_architecture))
    options.push_back(architecture_option(nvrtc, architecture));
  if (std::error_code error; exists(nvrtc.include_directory / "cuda_fp16.h", error)) {
    options.push_back("--include-path=" + nvrtc.include_directory.string());
  }
  return options;
}

template <class GetSize, class Get>
std::string output_of(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t bytes = 0;
  if (get_size(program, &bytes) != NVRTC_SUCCESS) return {};
  std::string output(bytes, '\0');
  return bytes != 0 && get(program, output.data()) == NVRTC_SUCCESS ? output : std::string();
}

}  // namespace

bool has_nvrtc() { return loaded_nvrtc() != nullptr; }

Compiled compile_cuda(const ProgramSource& source, int architecture) {
  const Nvrtc& nvrtc = *loaded_nvrtc();
  const auto check_call = [&](nvrtcResult status, const char* call, const std::string& log) {
    if (status == NVRTC_SUCCESS) return;
    throw Error(Fault::build,
                fmt::format("{} failed with {}\n{}", call, nvrtc.nvrtcGetErrorString(status), log), status);
  };

  const std::string text(reinterpret_cast<const char*>(source.content.data()), source.content.size());
  std::vector<const char*> header_texts;
  std::vector<const char*> header_names;
  for (const ProgramSource::Header& header : source.headers) {
    header_texts.push_back(header.text.c_str());
    header_names.push_back(header.name.c_str());
  }
  nvrtcProgram program = nullptr;
  check_call(
      nvrtc.nvrtcCreateProgram(&program, text.c_str(), "source.cu", static_cast<int>(header_texts.size()),
                               header_texts.data(), header_names.data()),
      "nvrtcCreateProgram", {});
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&program,
                                                                                 nvrtc.nvrtcDestroyProgram);

  const std::vector<std::string> options = options_for(nvrtc, source, architecture);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);
  const nvrtcResult status =
      nvrtc.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  std::string log = output_of(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
  std::erase(log, '\0');
  check_call(status, "nvrtcCompileProgram", log);
  return {output_of(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX),
          output_of(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), log};
}

}  // namespace sluice::backend::cuda
