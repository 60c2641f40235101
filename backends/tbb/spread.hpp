#pragma once

#include <atomic>
#include <cstddef>
#include <optional>

/// Spreads a loop over the threads of the calling thread's arena.
namespace sluice::backend {

/// Units [begin, end) of a loop.
struct Chunk {
  std::size_t begin;
  std::size_t end;
};

/// Where one thread gets its chunks.
class ChunkSource {
 public:
  virtual std::optional<Chunk> next() = 0;

 protected:
  ~ChunkSource() = default;
};

class SpreadLoop {
 public:
  /// Runs chunks until the source has no more. Called by each thread that takes part, maybe more than once.
  virtual void work(ChunkSource& source) = 0;

 protected:
  ~SpreadLoop() = default;
};

enum class Order {
  /// Each thread starts in a part of its own, the same from one loop to the next.
  by_thread,
  /// All threads claim their chunks from the front, and run each in order.
  ascending,
};

/// Runs units [0, units) of `loop` and rethrows the first exception from it. `unit_cost` remembers, from one
/// call to the next, how long a unit takes: zero at first. A loop that was too short to share starts on the
/// calling thread alone, and is shared after all if it turns out long.
void spread(SpreadLoop& loop, std::size_t units, std::atomic_ref<float> unit_cost,
            Order order = Order::by_thread);

}  // namespace sluice::backend
