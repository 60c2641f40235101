#pragma once

#include <cstddef>

#include <sycl/detail/host_code.hpp>

/// What the kernel language hands to the runtime for one launch of a C++ kernel.
namespace sycl::detail {

/// In SYCL's order: the last of the `dimensions` extents varies fastest. The others are 1.
struct launch_shape {
  int dimensions = 1;
  /// A hierarchical launch that gives only the number of its work-groups; `local` is all ones.
  bool local_is_open = false;
  std::size_t global[3] = {1, 1, 1};
  /// All zero unless the kernel has work-groups.
  std::size_t local[3] = {0, 0, 0};
  std::size_t offset[3] = {0, 0, 0};
  /// The sum of the command group's local accessors; the handler fills it in.
  std::size_t local_memory_bytes = 0;
};

enum class kernel_form { single_task, range, nd_range, hierarchical };

/// The runtime's record of a kernel that has device code.
class device_kernel;

struct specialization_block;

/// One constant for each kernel of the program.
struct kernel_type {
  /// Text that contains the kernel's name: see kernel_display_name in core/kernel/name.hpp.
  /// It is `&raw_kernel_name<Name>`.
  const char* (*raw_name)();
  /// Runs the whole launch on the TBB device, called from inside the arena. An empty range gets here too.
  void (*run_on_host)(const void* closure, const launch_shape& shape);

  kernel_form form = kernel_form::single_task;
  /// Finds the place for specialization constants in a closure; null unless the kernel takes a
  /// kernel_handler.
  specialization_block& (*specializations)(void* closure) = nullptr;
  /// Set while the kernel's device code is registered. It is not part of the constant, because of the copies
  /// that g++ and sluice-c++ made of one kernel_type the linker keeps either.
  mutable device_kernel* on_devices = nullptr;
};

/// Needs neither RTTI nor a complete type.
template <typename Name>
const char* raw_kernel_name() {
  return __PRETTY_FUNCTION__;
}

/// The version of the structures that these headers share with the library. It grows when one of them is
/// added or extended. A library reads its own version and every earlier one.
inline constexpr unsigned shared_structures_version = 2;

/// Lists a kernel among those of the program, for as long as the library that holds it is loaded.
class kernel_registration {
 public:
  /// Ends the process, with a message, if the library is older than `structures_version`.
  kernel_registration(const kernel_type& kernel, unsigned structures_version) noexcept;
  /// What objects call whose structures have version 1.
  explicit kernel_registration(const kernel_type& kernel) noexcept;
  kernel_registration(const kernel_registration&) = delete;
  kernel_registration& operator=(const kernel_registration&) = delete;
  ~kernel_registration();

 private:
  const kernel_type& kernel_;
};

/// What a kernel's reductions take of a device's scratch memory.
struct reduction_sizes {
  /// The totals of each work-group. Zero without reductions.
  std::size_t group_bytes;
  /// Totals that all groups combine into. A launch over an empty range sets them to the identity.
  std::size_t shared_bytes;
};

/// Gives a kernel the device code that sluice-c++ made for it.
class device_kernel_registration {
 public:
  /// `unit` is the code of the kernel's translation unit: see <sycl/detail/device_code.hpp>.
  /// `host_code` is null if it has none for the TBB device.
  device_kernel_registration(const kernel_type& kernel, const char* symbol, const char* unit,
                             std::size_t unit_bytes, reduction_sizes reductions,
                             const host_code_table* host_code) noexcept;
  /// What objects call that were compiled before the TBB device was a target. Their sub-groups are of one.
  device_kernel_registration(const kernel_type& kernel, const char* symbol, const char* unit,
                             std::size_t unit_bytes, std::size_t reduction_bytes) noexcept;
  device_kernel_registration(const device_kernel_registration&) = delete;
  device_kernel_registration& operator=(const device_kernel_registration&) = delete;
};

/// Called by the object that sluice-c++'s link step adds, for kernels that call SYCL_EXTERNAL functions.
void register_linked_code(const char* unit, std::size_t bytes);

/// Called for each device_global by the object that defines it. `initial` is null if it starts as zeros.
void register_device_global(const char* symbol, const void* variable, std::size_t bytes, const void* initial);

/// The argument that every kernel gets on a device, after its closure. Extents are in SYCL's order.
struct device_launch {
  std::size_t global[3];
  std::size_t offset[3];
  /// The work-group size that the kernel sees, which a hierarchical kernel may not be launched with.
  std::size_t local[3];
  std::size_t groups[3];
  /// Counters that are zero between launches; from `totals_offset`, the shared totals and those of each
  /// group.
  std::byte* reduction_scratch;
  /// The part of local memory that private_memory objects are taken from.
  std::size_t private_begin;
  std::size_t private_end;

  static constexpr std::size_t totals_offset = 256;
};

}  // namespace sycl::detail
