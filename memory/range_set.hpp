#pragma once

#include <boost/container/small_vector.hpp>

#include "backends/operations.hpp"

namespace sluice::memory {

using backend::ByteRange;

/// Rows of equal length, as a ranged accessor of up to three dimensions covers them.
struct Box {
  std::size_t offset = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t row_pitch = 0;
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;

  static Box of(ByteRange range) { return {.offset = range.begin, .row_bytes = range.size()}; }

  std::size_t bytes() const { return row_bytes * rows * slices; }
  ByteRange bounds() const {
    if (bytes() == 0) return {offset, offset};
    return {offset, offset + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + row_bytes};
  }
};

/// A set of bytes, as ranges that are sorted, not empty, and neither overlap nor touch.
class RangeSet {
 public:
  RangeSet() = default;
  explicit RangeSet(ByteRange range) { append(range); }
  explicit RangeSet(const Box& box);

  auto begin() const { return ranges_.begin(); }
  auto end() const { return ranges_.end(); }
  bool empty() const { return ranges_.empty(); }
  std::size_t bytes() const;
  ByteRange bounds() const {
    return empty() ? ByteRange{} : ByteRange{ranges_.front().begin, ranges_.back().end};
  }

  bool contains(ByteRange range) const;
  bool overlaps(ByteRange range) const;

  /// The same bytes as few two-dimensional boxes, for pitched copies.
  boost::container::small_vector<Box, 1> boxes() const;

  /// In place, so that one range more or less does not cost a copy of the set.
  RangeSet& operator|=(const RangeSet& other);
  RangeSet& operator-=(const RangeSet& other);

  friend RangeSet operator|(const RangeSet& left, const RangeSet& right);
  friend RangeSet operator&(const RangeSet& left, const RangeSet& right);
  friend RangeSet operator-(const RangeSet& left, const RangeSet& right);
  friend bool operator==(const RangeSet&, const RangeSet&) = default;

 private:
  /// `range` begins no earlier than the last one does.
  void append(ByteRange range);
  /// The first range that ends after `offset`.
  auto first_after(std::size_t offset) const;

  boost::container::small_vector<ByteRange, 1> ranges_;
};

}  // namespace sluice::memory
