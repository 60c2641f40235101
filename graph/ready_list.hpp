#pragma once

#include <algorithm>

#include "graph/command.hpp"

namespace sluice::graph {

/// A graph's ready commands, oldest first, and the count of the tasks that are to run them. Not thread-safe.
///
/// A task takes its command from here only when it starts. So a waiting thread can run its own command, and
/// no chain is left for the end, as it would be by a worker that takes its newest task first.
class ReadyList {
 public:
  enum class Source {
    /// A thread that may well submit more at once, or wait.
    submitter,
    /// A thread that has run another command.
    predecessor,
  };
  /// For the caller to start.
  struct Tasks {
    std::size_t count = 0;
    /// How long each waits before it takes a command.
    Timestamp delay_ns = 0;
  };
  enum class Condition { dormant, quiet, moving, neglected };

  /// A worker runs a brief command sooner than a thread submits the next, so each would cost that thread a
  /// task. Its task therefore holds back, and finds several commands, or none if the thread has waited.
  static constexpr Timestamp submitters_head_start_ns = 8000;
  static constexpr int quiet_reviews_until_dormant = 50;

  explicit ReadyList(std::size_t slots) : slots_(slots) {}

  /// True if that wakes a dormant list, which then needs reviews.
  bool add(Command& command) {
    SLUICE_ASSERT(command.phase() == Phase::ready && !command.listed.load(std::memory_order_relaxed));
    commands_.push_back(command);
    command.listed.store(true, std::memory_order_relaxed);
    return std::exchange(quiet_reviews_, 0) == quiet_reviews_until_dormant;
  }

  bool remove(Command& command) {
    if (!command.listed.load(std::memory_order_relaxed)) return false;
    commands_.erase(commands_.iterator_to(command));
    command.listed.store(false, std::memory_order_relaxed);
    moved_ = true;
    return true;
  }

  /// While commands are ready, a task is to come. Only threads in the arena pay for more than one.
  Tasks tasks_due(Source source) {
    const bool paced = source == Source::submitter && slots_ > 1;
    const std::size_t wanted = std::min(commands_.size(), paced ? 1 : slots_);
    const Tasks due{wanted - std::min(wanted, unstarted_), paced ? submitters_head_start_ns : 0};
    unstarted_ += due.count;
    return due;
  }

  void note_task_started() {
    SLUICE_ASSERT(unstarted_ > 0);
    --unstarted_;
  }
  /// Null if there is none.
  Command* take_oldest() {
    Command* oldest = commands_.empty() ? nullptr : &commands_.front();
    if (oldest) remove(*oldest);
    return oldest;
  }

  /// What has happened since the last review. Commands are neglected if they were there then, and none has
  /// gone.
  Condition review() {
    const bool waited = std::exchange(had_commands_, !commands_.empty());
    if (std::exchange(moved_, false)) return Condition::moving;
    if (had_commands_) return waited ? Condition::neglected : Condition::moving;
    return ++quiet_reviews_ == quiet_reviews_until_dormant ? Condition::dormant : Condition::quiet;
  }

 private:
  bool moved_ = false;
  bool had_commands_ = false;
  int quiet_reviews_ = quiet_reviews_until_dormant;
  CommandList commands_;
  std::size_t unstarted_ = 0;
  std::size_t slots_;
};

}  // namespace sluice::graph
