#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "graph/command.hpp"

namespace sluice::memory {

class Record;
class Submission;
struct Allocation;

/// One device's memory, as it will be used once everything submitted has run. Planning evictions at submit
/// lets a backlog of any length work through more data than the device holds.
class Budget {
 public:
  static Budget& of(backend::Context& context, backend::Device& device);

  /// What no command can exceed.
  std::size_t total() const { return total_; }
  std::uint64_t tick() { return clock_.fetch_add(1, std::memory_order_relaxed); }

  /// Plans evictions until `bytes` more fit, sparing the records that `needed` accepts. Allocations that no
  /// command is using go first. The caller holds no record's lock.
  void make_room(std::size_t bytes, const std::function<bool(const Record&)>& needed, Submission& submission);

  /// For when the device has refused an allocation: evicts one idle allocation, and waits until it is gone.
  /// False if there is none.
  bool evict_one_idle();
  /// The same for every idle allocation on a backend's devices, whose driver is about to shut down.
  static void evict_all_idle(backend::Kind kind);

  /// Counts an allocation, and orders its alloca (if any) after the releases that make room for it.
  void admit(Record& record, Allocation& allocation, graph::Command* alloca_command, Submission& submission);
  /// Stops counting an allocation once `release` (if any) has run.
  void dismiss(Allocation& allocation, graph::Command* release, Submission& submission);

  /// Counts memory that cannot be evicted: device USM.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes);

 private:
  struct Tenant {
    std::weak_ptr<Record> record;
    std::size_t bytes;
  };
  struct Candidate {
    std::shared_ptr<Record> record;
    Allocation* allocation;
    std::uint64_t last_use;
  };
  struct Departure {
    graph::PassiveRef release;
    std::size_t bytes;
  };

  Budget(std::size_t total, std::size_t capacity) : total_(total), capacity_(capacity) {}

  bool fits(std::size_t bytes);
  void drop_oldest_departure(Submission& submission);
  void drop_ended(Submission& submission);
  std::vector<Candidate> least_recently_used();

  const std::size_t total_;
  const std::size_t capacity_;
  std::atomic<std::uint64_t> clock_{1};

  /// Taken after a record's lock, never before.
  std::mutex mutex_;
  std::size_t used_ = 0;
  std::unordered_map<Allocation*, Tenant> tenants_;
  /// Planned releases that no alloca waits for yet.
  std::deque<Departure> departures_;
  std::size_t departing_ = 0;
  /// The latest alloca that had to wait for room, which the ones after it must not take.
  graph::PassiveRef waiting_for_room_;
};

}  // namespace sluice::memory
