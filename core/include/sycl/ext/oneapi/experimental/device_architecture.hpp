#pragma once

#include <cstdint>

#include <sycl/detail/architectures.hpp>
#include <sycl/device.hpp>

// sycl_ext_oneapi_device_architecture.

namespace sycl::ext::oneapi::experimental {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SLUICE_INTEL(name, major, minor, revision)                 \
  intel_gpu_##name = sycl::detail::intel_gpu_number(major, minor), \
  intel_gpu_##major##_##minor##_##revision = intel_gpu_##name,
#define SLUICE_NVIDIA(capability) nvidia_gpu_sm_##capability = sycl::detail::nvidia_gpu_number(capability),
#define SLUICE_AMD(processor) amd_gpu_gfx##processor = sycl::detail::amd_gpu_number(0x##processor),
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
enum class architecture : std::uint64_t {
  unknown = 0,
  x86_64 = sycl::detail::architecture_number(sycl::detail::architecture_family::x86_64, 0),
  intel_cpu_spr = x86_64 + 1,
  intel_cpu_gnr = x86_64 + 2,
  SLUICE_INTEL_GPUS(SLUICE_INTEL)
  intel_gpu_bxt = intel_gpu_apl,
  intel_gpu_icl = intel_gpu_icllp,
  intel_gpu_jsl = intel_gpu_ehl,
  intel_gpu_tgl = intel_gpu_tgllp,
  intel_gpu_rpl_s = intel_gpu_adl_s,
  intel_gpu_dg2_g10 = intel_gpu_acm_g10,
  intel_gpu_dg2_g11 = intel_gpu_acm_g11,
  intel_gpu_dg2_g12 = intel_gpu_acm_g12,
  intel_gpu_mtl_s = intel_gpu_mtl_u,
  intel_gpu_arl_u = intel_gpu_mtl_u,
  intel_gpu_arl_s = intel_gpu_mtl_u,
  SLUICE_NVIDIA_GPUS(SLUICE_NVIDIA)
  nvidia_gpu_sm_90a = nvidia_gpu_sm_90 + 1,
  SLUICE_AMD_GPUS(SLUICE_AMD)
};
// clang-format on

#undef SLUICE_AMD
#undef SLUICE_NVIDIA
#undef SLUICE_INTEL

enum class arch_category {
  intel_gpu = static_cast<int>(sycl::detail::architecture_family::intel_gpu),
  nvidia_gpu = static_cast<int>(sycl::detail::architecture_family::nvidia_gpu),
  amd_gpu = static_cast<int>(sycl::detail::architecture_family::amd_gpu),
};

namespace info::device {
SLUICE_INFO_DESCRIPTOR(sycl::device, architecture, experimental::architecture);
}

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

using architecture = ext::oneapi::experimental::architecture;
using arch_category = ext::oneapi::experimental::arch_category;

constexpr arch_category category_of(architecture arch) {
  return static_cast<arch_category>(static_cast<std::uint64_t>(arch) >> 32);
}

/// What this pass compiles kernels for. SPIR-V is for no architecture in particular.
#if defined(__SLUICE_SM__)
inline constexpr auto compiled_architecture =
    static_cast<architecture>(architecture_number(architecture_family::nvidia_gpu, __SLUICE_SM__));
#elif defined(__x86_64__) && !defined(__SLUICE_OFFLOAD__)
inline constexpr architecture compiled_architecture = architecture::x86_64;
#else
inline constexpr architecture compiled_architecture = architecture::unknown;
#endif

/// The rest of a chain of tests, none of which has held so far if it `IsOpen`.
template <bool IsOpen>
class architecture_chain {
  static constexpr architecture own = compiled_architecture;
  template <architecture Arch>
  static constexpr bool is_kin = own != architecture::unknown && category_of(Arch) == category_of(own);

  template <bool Holds, typename Function>
  static architecture_chain<IsOpen && !Holds> call_if([[maybe_unused]] Function& function) {
    if constexpr (IsOpen && Holds) function();
    return {};
  }

 public:
  template <architecture... Archs, typename Function>
  auto else_if_architecture_is(Function function) const {
    return call_if<((is_kin<Archs> && own == Archs) || ...)>(function);
  }
  template <arch_category... Categories, typename Function>
  auto else_if_architecture_is(Function function) const {
    return call_if<((category_of(own) == Categories) || ...)>(function);
  }
  template <architecture Arch, typename Function>
  auto else_if_architecture_is_lt(Function function) const {
    return call_if<(is_kin<Arch> && own < Arch)>(function);
  }
  template <architecture Arch, typename Function>
  auto else_if_architecture_is_le(Function function) const {
    return call_if<(is_kin<Arch> && own <= Arch)>(function);
  }
  template <architecture Arch, typename Function>
  auto else_if_architecture_is_gt(Function function) const {
    return call_if<(is_kin<Arch> && own > Arch)>(function);
  }
  template <architecture Arch, typename Function>
  auto else_if_architecture_is_ge(Function function) const {
    return call_if<(is_kin<Arch> && own >= Arch)>(function);
  }
  template <architecture First, architecture Last, typename Function>
  auto else_if_architecture_is_between(Function function) const {
    static_assert(category_of(First) == category_of(Last), "The two architectures must be of one family.");
    return call_if<(is_kin<First> && First <= own && own <= Last)>(function);
  }
  template <typename Function>
  void otherwise(Function function) const {
    call_if<true>(function);
  }
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <architecture... Archs, typename Function>
auto if_architecture_is(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is<Archs...>(function);
}
template <arch_category... Categories, typename Function>
auto if_architecture_is(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is<Categories...>(function);
}
template <architecture Arch, typename Function>
auto if_architecture_is_lt(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is_lt<Arch>(function);
}
template <architecture Arch, typename Function>
auto if_architecture_is_le(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is_le<Arch>(function);
}
template <architecture Arch, typename Function>
auto if_architecture_is_gt(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is_gt<Arch>(function);
}
template <architecture Arch, typename Function>
auto if_architecture_is_ge(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is_ge<Arch>(function);
}
template <architecture First, architecture Last, typename Function>
auto if_architecture_is_between(Function function) {
  return sycl::detail::architecture_chain<true>().else_if_architecture_is_between<First, Last>(function);
}

}  // namespace sycl::ext::oneapi::experimental
