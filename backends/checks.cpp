#include "backends/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sluice::backend {
namespace {

/// In SYCL's order, as the user wrote them.
std::string extents_text(const std::array<std::size_t, 3>& extents, int dimensions) {
  return fmt::format("{{{}}}", fmt::join(extents.rend() - dimensions, extents.rend(), ", "));
}

std::string_view language_name(Language language) {
  switch (language) {
    case Language::opencl_c: return "OpenCL C";
    case Language::spirv: return "SPIR-V";
    case Language::cuda_cpp: return "CUDA C++";
    case Language::ptx: return "PTX";
    case Language::native_binary: break;
  }
  return "native binaries";
}

}  // namespace

void check_work_group(const Grid& grid, const std::array<std::size_t, 3>& local, std::string_view kernel,
                      std::size_t kernel_limit, const Device& device) {
  const DeviceInfo& info = device.info();
  const auto refusal = [&](const std::string& reason) {
    return Error(Fault::bad_work_group, fmt::format("kernel {} on {}: the work-group size {} {}", kernel,
                                                    info.name, extents_text(local, grid.dimensions), reason));
  };
  std::size_t items = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (local[axis] == 0 || grid.global[axis] % local[axis] != 0) {
      throw refusal("does not divide the range " + extents_text(grid.global, grid.dimensions));
    }
    if (local[axis] > info.max_work_item_sizes[axis]) {
      throw refusal("exceeds the device's limits " + extents_text(info.max_work_item_sizes, grid.dimensions));
    }
    items *= local[axis];
  }
  if (items > kernel_limit)
    throw refusal(fmt::format("exceeds the kernel's limit of {} work-items", kernel_limit));
}

void check_local_memory(std::size_t bytes, std::string_view kernel, const Device& device) {
  const DeviceInfo& info = device.info();
  if (bytes <= info.local_memory_bytes) return;
  throw Error(Fault::out_of_memory, fmt::format("kernel {} needs {} bytes of local memory; {} has {}", kernel,
                                                bytes, info.name, info.local_memory_bytes));
}

void check_argument_count(std::size_t given, std::size_t expected, std::string_view kernel) {
  if (given == expected) return;
  throw Error(Fault::bad_argument,
              fmt::format("kernel {} takes {} arguments, but {} were set", kernel, expected, given));
}

void check_allocation_size(std::size_t bytes, const Device& device) {
  const DeviceInfo& info = device.info();
  if (bytes <= info.max_allocation_bytes) return;
  throw Error(Fault::out_of_memory,
              fmt::format("cannot allocate {} bytes on {}, whose largest allocation is {} bytes", bytes,
                          info.name, info.max_allocation_bytes));
}

void check_language(Language language, const Device& device) {
  const DeviceInfo& info = device.info();
  if (std::ranges::find(info.languages, language) != info.languages.end()) return;
  throw Error(Fault::unsupported, fmt::format("{} cannot build {}", info.name, language_name(language)));
}

}  // namespace sluice::backend
