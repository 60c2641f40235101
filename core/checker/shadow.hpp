#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <vector>

#include "core/checker/mark.hpp"

namespace sluice::check {

/// A word that threads share without a lock. When two update a cell at once, one access is forgotten, which
/// can hide a race but cannot invent one.
class SharedWord {
 public:
  operator std::uint64_t() const { return __atomic_load_n(&bits_, __ATOMIC_RELAXED); }
  void set(std::uint64_t bits) { __atomic_store_n(&bits_, bits, __ATOMIC_RELAXED); }

 private:
  std::uint64_t bits_;
};

/// What is known of some bytes that have always been accessed together.
struct Cell {
  /// Zero if they have never been written.
  SharedWord write;
  SharedWord read;
};

/// The cells of 64 KiB. Each covers a power of two of bytes, the largest that all accesses so far allow.
class Chunk {
 public:
  static constexpr int bits = 16;
  static constexpr std::size_t bytes = std::size_t{1} << bits;
  static constexpr std::size_t alignment = 32;

  /// A chunk with no cells yet.
  Chunk() = default;
  Chunk(Cell* cells, int cell_bits) : word_(address_of(cells) + static_cast<Address>(cell_bits) + 1) {}

  explicit operator bool() const { return word_ != 0; }
  Cell* cells() const { return reinterpret_cast<Cell*>(word_ & -alignment); }
  int cell_bits() const { return static_cast<int>(word_ % alignment) - 1; }

 private:
  Address word_ = 0;
};

/// The cells of one allocation. Beside each is a word for the list that its `more_bit` speaks of.
class Shadow {
 public:
  /// Every byte starts with this write.
  Shadow(std::size_t bytes, Mark write);

  const std::atomic<Chunk>* chunks() const { return chunks_.get(); }

  /// Calls `visit(cell, list, bytes)` for cells that cover exactly these offsets.
  template <class Visit>
  void for_each(Range offsets, const Visit& visit) {
    for (std::size_t at = offsets.begin; at != offsets.end;) {
      const std::size_t index = at / Chunk::bytes;
      const std::size_t start = index * Chunk::bytes;
      const std::size_t end = std::min(offsets.end, start + Chunk::bytes);
      const int fitting = std::countr_zero(at | (end == bytes_ ? 0 : end) | Chunk::bytes);
      Chunk chunk = chunks_[index].load(std::memory_order_acquire);
      if (!chunk || chunk.cell_bits() > fitting) chunk = refine(index, fitting);
      const int cell_bits = chunk.cell_bits();
      SharedWord* const lists = lists_of(chunk, index);
      for (std::size_t cell = (at - start) >> cell_bits; at != end; ++cell) {
        const std::size_t next = std::min(end, at + (std::size_t{1} << cell_bits));
        visit(chunk.cells()[cell], lists[cell], Range{at, next});
        at = next;
      }
    }
  }

  /// Makes the bytes never written.
  void forget(Range offsets);

 private:
  /// Zeroed memory, of which the lists' pages are seldom touched.
  class Block {
   public:
    explicit Block(std::size_t bytes);
    Block(const Block&) = delete;
    ~Block();
    void* data() const { return data_; }

   private:
    void* data_;
    std::size_t bytes_;
  };

  std::size_t count_of(std::size_t index, int cell_bits) const {
    return ((std::min(Chunk::bytes, bytes_ - index * Chunk::bytes) - 1) >> cell_bits) + 1;
  }
  SharedWord* lists_of(Chunk chunk, std::size_t index) const {
    return reinterpret_cast<SharedWord*>(chunk.cells() + count_of(index, chunk.cell_bits()));
  }
  Chunk refine(std::size_t index, int cell_bits);

  std::size_t bytes_;
  Mark first_write_;
  std::unique_ptr<std::atomic<Chunk>[]> chunks_;
  /// With the coarser ones that were replaced, which another thread may still be looking at.
  std::vector<std::unique_ptr<Block>> blocks_;
};

}  // namespace sluice::check
