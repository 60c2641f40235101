#include "core/checker/buffer_order.hpp"

#include <algorithm>

namespace sluice::check {

void BufferOrder::precede(Strand& command, Range extent, bool writes) const {
  for (const Uses& each : uses_) {
    if (extent.empty() || !each.extent.overlaps(extent)) continue;
    each.writer.precede(command);
    if (writes) each.readers.precede(command);
  }
}

void BufferOrder::add(const StrandRef& command, Range extent, bool writes) {
  if (extent.empty()) return others_.add(command);
  if (writes) std::erase_if(uses_, [&](const Uses& each) { return extent.contains(each.extent); });
  const auto same = std::ranges::find(uses_, extent, &Uses::extent);
  Uses& own = same != uses_.end() ? *same : uses_.emplace_back(Uses{extent});
  (writes ? own.writer : own.readers).add(command);
}

void BufferOrder::teach(Strand& waiter) const {
  others_.teach(waiter);
  for (const Uses& each : uses_) {
    each.writer.teach(waiter);
    each.readers.teach(waiter);
  }
}

}  // namespace sluice::check
