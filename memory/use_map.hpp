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
  /// A reader that cuts no segment, as only a writer joins them again.
  void add_transfer(graph::Command& command, ByteRange range, Submission& submission);
  /// Keeps the transfers for one sub-buffer apart from the commands on others.
  void split_at(ByteRange extent) {
    if (!extent.empty()) isolate(extent);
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
      for (const graph::PassiveRef& reader : segment.readers) visit(*reader);
    }
  }

  /// Once they have all ended.
  void forget_writers(Submission& submission);

 private:
  struct Segment {
    std::size_t begin = 0;
    graph::CommandRef writer;
    graph::PendingSet readers;
  };
  /// By their ends. Together they cover the object.
  using Segments = std::map<std::size_t, Segment>;

  template <class Visit>
  void for_each_overlapping(ByteRange range, Visit&& visit);
  /// Splits segments at both ends of `range`, and returns the first inside it.
  Segments::iterator isolate(ByteRange range);
  Segments::iterator cut_out(ByteRange range);

  Segments segments_;
};

}  // namespace sluice::memory
