#pragma once

#include <pthread.h>

#include <atomic>
#include <unordered_map>

#include "core/checker/strand.hpp"

namespace sluice::check {

/// The threads that checked code has started as std::thread. Each has a strand of its own, which begins where
/// its parent stood. All other threads are on the host's. Needs the Lock.
class HostThreads {
 public:
  static HostThreads& instance() {
    static auto& threads = *new HostThreads;
    return threads;
  }

  void add(pthread_t thread, Strand& parent) {
    auto strand = std::make_shared<Strand>();
    parent.hand_over_to(*strand);
    // The id of an earlier thread is free again, so somebody has joined that one.
    if (const StrandRef earlier = std::exchange(started_[thread], std::move(strand)))
      earlier->merge_with_host();
  }

  StrandRef find(pthread_t thread) const {
    const auto found = started_.find(thread);
    return found == started_.end() ? nullptr : found->second;
  }

  /// For the thread itself. Null for one that merely has the id of a thread that has exited.
  StrandRef begin_own() const {
    StrandRef own = find(pthread_self());
    if (!own || own->progress != Strand::Progress::waiting) return nullptr;
    own->begin();
    return own;
  }

  void end_own(Strand& own) {
    own.end();
    some_have_exited_ = true;
  }

  void join(pthread_t thread, const StrandRef& strand, Strand& joiner) {
    (strand ? strand->acting() : Strand::host()).hand_over_to(joiner);
    if (strand && find(thread) == strand) started_.erase(thread);
  }

  /// After a call of unchecked code, which may have joined any thread.
  void merge_exited() {
    if (!std::exchange(some_have_exited_, false)) return;
    std::erase_if(started_, [](const auto& each) {
      const bool has_exited = each.second->progress == Strand::Progress::ended;
      if (has_exited) each.second->merge_with_host();
      return has_exited;
    });
  }

 private:
  std::unordered_map<pthread_t, StrandRef> started_;
  bool some_have_exited_ = false;
};

}  // namespace sluice::check
