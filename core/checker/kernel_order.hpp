#pragma once

#include <memory>
#include <unordered_map>

#include "backends/tbb/kernel_watcher.hpp"
#include "core/checker/cursor.hpp"
#include "core/checker/reports.hpp"
#include "core/checker/stamp_set.hpp"
#include "core/checker/work_items.hpp"

namespace sluice::check {

/// The order among the work-items of a running kernel, which barriers and atomics give. It keeps the thread's
/// cursor at the work-item that runs.
class KernelOrder {
 public:
  using Barrier = backend::KernelWatcher::Barrier;

  /// Where a work-item stood when it reached a barrier.
  struct Arrival {
    Barrier barrier;
    std::size_t item;
    Stamp row;
    std::uint64_t round;
  };

  /// The stamp before `items.first()` is for what the kernel does before its work-items.
  KernelOrder(Cursor& cursor, std::shared_ptr<WorkItems> items, std::size_t sub_group_size);

  Stamp first() const { return items_->first() - 1; }
  /// After the last that has been used.
  Stamp end() const { return std::max(end_, stamp_of(cursor_.own) + 1); }
  bool has(Stamp stamp) const { return stamp >= first() && stamp < end(); }

  /// For one of the kernel's stamps.
  bool is_before(Stamp stamp) const;
  Rivals rivals_with(Stamp stamp) const;

  void begin_items();
  void end_items();
  /// True for the first of a work-group.
  bool begin_item(std::size_t group, std::size_t item);
  void begin_phase(std::size_t items);

  Arrival arrive(Barrier barrier, Line line);
  void resume(const Arrival& arrival);

  /// An atomic write that follows a fence, or is not relaxed, passes on what its work-item knows. An atomic
  /// read brings that to its work-group, once there has been such a fence or operation.
  void pass_atomic(Address address, Operation operation);
  void pass_fence();
  bool has_fenced();

 private:
  /// Those that have reached a barrier, and wait for the others.
  struct Gathering {
    std::uint64_t round = 0;
    std::size_t count = 0;
    Mark first = 0;
    /// The work-item that should come next, unless one has been missed.
    std::size_t expected = 0;
  };
  /// Of a work-group, or in a range of one work-item.
  struct Knowledge {
    Stamp owner = 0;
    bool has_fenced = false;
    StampSet acquired = {};
    StampSet awaiting_fence = {};
  };

  void move_to(Stamp row, std::size_t item);
  void begin_interval(std::size_t rows);
  void check_arrivals(const Gathering& gathering, Barrier barrier, std::size_t end) const;
  Gathering& gathering_for(Barrier barrier) {
    return barrier == Barrier::work_group ? of_group_ : of_sub_group_;
  }
  Stamp knowledge_owner() const { return items_->has_groups() ? group_first_ : stamp_of(cursor_.own); }
  Knowledge& knowledge();

  Cursor& cursor_;
  const std::shared_ptr<WorkItems> items_;
  const std::size_t sub_group_size_;
  bool in_items_ = false;
  Stamp end_;

  std::size_t group_ = SIZE_MAX;
  std::size_t item_ = 0;
  Stamp group_first_ = 0;
  /// The first row since the work-group's latest barrier, and the running work-item's row.
  Stamp interval_ = 0;
  Stamp row_ = 0;
  Gathering of_group_;
  Gathering of_sub_group_;

  Knowledge knowledge_;
  /// By some bits of the atomic object's address.
  std::unordered_map<std::uint16_t, StampSet> released_;
};

}  // namespace sluice::check
