#pragma once

#include <mutex>
#include <queue>
#include <vector>

#include "graph/command.hpp"

namespace sluice::graph {

/// Ready commands of one submitting thread, for any thread to take in the order of their submission.
///
/// A worker takes the newest of its own tasks first. In a graph of long commands that leaves some chains
/// until the end, where they run with the other workers idle.
class alignas(64) OldestFirst {
 public:
  void push(Command& command) {
    const std::lock_guard lock(lock_);
    commands_.emplace(command.id(), &command);
  }

  /// Once for each push, and after it.
  Command& pop() {
    const std::lock_guard lock(lock_);
    Command& oldest = *commands_.top().second;
    commands_.pop();
    return oldest;
  }

 private:
  using Entry = std::pair<CommandId, Command*>;

  SpinLock lock_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> commands_;
};

}  // namespace sluice::graph
