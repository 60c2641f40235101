#pragma once

#include "graph/pending_set.hpp"

namespace sluice::memory {

/// Collects what has to wait until the submitting thread holds no lock: the commands to arm, and the
/// references to drop. Its destructor does both, so it is declared before any lock is taken.
class Submission {
 public:
  Submission(graph::Origin* origin, graph::SourceLocation where) : origin_(origin), where_(where) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  ~Submission() {
    // First, so that a device sees that nobody watches a replaced writer any more.
    unwatched_.clear();
    for (graph::PassiveRef& command : to_arm_) graph::Command::arm(std::move(command));
  }

  /// A command of the runtime's own, on behalf of this submission.
  graph::CommandRef create(graph::CommandKind kind) { return graph::Command::create(kind, where_, origin_); }

  /// Announces a command that has its work and route, and arms it at the end.
  void enter(graph::Command& command) {
    command.announce();
    to_arm_.emplace_back(command);
  }

  std::span<const graph::PassiveRef> entered() const { return {to_arm_.data(), to_arm_.size()}; }

  graph::PendingSet::Dropped& dropped() { return dropped_; }
  void replace(graph::CommandRef& holder, graph::CommandRef successor) {
    if (holder) unwatched_.push_back(std::move(holder));
    holder = std::move(successor);
  }

 private:
  graph::Origin* origin_;
  graph::SourceLocation where_;
  boost::container::small_vector<graph::PassiveRef, 8> to_arm_;
  boost::container::small_vector<graph::CommandRef, 8> unwatched_;
  graph::PendingSet::Dropped dropped_;
};

}  // namespace sluice::memory
