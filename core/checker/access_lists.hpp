#pragma once

#include <vector>

#include "core/checker/mark.hpp"

namespace sluice::check {

/// The accesses that a cell has no room for: readers that nothing orders, and what atomics have replaced. A
/// list never changes, so cells with the same history share one. The oldest entries are forgotten. Needs the
/// Lock.
class AccessLists {
 public:
  /// Zero is the empty list.
  using List = std::uint64_t;
  struct Entry {
    Mark mark;
    bool writes;
    List rest;
  };

  static AccessLists& instance() {
    static auto& lists = *new AccessLists;
    return lists;
  }
  static bool has_writes(List list) { return list % 2 != 0; }

  List add(const Entry& entry) {
    if (entries_.size() < capacity) entries_.emplace_back();
    entries_[added_ % capacity] = entry;
    return 2 * ++added_ + (entry.writes || has_writes(entry.rest) ? 1 : 0);
  }

  /// Null for an empty or a forgotten list.
  const Entry* head_of(List list) const {
    const std::uint64_t number = list / 2;
    return number == 0 || added_ - number >= capacity ? nullptr : &entries_[(number - 1) % capacity];
  }

 private:
  static constexpr std::uint64_t capacity = 65536;

  std::uint64_t added_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace sluice::check
