#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/access.hpp>
#include <sycl/detail/kernel_launch.hpp>

/// What the loops of a kernel ask of the runtime on the TBB device.
namespace sycl::detail {

/// Work-items [begin, end) of a range, or work-groups [begin, end) of an nd_range, by linear id.
struct host_span {
  static constexpr std::size_t every_item = ~std::size_t{0};

  std::size_t begin;
  std::size_t end;
  /// On a fiber: the one work-item of the work-group that it runs.
  std::size_t item = every_item;
};

/// One thread's part in a job.
class host_participant;

struct host_job {
  const void* closure;
  const launch_shape& shape;
  /// How many work-items or work-groups there are.
  std::size_t units;
  /// What a unit of this kernel took before, or zero. The runtime keeps it up to date.
  float& unit_cost;
  void (*run)(const host_job& job, void* partials, host_span span);

  /// Null without reductions. Sets up a thread's partial results and calls take_part with them.
  void (*with_partials)(const host_job& job, host_participant& participant) = nullptr;
  /// Folds a thread's partial results into the reduction variables. One thread calls it at a time.
  void (*merge)(const host_job& job, void* partials) = nullptr;
  bool may_use_fibers = false;
};

/// Runs every unit, on as many threads as pay. Rethrows what a work-item throws.
void run_host_job(const host_job& job);
void take_part(host_participant& participant, void* partials);

/// The running work-group's local memory.
extern __thread std::byte* host_local_memory __attribute__((tls_model("initial-exec")));

/// Returns when every unfinished work-item of the group has called it. The group's first call moves the
/// work-items after `item` to fibers, and the caller must then end the group with finish_work_group.
void suspend_work_item(std::size_t group, std::size_t item);
void finish_work_group();

/// Of the running work-group.
extern __thread std::uint32_t host_sub_group_size __attribute__((tls_model("initial-exec")));

/// Moves the work-items after `item` to fibers, as suspend_work_item does, but returns at once.
void join_sub_group(std::size_t group, std::size_t item);
/// Returns when every unfinished work-item of the sub-group has called it, with the `word` of that in `lane`.
std::uint32_t suspend_in_sub_group(std::uint32_t word, std::uint32_t lane) noexcept;

/// Where vector code keeps what the work-items of the running group need after a barrier.
void* work_group_frames(std::size_t bytes, std::size_t alignment);

/// The same for as long as a work-item runs, and different for all others that have begun and not ended.
const void* running_work_item() noexcept;

/// Once one has been made, the runtime runs the work-items of nd_range kernels one call at a time.
struct work_item_tracking {
  work_item_tracking() noexcept;
};

struct tracked_work_item {
  /// Null outside an nd_range kernel.
  const launch_shape* shape;
  std::size_t group;
  std::size_t item;
  std::size_t group_size;
  bool* synchronized;
};
/// Needs a work_item_tracking, unless the kernel comes from a device pass.
tracked_work_item get_tracked_work_item() noexcept;

/// Memory that lasts until the work-group ends.
void* allocate_for_work_group(std::size_t group, std::size_t bytes, std::size_t alignment);
/// The running work-group's instance of a static variable.
void* work_group_variable(const void* variable, std::size_t bytes, std::size_t alignment);

/// False if the object is known to lie in another address space, as the running work-item sees it.
bool may_lie_in(access::address_space space, const void* pointer) noexcept;

/// Memory that the work-items of a group share from one barrier until just after the next.
struct collective_slot {
  void* bytes;
  /// True for the first work-item that asks.
  bool fresh;
};
collective_slot get_collective_slot(std::size_t bytes);

}  // namespace sycl::detail
