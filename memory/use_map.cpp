#include "memory/use_map.hpp"

#include <algorithm>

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
  const auto first = first_of(range);
  return is_segment(first, range) ? first : cut_out(range);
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

[[gnu::noinline]] void UseMap::refit(ByteRange extent, graph::MemoryId memory, Submission& submission) {
  for (const std::size_t cut : {extent.begin, extent.end}) {
    const auto upper = segments_.upper_bound(cut);
    if (upper == segments_.end() || upper->second.begin == cut) continue;
    const ByteRange range{upper->second.begin, upper->first};
    gather_readers(upper->second, {graph::EdgeReason::Cause::memory, graph::AccessMode::read, memory, range},
                   submission);
  }
  for (auto lower = cut_out(extent); lower->first != extent.end;) {
    const auto upper = std::next(lower);
    if (are_alike(lower->second, upper->second, submission)) {
      upper->second.begin = lower->second.begin;
      vacate(lower->second, submission);
      segments_.erase(lower);
    }
    lower = upper;
  }
}

// Each piece of a segment inherits its readers, and the piece's writer an edge from each. So before a cut,
// one empty command takes the place of many.
void UseMap::gather_readers(Segment& segment, const graph::EdgeReason& reason, Submission& submission) {
  constexpr std::size_t most_readers_copied = 16;
  if (segment.readers.size() > most_readers_copied) segment.readers.sweep(submission.dropped());
  if (segment.readers.size() <= most_readers_copied) return;
  const graph::CommandRef all_read = submission.create(graph::CommandKind::empty);
  submission.enter(*all_read);
  for (const graph::NodeRef& reader : segment.readers)
    all_read->depend_on(*reader, reason, graph::OnFailure::run);
  segment.readers.clear(submission.dropped());
  segment.readers.add(*all_read, submission.dropped());
}

// An observer is shown edges from commands that have ended too, so for it those still count.
bool UseMap::are_alike(Segment& lower, Segment& upper, Submission& submission) {
  if (graph::observer()) return false;
  const auto writer_of = [](const Segment& segment) {
    return segment.writer && !segment.writer->succeeded() ? segment.writer.get() : nullptr;
  };
  if (writer_of(lower) != writer_of(upper)) return false;
  lower.readers.drop_oldest(submission.dropped());
  upper.readers.drop_oldest(submission.dropped());
  return std::ranges::equal(lower.readers, upper.readers, {}, &graph::NodeRef::get, &graph::NodeRef::get);
}

void UseMap::vacate(Segment& segment, Submission& submission) {
  if (!segment.readers.empty()) segment.readers.clear(submission.dropped());
  submission.replace(segment.newest_device_reader, {});
  submission.replace(segment.writer, {});
}

void UseMap::order_after_writers(graph::Command& command, const graph::EdgeReason& reason) {
  for_each_overlapping(reason.range, [&](Segment& segment) {
    if (segment.writer) command.depend_on(*segment.writer, reason, graph::OnFailure::skip);
  });
}

void UseMap::order_after_readers(graph::Command& command, const graph::EdgeReason& reason) {
  for_each_overlapping(reason.range, [&](Segment& segment) {
    for (const graph::NodeRef& reader : segment.readers) {
      command.depend_on(*reader, reason, graph::OnFailure::run);
    }
  });
}

void UseMap::add_reader(graph::Command& command, ByteRange range, Submission& submission) {
  if (!range.empty()) isolate(range);
  for_each_overlapping(range, [&](Segment& segment) {
    segment.readers.add(command, submission.dropped());
    if (command.route() == graph::Route::device)
      submission.replace_reader(segment.newest_device_reader, command);
  });
}

void UseMap::add_transfer(graph::Command& command, ByteRange range, Submission& submission) {
  for_each_overlapping(range, [&](Segment& segment) { segment.readers.add(command, submission.dropped()); });
}

void UseMap::set_writer(graph::Command& command, ByteRange range, Submission& submission) {
  if (range.empty()) return;
  // The segments of the range merge into its last.
  for (auto it = isolate(range);; it = segments_.erase(it)) {
    Segment& segment = it->second;
    vacate(segment, submission);
    if (it->first != range.end) continue;
    segment.begin = range.begin;
    segment.writer = graph::CommandRef(command);
    return;
  }
}

void UseMap::forget_writers(Submission& submission) {
  for (auto& [end, segment] : segments_) submission.replace(segment.writer, {});
}

}  // namespace sluice::memory
