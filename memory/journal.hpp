#pragma once

#include <list>

#include "memory/coherence.hpp"
#include "memory/submission.hpp"

namespace sluice::memory {

/// A memory object's coherence as it will be once everything submitted has run, and enough history to
/// find the truth again if some of it fails instead.
class Journal {
 public:
  const Coherence& planned() const { return planned_; }

  /// For the state in which the object starts.
  void assume(const Change& change) {
    planned_.apply(change);
    confirmed_.apply(change);
  }

  [[gnu::noinline]] void plan(graph::Command& command, Change change, Submission& submission) {
    while (!entries_.empty() && entries_.front().command->succeeded()) confirm_oldest(submission);
    planned_.apply(change);
    if (change.kind == Change::Kind::release) ++releases_;
    entries_.push_back({graph::NodeRef(command), std::move(change)});
  }

  /// Whether the plan counts on a release that is not known to have succeeded.
  bool awaits_release() const { return releases_ != 0; }
  bool newest_is_unfinished() const { return !entries_.empty() && !entries_.back().command->ended(); }

  template <class Visit>
  void for_each_command(Visit&& visit) const {
    for (const Entry& entry : entries_) visit(*entry.command);
  }

  /// Forgets the changes of commands that failed or were skipped. Every command has ended.
  void undo_failures(Submission& submission) {
    while (!entries_.empty()) confirm_oldest(submission);
    planned_ = confirmed_;
  }

 private:
  struct Entry {
    graph::NodeRef command;
    Change change;
  };

  void confirm_oldest(Submission& submission) {
    Entry& oldest = entries_.front();
    if (oldest.command->succeeded()) confirmed_.apply(oldest.change);
    if (oldest.change.kind == Change::Kind::release) --releases_;
    submission.dropped().push_back(std::move(oldest.command));
    entries_.pop_front();
  }

  Coherence planned_;
  /// As of the oldest entry.
  Coherence confirmed_;
  std::list<Entry> entries_;
  std::size_t releases_ = 0;
};

}  // namespace sluice::memory
