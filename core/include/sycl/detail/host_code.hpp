#pragma once

#include <cstddef>
#include <cstdint>

/// The form in which sluice-c++ hands the runtime its code for the TBB device.
namespace sycl::detail {

struct host_job;
struct host_span;

inline constexpr std::uint32_t host_sub_group_sizes[] = {1, 8, 16, 32};
/// For a kernel of sluice-c++'s that asks for no size. Kokkos counts on the largest, and code that came from
/// CUDA on a warp. Other compilers' kernels have sub-groups of one.
inline constexpr std::uint32_t default_sub_group_size = 32;

/// When a variant of a kernel may run.
struct host_code_traits {
  /// The processor must have vector registers this wide.
  std::uint32_t vector_bits = 0;
  /// How many work-items it runs at once.
  std::uint32_t lanes = 1;
  /// Launches with shorter rows are left to a later variant.
  std::uint32_t shortest_row = 0;
  /// Not zero if global ids must be below 2^31.
  std::uint32_t needs_small_ids = 0;
  /// For vector code: not zero if a work-group could wait for another.
  std::uint32_t watches_other_groups = 0;
  /// What its variables of work-group scope take. They lie just below the local accessors.
  std::uint32_t group_variable_bytes = 0;
};

/// One variant of a kernel.
struct host_code {
  /// As on other devices.
  const char* symbol;
  /// Stands in for `host_job::run`.
  void (*run)(const host_job* job, void* partials, const host_span* span);
  host_code_traits traits;
};

/// A translation unit's variants, sorted by symbol. Each kernel's best comes first.
struct host_code_table {
  const host_code* rows;
  std::size_t count;
  /// What the link step made of the kernels that call SYCL_EXTERNAL functions of other files; or null.
  const host_code_table* linked;
};

inline constexpr char host_code_symbol[] = "__sluice_host_code";

/// What a kernel calls where an assertion fails, or where it would abort. Throws errc::kernel.
[[noreturn]] void fail_work_item(const char* message);
inline constexpr char fail_work_item_symbol[] = "_ZN4sycl6detail14fail_work_itemEPKc";

}  // namespace sycl::detail
