#pragma once

#include <cstddef>

/// What the kernel language hands to the runtime for one launch of a C++ kernel.
namespace sycl::detail {

/// In SYCL's order: the last of the `dimensions` extents varies fastest. The others are 1.
struct launch_shape {
  int dimensions = 1;
  std::size_t global[3] = {1, 1, 1};
  /// All zero unless the kernel has work-groups.
  std::size_t local[3] = {0, 0, 0};
  std::size_t offset[3] = {0, 0, 0};
  /// The sum of the command group's local accessors; the handler fills it in.
  std::size_t local_memory_bytes = 0;
};

/// One constant for each kernel of the program.
struct kernel_type {
  /// Text that contains the kernel's name: see kernel_display_name in core/kernel/name.hpp.
  const char* (*raw_name)();
  /// Runs the whole launch on the TBB device, called from inside the arena. An empty range gets here too.
  void (*run_on_host)(const void* closure, const launch_shape& shape);
};

}  // namespace sycl::detail
