#pragma once

#include <optional>

#include "memory/range_set.hpp"

namespace sluice::memory {

/// An allocation's index in its record.
using Slot = std::size_t;
inline constexpr Slot host_slot = 0;

/// What one command does to a memory object's state.
struct Change {
  enum class Kind { allocate, link, release, copy_in, write, map, unmap };
  Kind kind;
  Slot slot;
  RangeSet ranges;
};

/// Which allocations of a memory object exist, which bytes are valid in each, and which side of the linked
/// pair is active. Bytes that were never written are valid nowhere.
class Coherence {
 public:
  void apply(const Change& change);

  std::size_t slots() const { return holdings_.size(); }
  bool allocated(Slot slot) const { return slot < slots() && holdings_[slot].allocated; }
  const RangeSet& valid(Slot slot) const;
  /// The allocation that is linked to the host's, if any.
  std::optional<Slot> linked() const { return linked_; }
  /// Where the host is the active side of the linked pair.
  const RangeSet& mapped() const { return mapped_; }

  /// Whether `range` can be read in `slot`, or with `writes` written there, with no change at all.
  bool serves(Slot slot, ByteRange range, bool writes) const {
    return (slot == owner_ && owned_.contains(range)) || serves_by_search(slot, range, writes);
  }

 private:
  struct Holding {
    bool allocated = false;
    RangeSet valid;
  };

  bool serves_by_search(Slot slot, ByteRange range, bool writes) const;

  /// A range that one slot has to itself, which answers nearly every question in a run of commands.
  std::optional<Slot> owner_;
  ByteRange owned_;
  boost::container::small_vector<Holding, 2> holdings_;
  std::optional<Slot> linked_;
  RangeSet mapped_;
};

}  // namespace sluice::memory
