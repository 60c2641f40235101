#pragma once

#include <deque>
#include <map>
#include <memory>

#include "core/checker/clock.hpp"
#include "core/checker/region.hpp"

namespace sluice::check {

/// Ordinary host memory that a copy or a fill uses. It has no shadow.
struct Loan {
  Range range;
  Mark mark;
  bool writes;
  TaskNumber task;
};

/// Where USM, buffers and loans lie. Needs the Lock.
class MemoryMap {
 public:
  struct Place {
    /// The one that has the address, or has it in a red zone; else null.
    std::shared_ptr<Region> region;
    /// The region with its red zones, or else the gap between regions.
    Range span;
  };

  static MemoryMap& instance();

  Place find(Address address) const;

  /// With red zones. Null if there is no room.
  std::shared_ptr<Region> allocate_usm(Region::Kind kind, std::size_t bytes, std::size_t alignment,
                                       Line line);
  /// Keeps the addresses from being used again for a while.
  void free_usm(const Region& live, Mark free);

  /// Null if the buffer lies in USM or in another buffer, whose region then serves for both.
  std::shared_ptr<Region> add_buffer(const memory::Record& record);
  void remove_buffer(Region& region);

  void lend(const Loan& loan);
  /// Those that the host has not waited for.
  const std::deque<Loan>& loans();

 private:
  struct FreeStorage {
    void operator()(std::byte* storage) const;
  };
  struct Entry {
    Address end;
    std::shared_ptr<Region> region;
    std::unique_ptr<std::byte, FreeStorage> storage;
  };

  /// By where the first red zone begins.
  std::map<Address, Entry> entries_;
  /// The keys of freed USM, oldest first, with what each counts against the limit.
  std::deque<std::pair<Address, std::size_t>> quarantine_;
  std::size_t quarantined_bytes_ = 0;
  std::deque<Loan> loans_;
};

}  // namespace sluice::check
