#pragma once

#include <array>
#include <atomic>

#include "core/checker/lock.hpp"
#include "core/checker/shadow.hpp"

namespace sluice::check {

class Region;

/// Addresses whose accesses are all checked alike, for as long as the epoch lasts.
struct alignas(64) Window {
  std::size_t bytes_for(bool writes) const { return writes ? writable_bytes : readable_bytes; }

  Address begin = 0;
  std::size_t readable_bytes = 0;
  /// The same, or zero.
  std::size_t writable_bytes = 0;
  Epoch epoch = 0;
  /// Both null for memory that is not followed.
  Region* region = nullptr;
  const std::atomic<Chunk>* chunks = nullptr;
  Address region_begin = 0;
  /// Every mark below it is before the thread's accesses.
  Mark horizon = 0;
};

/// What a thread needs for the common accesses: those to a whole cell, whose history is plainly in order.
struct Cursor {
  Window& window_of(const Site& site) { return by_site[address_of(&site) / sizeof(Site) % by_site.size()]; }

  /// True if nothing more is to be done about the access. Otherwise it has changed nothing.
  template <std::size_t Bytes, bool Writes>
  [[gnu::always_inline]] bool settles(Address address, const Site& site) {
    const Window& window = window_of(site);
    const std::size_t into = address - window.begin;
    const std::size_t room = window.bytes_for(Writes);
    if (into >= room || into + Bytes > room || window.epoch != epoch->load(std::memory_order_relaxed))
      return false;
    if (!window.chunks) return true;

    const std::size_t offset = address - window.region_begin;
    const Chunk chunk = window.chunks[offset / Chunk::bytes].load(std::memory_order_acquire);
    const Mark line = __atomic_load_n(&site.id, __ATOMIC_RELAXED);
    if (chunk.cell_bits() != std::countr_zero(Bytes) || offset % Bytes != 0 || line == 0) return false;
    Cell& cell = chunk.cells()[offset % Chunk::bytes / Bytes];
    // Later work-items take the cells that follow, in more streams than the processor follows by itself.
    __builtin_prefetch(reinterpret_cast<const void*>(address_of(&cell) + 16 * sizeof(Cell)), 1);
    const Mark write = cell.write;
    const Mark read = cell.read;
    const Mark now = own;
    const auto is_before = [&](Mark mark) {
      return mark < window.horizon || (mark ^ now) < mark_of(1) ||
             mark - before_barrier.begin < before_barrier.size();
    };
    if (!is_before(write)) return false;
    if constexpr (Writes) {
      if (!is_before(read)) return false;
      cell.write.set(now | line);
      cell.read.set(0);
    } else if (write == 0) {
      return false;
    } else if (is_before(read)) {
      cell.read.set(now | line);
    } else {
      return holds(outranking, read);
    }
    return true;
  }

  /// The thread's stamp, as a mark.
  SharedWord own{};
  const std::atomic<Epoch>* epoch = &host_epoch;
  /// In a kernel: the marks of the work-group before its latest barrier.
  Range before_barrier;
  /// In a kernel: marks of other work-items, such that whoever would race with this one's read races with
  /// theirs too. Work-items run in order, so the first reader is the one to keep.
  Range outranking;
  std::array<Window, 512> by_site{};
};

}  // namespace sluice::check
