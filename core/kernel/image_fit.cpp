#include "core/kernel/image_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/environment.hpp"
#include "support/log.hpp"

namespace sluice {
namespace {

bool has_intel_sub_groups(const backend::Device& device) {
  return device.platform().plugin().kind() == backend::Kind::level_zero ||
         std::ranges::count(device.info().extensions, "cl_intel_subgroups") != 0;
}

const char* missing_feature(std::uint64_t features, const backend::Device& device) {
  using namespace sycl::detail;
  const backend::DeviceInfo& info = device.info();
  if (!info.lacks_for_cpp_kernels.empty()) return info.lacks_for_cpp_kernels.c_str();
  if ((features & needs_fp64) != 0 && !info.fp64) return "aspect::fp64";
  if ((features & needs_fp16) != 0 && !info.fp16) return "aspect::fp16";
  if ((features & needs_atomic64) != 0 && !info.atomic64) return "aspect::atomic64";
  if ((features & needs_sub_groups) != 0 && !has_intel_sub_groups(device))
    return "sub-groups (cl_intel_subgroups)";
  return nullptr;
}

/// PTX for sm_90 runs on that and all later GPUs, for sm_100f on later ones of the family, and for sm_90a on
/// no other.
std::string obstacle_to_ptx(std::string_view ptx, std::uint32_t capability) {
  constexpr std::string_view directive = ".target sm_";
  const std::size_t at = ptx.find(directive);
  if (at == std::string_view::npos) return {};
  std::string_view name = ptx.substr(at + directive.size());
  name = name.substr(0, name.find_first_of(",\n"));
  std::uint32_t target = 0;
  std::from_chars(name.data(), name.data() + name.size(), target);
  const bool runs = name.ends_with('a')   ? capability == target
                    : name.ends_with('f') ? capability >= target && capability / 10 == target / 10
                                          : capability >= target;
  if (runs) return {};
  constexpr std::uint32_t oldest = 70;
  return fmt::format("its code is for sm_{}, and the GPU is sm_{}. {}", name, capability,
                     capability < oldest ? fmt::format("C++ kernels need sm_{}: use another device", oldest)
                                         : fmt::format("Compile it with --offload-arch=sm_{}", capability));
}

std::string obstacle_to_spirv(std::string_view module, std::uint32_t newest) {
  std::uint32_t version = 0;
  module.copy(reinterpret_cast<char*>(&version), sizeof version, sizeof version);
  if (version <= newest) return {};
  return fmt::format("its code is SPIR-V {}.{}, and the driver takes up to {}.{}", version >> 16,
                     version >> 8 & 0xff, newest >> 16, newest >> 8 & 0xff);
}

}  // namespace

std::string obstacle_to(const sycl::detail::code_image& image, const backend::Device& device) {
  if (const char* feature = missing_feature(image.features, device))
    return fmt::format("it needs {}, which the device lacks", feature);
  return image.target == sycl::detail::device_target::ptx
             ? obstacle_to_ptx(image.content, device.info().hardware.nvidia_compute_capability.value_or(0))
             : obstacle_to_spirv(image.content, device.info().spirv_version);
}

bool runs_machine_code(const backend::Device& device, std::uint64_t capability) {
  const auto own = device.info().hardware.nvidia_compute_capability.value_or(0);
  return own / 10 == capability / 10 && own >= capability;
}

bool takes_tuned_spirv(const backend::Device& device) {
  static const std::optional<bool> setting = []() -> std::optional<bool> {
    const std::optional<std::string> text = environment_keyword("SLUICE_SPIRV_CODE");
    if (text == "tuned" || text == "portable") return text == "tuned";
    if (text) log::warning("ignoring SLUICE_SPIRV_CODE=\"{}\": expected tuned or portable", *text);
    return std::nullopt;
  }();
  return setting.value_or(has_intel_sub_groups(device) &&
                          device.platform().info().name != "Portable Computing Language");
}

}  // namespace sluice
