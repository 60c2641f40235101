#pragma once

#include <utility>

#include "graph/command.hpp"

namespace sluice::graph {

/// Ready commands, first in and first out, linked through themselves. Not thread-safe.
class CommandList {
 public:
  CommandList() = default;
  CommandList(CommandList&& other) noexcept
      : first_(std::exchange(other.first_, nullptr)), last_(other.last_) {}
  /// Only onto an empty list.
  CommandList& operator=(CommandList&& other) noexcept {
    first_ = std::exchange(other.first_, nullptr);
    last_ = other.last_;
    return *this;
  }

  bool empty() const { return first_ == nullptr; }
  bool has_several() const { return first_ && first_ != last_; }

  void push_back(Command& command) {
    command.next_ = nullptr;
    (first_ ? last_->next_ : first_) = &command;
    last_ = &command;
  }

  void push_front(Command& command) {
    if (!first_) last_ = &command;
    command.next_ = std::exchange(first_, &command);
  }

  void append(CommandList more) {
    if (more.empty()) return;
    (first_ ? last_->next_ : first_) = more.first_;
    last_ = more.last_;
  }

  /// Null if the list is empty.
  Command* pop_front() { return first_ ? std::exchange(first_, first_->next_) : nullptr; }

 private:
  Command* first_ = nullptr;
  Command* last_ = nullptr;
};

}  // namespace sluice::graph
