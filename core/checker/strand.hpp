#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/checker/history.hpp"
#include "graph/checker.hpp"
#include "memory/range_set.hpp"

namespace sluice::check {

/// What one of a command's accessors covers.
struct Claim {
  /// The consecutive bytes that it has around the address; empty if it lacks that one.
  Range run_around(Address address) const;

  graph::MemoryId memory;
  Address base;
  memory::Box box;
  graph::AccessMode mode;
};

class Strand;
using StrandRef = std::shared_ptr<Strand>;

/// A command or a thread, and what the program has ordered before the point that it has reached.
///
/// The checker does not follow locks and the like one by one. All threads that may have synchronized share
/// one strand, `host()`; a thread or a host task keeps its own only until it does something that could. That
/// errs towards order, and so never towards a false alarm. Everything here needs the Lock.
class Strand final : public graph::Checker::Notes {
 public:
  enum class Progress { waiting, running, ended };

  static Strand& host();

  /// The strand on which its accesses lie.
  Strand& acting() { return is_merged_ ? host() : *this; }
  bool is_merged() const { return is_merged_.load(std::memory_order_relaxed); }
  void merge_with_host();

  /// For its accesses from now on.
  Stamp stamp();
  /// Makes all that it has done so far be before `later`.
  void hand_over_to(Strand& later);

  /// The same for commands that will have ended before this one begins.
  void follow(const StrandRef& command);
  /// The same for commands that have ended, as far as this strand can tell.
  void learn_from(std::span<const StrandRef> commands);

  void begin();
  void end();

  Clock clock;
  /// Null for a thread.
  std::shared_ptr<CommandName> name;
  std::vector<Claim> claims;
  Progress progress = Progress::waiting;
  /// It may be waiting for the host, so no submission waits for it, or for what follows it.
  bool is_stalled = false;

 private:
  std::vector<StrandRef> predecessors_;
  std::optional<Stamp> stamp_;
  std::atomic<bool> is_merged_ = false;
};

/// Commands that something later may have to follow. Those that have ended take no room.
class Frontier {
 public:
  void add(StrandRef command);
  void precede(Strand& command) const;
  void teach(Strand& waiter) const;

 private:
  Clock ended_;
  std::vector<StrandRef> open_;
  std::size_t fold_at_ = 0;
};

}  // namespace sluice::check
