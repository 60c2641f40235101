#pragma once

#include "memory/record.hpp"

/// The work of the commands that records emit. A record outlives them all, except the last.
namespace sluice::memory {

class MemoryWork : public graph::Work {
 public:
  MemoryWork(Record& record, Allocation& allocation) : record_(record), allocation_(allocation) {}
  void describe(graph::Description& description) const override;

 protected:
  Record& record_;
  Allocation& allocation_;
};

/// The host's storage is reserved with the record, so that accessors can point into it from the start. Its
/// alloca only marks where it is first used.
class AllocateWork final : public MemoryWork {
 public:
  using MemoryWork::MemoryWork;
  /// `command` makes room, but is held up. If it still is, the allocation goes beyond the budget, and waits
  /// for it only if the driver refuses.
  void prefer_to_follow(graph::NodeRef command) { making_room_.push_back(std::move(command)); }
  void run(backend::Stream*) override;

 private:
  bool find_room();

  std::vector<graph::NodeRef> making_room_;
};

class LinkWork final : public MemoryWork {
 public:
  using MemoryWork::MemoryWork;
  void run(backend::Stream*) override;
};

/// A copy, map or unmap between the host and `allocation`.
class TransferWork final : public MemoryWork {
 public:
  TransferWork(Record& record, Allocation& allocation, Change change, graph::AccessMode cause)
      : MemoryWork(record, allocation), change_(std::move(change)), cause_(cause) {}

  void run(backend::Stream* stream) override;
  bool may_block(const backend::Stream& stream) const override;
  void describe(graph::Description& description) const override;

 private:
  bool to_host() const { return change_.kind == Change::Kind::map || change_.slot == host_slot; }
  backend::Copy copy_of(const Box& box) const;

  Change change_;
  graph::AccessMode cause_;
};

/// A copy to `allocation` from another device's.
class PeerCopyWork final : public MemoryWork {
 public:
  PeerCopyWork(Record& record, const Allocation& source, Allocation& allocation, RangeSet ranges,
               graph::AccessMode cause)
      : MemoryWork(record, allocation), source_(source), ranges_(std::move(ranges)), cause_(cause) {}

  void run(backend::Stream* stream) override;
  void describe(graph::Description& description) const override;

 private:
  const Allocation& source_;
  RangeSet ranges_;
  graph::AccessMode cause_;
};

class ReleaseWork final : public MemoryWork {
 public:
  using MemoryWork::MemoryWork;
  void run(backend::Stream*) override { allocation_.memory.reset(); }
};

/// Releases the host's allocation, by holding the last reference to the record.
class RetireWork final : public MemoryWork {
 public:
  RetireWork(std::shared_ptr<Record> record, Allocation& host)
      : MemoryWork(*record, host), last_reference_(std::move(record)) {}
  void run(backend::Stream*) override;

 private:
  std::shared_ptr<Record> last_reference_;
};

}  // namespace sluice::memory
