#pragma once

#include <map>
#include <unordered_set>

#include "backends/tbb/host_launch.hpp"
#include "core/checker/kernel_order.hpp"
#include "core/checker/region.hpp"
#include "core/checker/strand.hpp"

namespace sluice::check {

/// A kernel while it runs: its work-items, and the memory that is its own.
class KernelRun final : public backend::KernelWatcher {
 public:
  /// Needs the Lock, and a free lane. The kernel's frames lie in `stack`.
  KernelRun(Cursor& cursor, Strand& command, sycl::detail::kernel_form form,
            const backend::HostLaunch& launch, Range stack);
  KernelRun(const KernelRun&) = delete;
  ~KernelRun();

  KernelOrder& order() { return order_; }
  const std::atomic<Epoch>& epoch() const { return epoch_; }

  void begin_item(std::size_t group, std::size_t item);
  /// Work-group memory that is no local accessor's. It lasts as long as the running work-group.
  void add_group_memory(Range range, Line line);

  /// Whether the address is in a frame of the running work-item.
  bool is_on_stack(Address address) const {
    const Address here = address_of(__builtin_frame_address(0));
    return holds({here, holds(thread_stack_, here) ? thread_stack_.end : fiber_top_}, address);
  }

  // These need the Lock.

  /// The local memory that has the address, or has it in a red zone; or null.
  Region* local_region_at(Address address) const;
  /// The memory around the address that the kernel may use though it is not followed; or an empty range.
  Range private_range_at(Address address) const;
  /// Keeps a region's shadow until the kernel has ended.
  void keep(std::shared_ptr<Region> region) { kept_.insert(std::move(region)); }

  void work_items_begin() override { order_.begin_items(); }
  void work_items_end() override { order_.end_items(); }
  void fiber_begins(const void* top) override;
  void pass(Barrier barrier, void (*suspend)(void* state), void* state) override;
  void lend(std::span<const std::byte> memory) override;

 private:
  struct GroupMemory {
    std::unique_ptr<Region> region;
    bool is_in_use;
  };

  static KernelOrder begin_task(Cursor& cursor, Strand& command, sycl::detail::kernel_form form,
                                const backend::HostLaunch& launch, TaskNumber& task);
  Range static_range_at(Address address) const;

  TaskNumber task_ = 0;
  KernelOrder order_;
  const backend::HostLaunch& launch_;
  const Range thread_stack_;
  Address fiber_top_ = 0;
  std::atomic<Epoch> epoch_ = outdate_caches();

  /// With its red zones.
  Range local_memory_;
  std::vector<std::unique_ptr<Region>> local_accessors_;
  std::map<std::pair<Address, Address>, GroupMemory> group_memory_;
  /// The ends of what the runtime has lent it or it has allocated, by their beginnings.
  std::map<Address, Address> lent_;
  Range last_lent_;
  std::unordered_set<std::shared_ptr<Region>> kept_;
};

}  // namespace sluice::check
