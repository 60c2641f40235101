#include "backends/tbb/spread.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory_resource>
#include <thread>
#include <utility>
#include <vector>

#include "support/clock.hpp"
#include "support/floating_point.hpp"
#include "support/guest.hpp"
#include "support/team.hpp"

namespace sluice::backend {
namespace {

/// About a third of a nanosecond each. Only orders of magnitude matter here, and the cost of reading.
using Ticks = std::uint64_t;

Ticks ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return 3 * now();
#endif
}

constexpr float microsecond = 3000;
/// Less work than this is over before another thread has arrived.
constexpr float worth_sharing = 8 * microsecond;
/// Long enough to hide a claim and keep the prefetchers going; short enough to even out the threads.
constexpr float chunk_duration = 200 * microsecond;

void remember(std::atomic_ref<float> unit_cost, Ticks elapsed, std::size_t units) {
  // Threads that launch the same kernel share this word, so it is written only when it is well off.
  const float measured = static_cast<float>(elapsed + 1) / static_cast<float>(units);
  const float known = unit_cost.load(std::memory_order_relaxed);
  if (measured > 1.5F * known || 1.5F * measured < known)
    unit_cost.store(measured, std::memory_order_relaxed);
}

/// Gives the calling thread a sample of the loop, and then the rest unless the sample took long.
class LoneSource final : public ChunkSource {
 public:
  explicit LoneSource(std::size_t units) : units_(units) {}

  std::optional<Chunk> next() override {
    if (done_ == units_) return std::nullopt;
    if (done_ == 0) {
      done_ = units_ < 256 ? (units_ + 15) / 16 : units_ / 256 * 16;
      if (done_ != units_) start_ = ticks();
      return Chunk{0, done_};
    }
    if (static_cast<float>(elapsed()) > worth_sharing) return std::nullopt;
    return Chunk{std::exchange(done_, units_), units_};
  }

  std::size_t done() const { return done_; }
  Ticks elapsed() const { return ticks() - start_; }

 private:
  std::size_t units_;
  std::size_t done_ = 0;
  Ticks start_ = 0;
};

/// A loop cut into one share for each slot of the arena. A thread works through its own slot's share first,
/// so that one kernel after another touches the same data from the same core. In ascending order there is
/// just one share.
class SharedLoop final : private Team::Loop {
 public:
  SharedLoop(SpreadLoop& loop, Chunk whole, std::size_t slots, float unit_cost, Order order)
      : loop_(loop),
        threads_(std::min(slots, whole.end - whole.begin)),
        shares_(order == Order::ascending ? 1 : threads_, &memory_) {
    const std::size_t units = whole.end - whole.begin;
    const std::size_t share = units / threads_;
    const auto in_duration = static_cast<std::size_t>(unit_cost == 0 ? 0 : chunk_duration / unit_cost);
    chunk_ = std::max<std::size_t>(1, unit_cost == 0 ? share / 64 : std::min(in_duration, share / 4));
    // Large loops are cut where vectors and cache lines end.
    constexpr std::size_t line = 64;
    if (chunk_ > 4 * line) chunk_ -= chunk_ % line;
    tail_ = 2 * chunk_ * (threads_ / shares_.size());
    const std::size_t grain = share > 64 * line ? line : 1;
    const std::size_t grains = units / grain;
    std::size_t begin = whole.begin;
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      shares_[i].next = begin;
      begin += grain * (grains / shares_.size() + (i < grains % shares_.size() ? 1 : 0));
      shares_[i].end = i + 1 == shares_.size() ? whole.end : begin;
    }
  }

  /// Returns the time that all threads together spent.
  Ticks run() {
    tbb::this_task_arena::isolate([&] {
      const Team::Offer to_waiting_threads(team_, *this);
      tbb::parallel_for(
          tbb::blocked_range<std::size_t>(0, threads_),
          [&](const tbb::blocked_range<std::size_t>&) { take_part(); }, tbb::simple_partitioner());
    });
    if (error_) std::rethrow_exception(error_);
    return busy_;
  }

 private:
  struct alignas(128) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
  };

  class Source final : public ChunkSource {
   public:
    explicit Source(SharedLoop& shared)
        : shared_(shared),
          // The thread that started the loop sees it through, so that nothing is left undone.
          guest_(std::this_thread::get_id() == shared.starter_ ? nullptr : Guest::current()),
          home_(static_cast<std::size_t>(tbb::this_task_arena::current_thread_index())) {}

    std::optional<Chunk> next() override {
      if (shared_.over_.load(std::memory_order_relaxed)) return std::nullopt;
      if (guest_ != nullptr && guest_->wants_to_leave()) return std::nullopt;
      for (; visited_ < shared_.shares_.size(); ++visited_) {
        Share& share = shared_.shares_[(home_ + visited_) % shared_.shares_.size()];
        const std::size_t seen = share.next.load(std::memory_order_relaxed);
        if (seen >= share.end) continue;
        // Chunks shrink towards the end of a share, so that the threads finish together.
        const std::size_t size = share.end - seen > shared_.tail_ ? shared_.chunk_ : (shared_.chunk_ + 3) / 4;
        const std::size_t begin = share.next.fetch_add(size, std::memory_order_relaxed);
        if (begin < share.end) return Chunk{begin, std::min(begin + size, share.end)};
      }
      shared_.over_.store(true, std::memory_order_relaxed);
      return std::nullopt;
    }

   private:
    SharedLoop& shared_;
    const Guest* guest_;
    std::size_t home_;
    std::size_t visited_ = 0;
  };

  bool has_work() const override { return !over_.load(std::memory_order_relaxed); }

  void take_part() noexcept override {
    if (!has_work()) return;
    const Team::Membership member(team_);
    // Outside a task of the graph, the loop's context has the mode of whoever made the arena.
    const DefaultFloatingPointMode mode;
    Source source(*this);
    const Ticks start = ticks();
    try {
      loop_.work(source);
    } catch (...) {
      over_.store(true, std::memory_order_relaxed);
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    busy_.fetch_add(ticks() - start, std::memory_order_relaxed);
  }

  SpreadLoop& loop_;
  const std::size_t threads_;
  const std::thread::id starter_ = std::this_thread::get_id();
  Team* const team_ = Team::current();
  std::size_t chunk_ = 1;
  /// How much of each share is claimed in smaller chunks.
  std::size_t tail_ = 0;
  /// No chunk is left to claim, or one has thrown.
  std::atomic<bool> over_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
  alignas(Share) std::atomic<Ticks> busy_ = 0;
  alignas(Share) std::array<std::byte, 64 * sizeof(Share)> storage_;
  std::pmr::monotonic_buffer_resource memory_{storage_.data(), storage_.size()};
  std::pmr::vector<Share> shares_;
};

}  // namespace

void spread(SpreadLoop& loop, std::size_t units, std::atomic_ref<float> unit_cost, Order order) {
  if (units == 0) return;
  float known = unit_cost.load(std::memory_order_relaxed);
  std::size_t done = 0;
  if (units == 1 || (known != 0 && known * static_cast<float>(units) < worth_sharing)) {
    LoneSource source(units);
    loop.work(source);
    if (units == 1) return;
    done = source.done();
    remember(unit_cost, source.elapsed(), done);
    if (done == units) return;
    known = unit_cost.load(std::memory_order_relaxed);
  }
  const auto slots = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  remember(unit_cost, SharedLoop(loop, {done, units}, slots, known, order).run(), units - done);
}

}  // namespace sluice::backend
