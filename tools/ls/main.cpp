// sluice-ls: the devices that a SYCL program would see.

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sycl/detail/aspect_name.hpp>
#include <sycl/ext/oneapi/experimental/kernel_compiler.hpp>
#include <sycl/ext/sluice/backends.hpp>

namespace {

namespace info = sycl::info::device;
using sycl::ext::oneapi::experimental::source_language;

/// As ONEAPI_DEVICE_SELECTOR spells it.
const char* type_of(const sycl::device& device) {
  if (device.is_cpu()) return "cpu";
  if (device.is_gpu()) return "gpu";
  return device.is_accelerator() ? "fpga" : "custom";
}

std::vector<std::string_view> languages_of(const sycl::device& device) {
  std::vector<std::string_view> names;
  for (const auto& [language, name] : {std::pair{source_language::opencl, "OpenCL C"},
                                       {source_language::spirv, "SPIR-V"},
                                       {source_language::cuda, "CUDA C++"},
                                       {source_language::ptx, "PTX"}}) {
    if (device.ext_oneapi_can_build(language)) names.emplace_back(name);
  }
  if (names.empty()) names.emplace_back("nothing; it runs C++ kernels only");
  return names;
}

/// Empty for a device that may run them.
std::string_view why_no_cpp_kernels(const sycl::device& device) {
  if (device.get_backend() == sycl::backend::ext_sluice_tbb ||
      device.ext_oneapi_can_build(source_language::spirv) ||
      device.ext_oneapi_can_build(source_language::ptx))
    return "";
  return " (runs no C++ kernels: its driver takes neither SPIR-V nor PTX)";
}

void print_details(const sycl::device& device) {
  const auto row = [](std::string_view label, const auto& value) {
    fmt::print("    {:<17}{}\n", label, value);
  };
  std::vector<std::string_view> aspects;
  for (const sycl::aspect aspect : device.get_info<info::aspects>())
    aspects.emplace_back(sycl::detail::aspect_name(aspect));

  row("platform", device.get_platform().get_info<sycl::info::platform::name>());
  row("vendor", device.get_info<info::vendor>());
  row("version", device.get_info<info::version>());
  row("driver", device.get_info<info::driver_version>());
  row("compute units", device.get_info<info::max_compute_units>());
  row("global memory", fmt::format("{} MiB", device.get_info<info::global_mem_size>() >> 20));
  row("local memory", fmt::format("{} KiB", device.get_info<info::local_mem_size>() >> 10));
  row("work-group size", device.get_info<info::max_work_group_size>());
  row("sub-group sizes", fmt::to_string(fmt::join(device.get_info<info::sub_group_sizes>(), ", ")));
  row("builds", fmt::to_string(fmt::join(languages_of(device), ", ")));
  row("aspects", fmt::to_string(fmt::join(aspects, " ")));
}

/// Returns how many devices it printed.
std::size_t list_devices(bool verbose) {
  std::size_t count = 0;
  for (const auto& backend : sycl::ext::sluice::list_backends()) {
    for (const auto& [device, index] : backend.devices) {
      fmt::print("[{0}:{1}][{0}:{2}] {3}{4}\n", backend.name, type_of(device), index,
                 device.get_info<info::name>(), why_no_cpp_kernels(device));
      if (verbose) print_details(device);
      ++count;
    }
    if (verbose && backend.devices.empty()) fmt::print("{}: absent: {}\n", backend.name, backend.why_absent);
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app(
      "Lists the devices that a SYCL program sees, as [backend:type][backend:index] name.\n"
      "Either bracket's content is a term for ONEAPI_DEVICE_SELECTOR.",
      "sluice-ls");
  bool verbose = false;
  app.add_flag("-v,--verbose", verbose, "Describe each device, and say why a backend is absent");
  app.set_version_flag("--version", "sluice-ls " SLUICE_LS_VERSION);
  CLI11_PARSE(app, argc, argv);

  try {
    if (list_devices(verbose) == 0) {
      fmt::print(stderr, "sluice-ls: ONEAPI_DEVICE_SELECTOR leaves no device{}\n",
                 verbose ? "" : "; --verbose says why");
    }
    return 0;
  } catch (const sycl::exception& error) {
    fmt::print(stderr, "sluice-ls: {}\n", error.what());
    return 1;
  }
}
