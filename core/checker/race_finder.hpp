#pragma once

#include <array>
#include <functional>

#include "core/checker/access_lists.hpp"
#include "core/checker/kernel_order.hpp"
#include "core/checker/region.hpp"
#include "core/checker/strand.hpp"

namespace sluice::check {

/// Compares one thread's accesses with the shadow, and enters them there.
class RaceFinder {
 public:
  /// `acting` gives the thread's strand, under the Lock.
  RaceFinder(const Cursor& cursor, std::function<Strand&()> acting)
      : cursor_(cursor), acting_(std::move(acting)) {}

  /// For another command, or with null for host code.
  void reset(KernelOrder* kernel);

  /// The access lies within the window, which has a region.
  void check(const Access& access, const Window& window);
  void check_free(Region& region, Mark free, Mark horizon);
  void pass_fence();

 private:
  /// Of an earlier access, to the one being checked.
  enum class Relation { before, rival_in_kernel, rival_task };

  /// One access on its way through the cells.
  struct Visit {
    Region& region;
    Mark horizon;
    Party party;
  };
  /// The last few ranges of stamps that were looked up.
  class RecentTasks {
   public:
    const Range* find(Stamp stamp) const;
    void add(Range stamps) { ranges_[added_++ % ranges_.size()] = stamps; }

   private:
    std::array<Range, 4> ranges_{};
    std::size_t added_ = 0;
  };
  struct Addition {
    AccessLists::Entry entry{};
    AccessLists::List list = 0;
  };

  Relation relation_of(Mark mark, Mark horizon);
  Relation look_up(Stamp stamp);
  void compare(const Visit& visit, Party earlier, Relation relation, std::size_t offset);
  void compare_with_list(const Visit& visit, AccessLists::List list, std::size_t offset);
  void check_cell(const Visit& visit, Cell& cell, SharedWord& list, std::size_t offset);
  void add_to_list(Cell& cell, SharedWord& list, Mark mark, bool writes);
  void check_value(const Visit& visit, const Access& access);
  void acquire_from_other_tasks();

  const Cursor& cursor_;
  const std::function<Strand&()> acting_;
  KernelOrder* kernel_ = nullptr;

  RecentTasks before_;
  /// May be out of date, so a race is looked up again before it is reported.
  RecentTasks rivals_;
  /// Cells that have the same history get the same list, and a list of earlier tasks is searched once.
  std::array<Addition, 8> additions_{};
  AccessLists::List harmless_list_ = 0;
  /// The earlier task and the lines of the race that was reported last.
  std::array<Mark, 2> last_race_{};
  /// An atomic read has seen what a rival task wrote atomically.
  bool has_signal_ = false;
  bool has_fenced_ = false;
};

}  // namespace sluice::check
