#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "memory/pending_set.hpp"
#include "memory/site.hpp"
#include "memory/submission.hpp"

namespace sluice::memory {

/// A memory object's place at one site, or on the host. It lasts as long as its record, through any number
/// of evictions, so commands may point to it.
struct Allocation {
  /// A command that has to run before `range` can be used here.
  struct Arrival {
    graph::CommandRef command;
    backend::ByteRange range;
  };

  graph::Place place() const { return site ? &site->device() : nullptr; }

  void add_download(graph::Command& command, Submission& submission) {
    while (!downloads.empty() && downloads.front()->succeeded()) {
      submission.dropped().push_back(std::move(downloads.front()));
      downloads.pop_front();
    }
    downloads.emplace_back(command);
  }
  void forget_downloads(Submission& submission) {
    for (graph::NodeRef& download : downloads) submission.dropped().push_back(std::move(download));
    downloads.clear();
  }

  /// Null for the host.
  std::shared_ptr<Site> site;
  /// Set by an alloca command and reset by a release. Only the commands between them may look.
  std::unique_ptr<backend::Memory> memory;
  /// Counts the allocas that have run. Guarded like `memory`.
  std::uint64_t generation = 0;

  // The rest is guarded by the record's lock.

  /// The latest alloca or release, until it is known to have succeeded.
  graph::CommandRef lifetime_event;
  graph::CommandId alloca_id{};
  std::vector<Arrival> arrivals;
  /// Copies from here that may yet fail, or have: then the data is still only here.
  std::list<graph::NodeRef> downloads;
  /// Not kept for the host, whose allocation is never evicted.
  PendingSet users;
  /// While its device's budget counts it.
  std::optional<Budget::Entry> budgeted;
  /// Whether it has ever been evicted.
  bool evicted = false;
};

}  // namespace sluice::memory
