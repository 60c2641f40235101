#include "graph/failure.hpp"

#include <algorithm>

namespace sluice::graph {

std::atomic<Epoch> detail::epoch{0};

void Failure::acknowledge() {
  // One at a time, so that whoever sees the new epoch sees the failure acknowledged by it.
  static std::mutex all_failures;
  const std::lock_guard lock(all_failures);
  const Epoch epoch = current_epoch();
  if (acknowledged_by(epoch)) return;
  acknowledged_at_.store(epoch + 1, std::memory_order_release);
  detail::epoch.store(epoch + 1, std::memory_order_release);
}

bool Failure::is_news_to(std::uint64_t audience) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::find(told_, audience) != told_.end()) return false;
  told_.push_back(audience);
  return true;
}

}  // namespace sluice::graph
