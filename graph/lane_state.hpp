#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "support/assert.hpp"

namespace sluice::graph {

/// Numbers a lane's commands in the stream's order, from 1.
using Ticket = std::uint64_t;

/// How far a lane has got, and when it records a marker. A lane learns that commands have ended only at
/// markers, and they cost time, so it records one only where somebody may ask. Not thread-safe.
class LaneState {
 public:
  /// A lane marks, and looks for what has ended, at least once in this many commands.
  static constexpr Ticket housekeeping_interval = 64;

  /// What is known as a command is about to be enqueued.
  struct Next {
    /// Somebody may ask when the command before it ended.
    bool newest_is_of_interest = false;
    /// Nobody can have a marker recorded while the stream is blocked.
    bool may_block = false;
    bool is_timed = false;
  };
  enum class Coverage { unmarked, marked, retired };

  explicit LaneState(std::size_t depth) : depth_(depth) {}

  Ticket issued() const { return issued_; }
  Ticket retired() const { return retired_; }
  bool is_idle() const { return issued_ == retired_; }
  bool is_full() const { return issued_ - retired_ >= depth_; }
  bool has_unmarked() const { return marked_ != issued_; }
  bool is_due_for_housekeeping() const { return issued_ % housekeeping_interval == 0; }
  Coverage coverage_of(Ticket ticket) const {
    SLUICE_ASSERT(ticket <= issued_);
    return ticket <= retired_ ? Coverage::retired : ticket <= marked_ ? Coverage::marked : Coverage::unmarked;
  }

  bool marks_before(const Next& next) const {
    return has_unmarked() &&
           (marker_requested_ || next.newest_is_of_interest || next.may_block || next.is_timed || is_full());
  }
  Ticket issue() { return ++issued_; }
  /// From a thread that needs a marker while another has the stream.
  void request_marker() { marker_requested_ = true; }
  /// A marker now follows all commands.
  void mark() {
    marked_ = issued_;
    marker_requested_ = false;
  }
  /// The device has reached the marker at `ticket`.
  void retire(Ticket ticket) {
    SLUICE_ASSERT(retired_ < ticket && ticket <= marked_);
    retired_ = ticket;
  }

  void note_wait() { waited_for_ = true; }
  /// Before each command: whether a whole interval of them has just gone by with nobody waiting.
  bool begins_burst() { return is_due_for_housekeeping() && !std::exchange(waited_for_, false); }

  /// Wants the commands up to `ticket` seen to end. True if that takes a new watcher.
  bool watch(Ticket ticket) {
    if (ticket <= retired_) return false;
    watched_ = std::max(watched_, ticket);
    return !std::exchange(has_watcher_, true);
  }
  /// What the watcher waits for next: the oldest, which somebody may come to want. Nothing dismisses it.
  std::optional<Ticket> next_to_watch() {
    SLUICE_ASSERT(has_watcher_);
    has_watcher_ = retired_ < watched_;
    return has_watcher_ ? std::optional(retired_ + 1) : std::nullopt;
  }

 private:
  std::size_t depth_;
  Ticket issued_ = 0;
  Ticket marked_ = 0;
  Ticket retired_ = 0;
  Ticket watched_ = 0;
  bool marker_requested_ = false;
  bool has_watcher_ = false;
  bool waited_for_ = true;
};

/// Which of a queue's lanes takes a command that follows no other directly. Not thread-safe.
class LanePicker {
 public:
  /// The first lanes are for kernels and small copies; then come one for large uploads, and one for
  /// downloads.
  static constexpr std::size_t compute_lanes = 4;
  static constexpr std::size_t upload_lane = compute_lanes;
  static constexpr std::size_t download_lane = compute_lanes + 1;
  static constexpr std::size_t lanes = compute_lanes + 2;

  /// An idle lane, or else each in turn.
  template <class IsIdle>
  std::size_t for_computing(IsIdle is_idle) {
    const std::optional<std::size_t> idle = first_idle(is_idle);
    return idle ? *idle : turn_++ % compute_lanes;
  }

  /// For a download that the runtime emits, which should not queue behind one that waits for a long kernel.
  template <class IsIdle>
  static std::size_t for_awaited_download(IsIdle is_idle) {
    return is_idle(download_lane) ? download_lane : first_idle(is_idle).value_or(download_lane);
  }

 private:
  template <class IsIdle>
  static std::optional<std::size_t> first_idle(IsIdle is_idle) {
    for (std::size_t lane = 0; lane < compute_lanes; ++lane) {
      if (is_idle(lane)) return lane;
    }
    return std::nullopt;
  }

  std::size_t turn_ = 0;
};

}  // namespace sluice::graph
