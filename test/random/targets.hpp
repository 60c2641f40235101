#pragma once

#include <cstdint>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <sycl/sycl.hpp>

/// The queues that random programs run on.
namespace random_programs {

using Word = std::uint32_t;

/// A row is a multiple of every device's sub-buffer alignment.
constexpr std::size_t columns = 128;
constexpr std::size_t rows = 8;

/// Does not commute unless `keep` is 1, so a lost, repeated or reordered command shows.
constexpr Word blend(Word old, Word source, Word keep, Word salt) { return old * keep + source + salt; }

struct Target {
  sycl::queue queue;
  /// Absent on the TBB device, which runs a C++ kernel.
  std::optional<sycl::kernel> kernel;
};

inline sycl::kernel build_blend(const sycl::context& context) {
  namespace compiler = sycl::ext::oneapi::experimental;
  const auto build = [&](compiler::source_language language, const auto& source) {
    return compiler::build(compiler::create_kernel_bundle_from_source(context, language, source))
        .ext_oneapi_get_kernel("blend");
  };
  const std::string body =
      "to[to_first + at] = (keep ? to[to_first + at] * keep : 0u) + from[from_first + at] + salt; }";
  const std::string scalars = "unsigned to_first, unsigned from_first, unsigned keep, unsigned salt) {";
  if (context.get_backend() == sycl::backend::opencl) {
    return build(compiler::source_language::opencl,
                 "kernel void blend(global unsigned* to, global const unsigned* from, " + scalars +
                     "unsigned at = get_global_id(1) * 128 + get_global_id(0);" + body);
  }
#ifdef SLUICE_TEST_SPIRV
  if (context.get_backend() == sycl::backend::ext_oneapi_level_zero) {
    std::ifstream file(SLUICE_TEST_SPIRV, std::ios::binary);
    std::vector<std::byte> module;
    for (char byte = 0; file.get(byte);) module.push_back(static_cast<std::byte>(byte));
    return build(compiler::source_language::spirv, module);
  }
#endif
  return build(compiler::source_language::cuda,
               "extern \"C\" __global__ void blend(unsigned* to, const unsigned* from, " + scalars +
                   "unsigned at = (blockIdx.y * blockDim.y + threadIdx.y) * 128 + blockIdx.x * blockDim.x + "
                   "threadIdx.x;" +
                   body);
}

/// Two contexts for each device, one of them with the platform's other devices. Each has an out-of-order
/// queue and an in-order one.
inline std::vector<Target> targets_on(const std::vector<sycl::device>& devices) {
  std::vector<Target> targets;
  for (const sycl::device& device : devices) {
    for (const sycl::context& context : {sycl::context(device), sycl::queue(device).get_context()}) {
      std::optional<sycl::kernel> kernel;
      if (device.get_backend() != sycl::backend::ext_sluice_tbb) kernel = build_blend(context);
      targets.push_back({sycl::queue(context, device), kernel});
      targets.push_back({sycl::queue(context, device, sycl::property::queue::in_order()), kernel});
    }
  }
  return targets;
}

}  // namespace random_programs
