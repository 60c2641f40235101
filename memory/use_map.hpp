#pragma once

#include <map>

#include "memory/range_set.hpp"
#include "memory/submission.hpp"

namespace sluice::memory {

/// For each byte of a memory object, its last writer and the readers since: what a new command must follow.
class UseMap {
 public:
  explicit UseMap(std::size_t bytes) { segments_[bytes]; }

  /// Adds the edges to `command` that `reason.range` calls for. A failed writer stops the command; a failed
  /// reader has harmed nothing.
  void order_after_writers(graph::Command& command, const graph::EdgeReason& reason);
  void order_after_readers(graph::Command& command, const graph::EdgeReason& reason);

  void add_reader(graph::Command& command, ByteRange range, Submission& submission);
  /// A reader that cuts no segment.
  void add_transfer(graph::Command& command, ByteRange range, Submission& submission);
  /// Before a command on `extent` or its transfers are entered: cuts segments at both ends, which keeps them
  /// apart from the commands on other sub-buffers, and joins those between that no longer differ.
  void fit_to(ByteRange extent, graph::MemoryId memory, Submission& submission) {
    if (!extent.empty() && !is_segment(first_of(extent), extent)) refit(extent, memory, submission);
  }
  void set_writer(graph::Command& command, ByteRange range, Submission& submission);

  template <class Visit>
  void for_each_writer(Visit&& visit) {
    for (auto& [end, segment] : segments_) {
      if (segment.writer) visit(*segment.writer);
    }
  }
  template <class Visit>
  void for_each_reader(Visit&& visit) {
    for (auto& [end, segment] : segments_) {
      for (const graph::NodeRef& reader : segment.readers) visit(*reader);
    }
  }

  /// Once they have all ended.
  void forget_writers(Submission& submission);

 private:
  struct Segment {
    std::size_t begin = 0;
    graph::CommandRef writer;
    PendingSet readers;
    /// So that its device can tell when it has ended, without waiting for later work.
    graph::CommandRef newest_device_reader;
  };
  /// By their ends. Together they cover the object.
  using Segments = std::map<std::size_t, Segment>;

  template <class Visit>
  void for_each_overlapping(ByteRange range, Visit&& visit);
  Segments::iterator first_of(ByteRange range) {
    return segments_.size() == 1 ? segments_.begin() : segments_.upper_bound(range.begin);
  }
  static bool is_segment(Segments::iterator segment, ByteRange range) {
    return segment->second.begin == range.begin && segment->first == range.end;
  }
  void refit(ByteRange extent, graph::MemoryId memory, Submission& submission);
  static void gather_readers(Segment& segment, const graph::EdgeReason& reason, Submission& submission);
  static bool are_alike(Segment& lower, Segment& upper, Submission& submission);
  static void vacate(Segment& segment, Submission& submission);
  /// Splits segments at both ends of `range`, and returns the first inside it.
  Segments::iterator isolate(ByteRange range);
  Segments::iterator cut_out(ByteRange range);

  Segments segments_;
};

}  // namespace sluice::memory
