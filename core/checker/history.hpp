#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "core/checker/clock.hpp"
#include "core/checker/work_items.hpp"
#include "graph/observer.hpp"

namespace sluice::check {

/// A command, as reports name it.
struct CommandName {
  std::string label;
  graph::CommandId id;
  graph::CommandKind kind;
  Line submitted;
};

struct Task {
  TaskNumber number;
  /// Those that it has taken so far; only its first while a kernel runs.
  Range stamps;
  /// Every stamp of the first lane below this one is of an earlier task.
  Stamp floor;
  /// Null for a thread of the host.
  std::shared_ptr<const CommandName> command;
  /// Null unless it is a kernel.
  std::shared_ptr<const WorkItems> work_items = nullptr;
};

/// Hands out stamps, and remembers whose they are for the latest tasks. Needs the Lock.
class History {
 public:
  static History& instance();

  /// A task of one stamp. The reference lasts until the next task begins.
  const Task& begin_brief(std::shared_ptr<const CommandName> command);
  /// A kernel has its lane to itself until end_kernel, so its stamps are consecutive.
  bool can_begin_kernel() const;
  Task& begin_kernel(std::shared_ptr<const CommandName> command);
  void end_kernel(TaskNumber kernel, Stamp end);

  TaskNumber tasks_begun() const { return oldest_ + tasks_.size(); }
  /// Null if it has been forgotten.
  const Task* find(Stamp stamp) const;
  /// Every stamp below it is of a task that the clock has.
  Stamp horizon_of(const Clock& clock) const;

 private:
  struct Lane {
    Stamp next = 0;
    /// A kernel has it, whose first stamp is `next`.
    bool is_taken = false;
    std::deque<std::pair<Stamp, TaskNumber>> tasks;
  };

  History();
  static bool is_free(const Lane& lane);
  Task& begin_task(Lane& lane, std::shared_ptr<const CommandName> command);

  /// Most programs only ever use the first. Kernels leave the last to brief tasks.
  std::array<Lane, stamp_lanes> lanes_;
  TaskNumber oldest_ = 0;
  std::deque<Task> tasks_;
};

}  // namespace sluice::check
