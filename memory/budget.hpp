#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "graph/command.hpp"
#include "memory/ledger.hpp"

namespace sluice::memory {

class Record;
class Submission;
struct Allocation;

/// One device's memory. It plans evictions by its Ledger at submit, which lets a backlog of any length work
/// through more data than the device holds.
class Budget {
  struct Tenant {
    std::weak_ptr<Record> record;
    Allocation* allocation;
  };
  using Accounts = Ledger<Tenant, graph::NodeRef>;

 public:
  using Entry = Accounts::Entry;

  static Budget& of(backend::Context& context, backend::Device& device);

  /// What no command can exceed.
  std::size_t total() const { return total_; }

  /// Held from make_room until what it was for is admitted, so that no other thread takes that room.
  [[nodiscard]] std::unique_lock<std::mutex> begin_planning() { return std::unique_lock(planning_); }
  /// Plans evictions until `bytes` more fit, sparing the records that `needed` accepts. The caller holds no
  /// record's lock.
  void make_room(std::size_t bytes, const std::function<bool(const Record&)>& needed, Submission& submission);

  /// For when the device has refused an allocation: evicts one idle allocation, and waits until it is gone.
  /// False if there is none.
  bool evict_one_idle();
  /// The same for every idle allocation on a backend's devices, whose driver is about to shut down.
  static void evict_all_idle(backend::Kind kind);

  // These three need the lock of the allocation's record.

  /// Counts an allocation, and has the submission order its alloca (if any) after what makes room for it.
  void admit(Record& record, Allocation& allocation, graph::Command* alloca_command, Submission& submission);
  /// Makes it the last to be evicted.
  void touch(Allocation& allocation);
  /// Stops counting it once `release` (if any) has run.
  void dismiss(Allocation& allocation, graph::Command* release, Submission& submission);

  /// Counts memory that cannot be evicted: device USM.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes);

 private:
  struct Candidate {
    std::shared_ptr<Record> record;
    Allocation* allocation;
  };

  Budget(std::size_t total, std::size_t capacity) : total_(total), ledger_(capacity) {}

  bool fits(std::size_t bytes, Held counting_on);
  std::vector<Candidate> least_recently_used(std::size_t most);
  bool evict_if_idle(const Candidate& candidate);
  void drop_ended(Submission& submission);

  const std::size_t total_;
  std::mutex planning_;

  /// Guards the rest.
  std::mutex mutex_;
  Accounts ledger_;
  /// The latest alloca that had to wait for room, which the ones after it must not take.
  graph::NodeRef waiting_for_room_;
};

}  // namespace sluice::memory
