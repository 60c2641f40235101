#include "memory/coherence.hpp"

namespace sluice::memory {

const RangeSet& Coherence::valid(Slot slot) const {
  static const RangeSet& nothing = *new RangeSet;
  return slot < slots() ? holdings_[slot].valid : nothing;
}

void Coherence::apply(const Change& change) {
  if (change.slot >= slots()) holdings_.resize(change.slot + 1);
  Holding& holding = holdings_[change.slot];
  RangeSet& on_host = holdings_[host_slot].valid;
  switch (change.kind) {
    case Change::Kind::link:
      linked_ = change.slot;
      mapped_ = on_host;
      [[fallthrough]];
    case Change::Kind::allocate: holding.allocated = true; break;
    case Change::Kind::release: holding = {}; break;
    case Change::Kind::write:
      for (Holding& other : holdings_) {
        if (&other != &holding) other.valid -= change.ranges;
      }
      [[fallthrough]];
    case Change::Kind::copy_in: holding.valid |= change.ranges; break;
    case Change::Kind::map:
      mapped_ |= change.ranges;
      on_host |= change.ranges & holding.valid;
      break;
    case Change::Kind::unmap:
      mapped_ -= change.ranges;
      holding.valid |= change.ranges & on_host;
      break;
  }
  owned_ = holding.valid.bounds();
  owner_ = serves_by_search(change.slot, owned_, true) ? std::optional(change.slot) : std::nullopt;
}

[[gnu::noinline]] bool Coherence::serves_by_search(Slot slot, ByteRange range, bool writes) const {
  if (!allocated(slot) || !holdings_[slot].valid.contains(range)) return false;
  if (slot == linked_ && mapped_.overlaps(range)) return false;
  if (!writes) return true;
  if (slot == host_slot && linked_ && !mapped_.contains(range)) return false;
  for (Slot other = 0; other < slots(); ++other) {
    if (other != slot && holdings_[other].valid.overlaps(range)) return false;
  }
  return true;
}

}  // namespace sluice::memory
