#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "memory/allocation.hpp"
#include "memory/journal.hpp"
#include "memory/use_map.hpp"

namespace sluice::memory {

class Record;

/// One accessor's claim on a memory object.
struct Requirement {
  Record* record = nullptr;
  /// Null for the host.
  Site* site = nullptr;
  graph::AccessMode mode = graph::AccessMode::read;
  /// What the command is ordered by: the whole buffer or sub-buffer, as SYCL demands even of a ranged
  /// accessor.
  ByteRange extent;
  /// What it needs in place, and may change.
  Box box;
  graph::SourceLocation where;

  bool writes() const { return mode != graph::AccessMode::read; }
};

/// The one host allocation of a memory object.
struct HostStorage {
  std::byte* data = nullptr;
  /// Frees `data`, after the last command that uses it. Null for the application's memory.
  std::shared_ptr<void> owner;
  bool initialized = false;
};

enum class Eviction { if_idle, after_its_users };

/// What an allocation's eviction would wait for: nothing, commands, or a host accessor or a gate.
enum class Occupancy { idle, busy, held };

/// All that the runtime knows of one root buffer or image: its allocations, what is valid in each, and
/// which commands use it. It turns requirements into edges, and into the commands that move data.
///
/// Always held by shared_ptr. retire() is the last call.
class Record : public std::enable_shared_from_this<Record> {
 public:
  /// An image moves whole, and is never linked.
  Record(std::size_t bytes, HostStorage host, graph::SourceLocation where,
         std::optional<backend::ImageLayout> image = std::nullopt);

  graph::MemoryId id() const { return id_; }
  std::size_t bytes() const { return bytes_; }
  std::byte* host_data() const { return host_.data; }
  graph::SourceLocation where() const { return where_; }
  const std::optional<backend::ImageLayout>& image() const { return image_; }

  void set_name(std::string name);
  /// Empty unless set.
  std::string name() const;
  /// Such as `buffer "velocity"` or `buffer 3 (solver.cpp:12)`.
  std::string label() const;

  /// Before any other use: the application's own allocation holds the data, once `ready` (if any) has ended.
  void adopt(Site& site, std::unique_ptr<backend::Memory> memory, graph::Command* ready);

  /// For a command's work to find its memory when it runs.
  Allocation& allocation_at(Site* site);

  /// Visits the device allocations that commands so far have called for, once they exist. Holds the lock.
  void for_each_device_memory(const std::function<void(Site&, backend::Memory&)>& visit);

  /// Enters `command` into the submission, behind whatever its requirements call for. Throws, with nothing
  /// changed, if they cannot fit on their device.
  static void submit(graph::Command& command, std::span<const Requirement> requirements,
                     Submission& submission);

  /// Throws as submit would.
  static void check_fit(std::span<const Requirement> requirements);

  /// A held allocation goes to the end of the line for eviction.
  Occupancy occupancy_of(Allocation& allocation, Submission& submission);
  /// Writes back what only this allocation holds, and releases it. Returns the release, or null if the
  /// allocation is gone or `when` rules it out.
  graph::CommandRef evict(Allocation& allocation, Eviction when, Submission& submission);

  /// Every command that the object's final state waits for.
  std::vector<graph::NodeRef> leaves();

  /// Goes back to what the commands that succeeded have left. False, with nothing done, while a change is
  /// under way; another thread's eviction may start one at any time.
  bool forget_failures();

  /// Of the last queue that used the object; null if none has.
  graph::OriginRef last_origin();

  /// Whether the object was ever the target of a write.
  bool written() const { return written_.load(std::memory_order_relaxed); }
  /// Whether all that is valid anywhere is valid at `site`.
  bool current_at(Site* site);

  /// Releases every allocation after its last user. Returns the command that ends last.
  graph::CommandRef retire(Submission& submission);

  /// Announces the object, as its constructor did, to another observer.
  void replay(graph::Observer& observer) const;

 private:
  class Locks;

  struct Condition {
    bool changing = false;
    bool failed = false;
    /// The program has not yet heard of some failure.
    bool untold = false;
  };

  static std::size_t missing_bytes(std::span<const Requirement> requirements, Site& site);
  static std::unique_lock<std::mutex> make_room(std::span<const Requirement> requirements, Site& site,
                                                Locks& locks, Submission& submission);

  // The rest need the lock. Planning is in record_transfers.cpp.
  const Coherence& planned() const { return journal_.planned(); }
  Slot slot_of(Site* site);
  Slot add_slot(Site& site);
  bool would_link(const Site& site) const;
  bool allocation_may_block(const Site& site) const;
  bool needs_room_at(Site& site);
  RangeSet valid_only_in(Slot slot) const;
  Occupancy occupancy(Allocation& allocation, Submission& submission);
  Condition condition(graph::Epoch epoch);
  void recover(Submission& submission);
  void undo_failures(Submission& submission);
  void add_use(graph::Command& command, const Requirement& requirement, Submission& submission);
  void absorb_arrivals(graph::Command& writer, const Requirement& requirement,
                       const graph::EdgeReason& reason, Submission& submission);
  void order_after_arrivals(graph::Command& command, Allocation& allocation, const graph::EdgeReason& reason,
                            Submission& submission);
  void report_allocations() const;

  void prepare(const Requirement& requirement, Submission& submission);
  void make_current(Slot slot, const Requirement& requirement, Submission& submission);
  void allocate(Slot slot, Submission& submission);
  void bring_to_host(const RangeSet& wanted, graph::AccessMode mode, graph::AccessMode cause,
                     Submission& submission);
  void bring_to_device(Slot slot, const RangeSet& wanted, graph::AccessMode mode, Submission& submission);
  void transfer(Change change, Slot device, graph::AccessMode cause, Submission& submission);
  bool copies_directly(Slot from, Slot to) const;
  void transfer_between_peers(Slot source, Change change, graph::AccessMode cause, Submission& submission);
  graph::CommandRef release(Slot slot, Submission& submission);

  tbb::spin_mutex lock_;
  graph::Epoch recovered_at_ = 0;
  const graph::MemoryId id_;
  const std::size_t bytes_;
  Slot active_ = host_slot;
  bool retired_ = false;
  std::atomic<bool> written_{false};
  graph::OriginRef last_origin_;
  UseMap uses_;
  Journal journal_;

  // Before the allocations, which may be linked to it.
  HostStorage host_;
  Allocation host_allocation_;
  std::list<Allocation> device_allocations_;
  /// By slot.
  boost::container::small_vector<Allocation*, 3> allocations_{&host_allocation_};

  const graph::SourceLocation where_;
  const std::optional<backend::ImageLayout> image_;
  mutable tbb::spin_mutex name_lock_;
  std::string name_;
};

}  // namespace sluice::memory
