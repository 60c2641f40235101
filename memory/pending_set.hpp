#pragma once

#include <algorithm>
#include <vector>

#include "graph/command.hpp"

namespace sluice::memory {

/// Commands in the order they were added, of which those that have ended drop out by themselves. Adding
/// takes amortized constant time. Not thread-safe.
class PendingSet {
 public:
  /// Where dropped references go, for the caller to free once it holds no lock.
  using Dropped = boost::container::small_vector<graph::NodeRef, 128>;

  void add(graph::Command& command, Dropped& dropped) {
    commands_.emplace_back(command);
    if (commands_.size() >= sweep_at_) {
      sweep(dropped);
    } else if (commands_.size() % stride == 0) {
      // Gives back a backlog that has drained, without waiting for the set to double.
      drop_oldest(dropped, 4 * stride);
    }
  }

  /// Drops every command that has ended.
  [[gnu::noinline]] void sweep(Dropped& dropped) {
    auto kept = commands_.begin();
    if (commands_.size() > kept_capacity) dropped.reserve(dropped.size() + commands_.size());
    for (auto it = begin(); it != end(); ++it) {
      if ((*it)->ended()) {
        drop(*it, dropped);
      } else {
        *kept++ = std::move(*it);
      }
    }
    commands_.erase(kept, commands_.end());
    oldest_ = 0;
    sweep_at_ = std::max(2 * stride, 2 * commands_.size());
    if (commands_.capacity() > kept_capacity && commands_.capacity() > 4 * sweep_at_)
      commands_.shrink_to_fit();
  }

  [[gnu::noinline]] void clear(Dropped& dropped) {
    dropped.insert(dropped.end(), std::make_move_iterator(begin()), std::make_move_iterator(end()));
    commands_.clear();
    oldest_ = 0;
    sweep_at_ = 2 * stride;
  }

  std::vector<graph::NodeRef>::iterator begin() {
    return commands_.begin() + static_cast<std::ptrdiff_t>(oldest_);
  }
  std::vector<graph::NodeRef>::iterator end() { return commands_.end(); }
  bool empty() const { return size() == 0; }
  std::size_t size() const { return commands_.size() - oldest_; }

  /// Drops commands from the front for as long as they have ended, and at most so many.
  [[gnu::noinline]] void drop_oldest(Dropped& dropped, std::size_t most = SIZE_MAX) {
    for (; most > 0 && !empty() && commands_[oldest_]->ended(); --most) {
      drop(commands_[oldest_++], dropped);
    }
  }

 private:
  static constexpr std::size_t stride = 32;
  static constexpr std::size_t kept_capacity = 16384;

  static void drop(graph::NodeRef& command, Dropped& dropped) {
    // It is about to be recycled.
    command->prefetch();
    dropped.push_back(std::move(command));
  }

  std::vector<graph::NodeRef> commands_;
  std::size_t oldest_ = 0;
  std::size_t sweep_at_ = 2 * stride;
};

}  // namespace sluice::memory
