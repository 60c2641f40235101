#include "memory/range_set.hpp"

#include <algorithm>

namespace sluice::memory {

[[gnu::noinline]] RangeSet::RangeSet(const Box& box) {
  if (box.bytes() == box.bounds().size()) {
    append(box.bounds());
    return;
  }
  for (std::size_t slice = 0; slice < box.slices; ++slice) {
    for (std::size_t row = 0; row < box.rows; ++row) {
      const std::size_t begin = box.offset + slice * box.slice_pitch + row * box.row_pitch;
      append({begin, begin + box.row_bytes});
    }
  }
}

void RangeSet::append(ByteRange range) {
  if (range.empty()) return;
  if (empty() || ranges_.back().end < range.begin) return ranges_.push_back(range);
  ranges_.back().end = std::max(ranges_.back().end, range.end);
}

auto RangeSet::first_after(std::size_t offset) const {
  return std::partition_point(begin(), end(), [&](ByteRange range) { return range.end <= offset; });
}

std::size_t RangeSet::bytes() const {
  std::size_t total = 0;
  for (const ByteRange range : ranges_) total += range.size();
  return total;
}

bool RangeSet::contains(ByteRange range) const {
  const auto candidate = first_after(range.begin);
  return range.empty() || (candidate != end() && candidate->contains(range));
}

bool RangeSet::overlaps(ByteRange range) const {
  const auto candidate = first_after(range.begin);
  return !range.empty() && candidate != end() && candidate->overlaps(range);
}

boost::container::small_vector<Box, 1> RangeSet::boxes() const {
  boost::container::small_vector<Box, 1> boxes;
  for (const ByteRange range : ranges_) {
    if (!boxes.empty() && boxes.back().row_bytes == range.size()) {
      Box& box = boxes.back();
      if (box.rows == 1) box.row_pitch = range.begin - box.offset;
      if (range.begin == box.offset + box.rows * box.row_pitch) {
        ++box.rows;
        continue;
      }
    }
    boxes.push_back(Box::of(range));
  }
  return boxes;
}

RangeSet& RangeSet::operator|=(const RangeSet& other) {
  if (other.ranges_.size() != 1) return *this = *this | other;
  ByteRange added = other.ranges_.front();
  const auto first =
      std::partition_point(begin(), end(), [&](ByteRange each) { return each.end < added.begin; });
  const auto last =
      std::partition_point(first, end(), [&](ByteRange each) { return each.begin <= added.end; });
  if (first != last) added = {std::min(added.begin, first->begin), std::max(added.end, std::prev(last)->end)};
  ranges_.insert(ranges_.erase(first, last), added);
  return *this;
}

RangeSet& RangeSet::operator-=(const RangeSet& other) {
  if (other.ranges_.size() != 1) return *this = *this - other;
  const ByteRange cut = other.ranges_.front();
  const auto first = first_after(cut.begin);
  const auto last = std::partition_point(first, end(), [&](ByteRange each) { return each.begin < cut.end; });
  if (first == last) return *this;
  const ByteRange covered{first->begin, std::prev(last)->end};
  auto place = ranges_.erase(first, last);
  if (cut.end < covered.end) place = ranges_.insert(place, {cut.end, covered.end});
  if (covered.begin < cut.begin) ranges_.insert(place, {covered.begin, cut.begin});
  return *this;
}

RangeSet operator|(const RangeSet& left, const RangeSet& right) {
  RangeSet both;
  auto other = right.begin();
  for (const ByteRange range : left) {
    for (; other != right.end() && other->begin < range.begin; ++other) both.append(*other);
    both.append(range);
  }
  for (; other != right.end(); ++other) both.append(*other);
  return both;
}

RangeSet operator-(const RangeSet& left, const RangeSet& right) {
  RangeSet rest;
  for (ByteRange range : left) {
    for (auto cut = right.first_after(range.begin); cut != right.end() && cut->begin < range.end; ++cut) {
      if (range.begin < cut->begin) rest.append({range.begin, cut->begin});
      range.begin = std::min(cut->end, range.end);
    }
    rest.append(range);
  }
  return rest;
}

RangeSet operator&(const RangeSet& left, const RangeSet& right) { return left - (left - right); }

}  // namespace sluice::memory
