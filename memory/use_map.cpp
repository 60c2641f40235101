#include "memory/use_map.hpp"

namespace sluice::memory {

template <class Visit>
void UseMap::for_each_overlapping(ByteRange range, Visit&& visit) {
  if (range.empty()) return;
  if (segments_.size() == 1) return visit(segments_.begin()->second);
  for (auto it = segments_.upper_bound(range.begin);; ++it) {
    visit(it->second);
    if (it->first >= range.end) return;
  }
}

UseMap::Segments::iterator UseMap::isolate(ByteRange range) {
  const auto first = segments_.size() == 1 ? segments_.begin() : segments_.upper_bound(range.begin);
  if (first->second.begin == range.begin && first->first == range.end) [[likely]] {
    return first;
  }
  return cut_out(range);
}

[[gnu::noinline]] UseMap::Segments::iterator UseMap::cut_out(ByteRange range) {
  for (const std::size_t cut : {range.begin, range.end}) {
    const auto upper = segments_.upper_bound(cut);
    if (upper == segments_.end() || upper->second.begin == cut) continue;
    segments_.emplace_hint(upper, cut, upper->second);
    upper->second.begin = cut;
  }
  return segments_.upper_bound(range.begin);
}

void UseMap::order_after_writers(graph::Command& command, const graph::EdgeReason& reason) {
  for_each_overlapping(reason.range, [&](Segment& segment) {
    if (segment.writer) command.depend_on(*segment.writer, reason, graph::OnFailure::skip);
  });
}

void UseMap::order_after_readers(graph::Command& command, const graph::EdgeReason& reason) {
  for_each_overlapping(reason.range, [&](Segment& segment) {
    for (const graph::PassiveRef& reader : segment.readers) {
      command.depend_on(*reader, reason, graph::OnFailure::run);
    }
  });
}

void UseMap::add_reader(graph::Command& command, ByteRange range, Submission& submission) {
  split_at(range);
  add_transfer(command, range, submission);
}

void UseMap::add_transfer(graph::Command& command, ByteRange range, Submission& submission) {
  for_each_overlapping(range, [&](Segment& segment) { segment.readers.add(command, submission.dropped()); });
}

void UseMap::set_writer(graph::Command& command, ByteRange range, Submission& submission) {
  if (range.empty()) return;
  // The segments of the range merge into its last.
  for (auto it = isolate(range);; it = segments_.erase(it)) {
    Segment& segment = it->second;
    const bool last = it->first == range.end;
    if (!segment.readers.empty()) segment.readers.clear(submission.dropped());
    submission.replace(segment.writer, last ? graph::CommandRef(command) : graph::CommandRef());
    segment.begin = range.begin;
    if (last) return;
  }
}

void UseMap::forget_writers(Submission& submission) {
  for (auto& [end, segment] : segments_) submission.replace(segment.writer, {});
}

}  // namespace sluice::memory
