#include "graph/helper.hpp"

#include <algorithm>

#include "support/floating_point.hpp"
#include "support/thread_pool.hpp"
#include "support/watchdog.hpp"

namespace sluice::graph {
namespace {

/// About what it costs to sleep and be woken. A helper looks for that long, and work that it finds earns
/// it more time.
constexpr Timestamp patience_ns = 50'000;
/// Looking takes commands out of the cache of the thread that runs them.
constexpr Timestamp pause_between_looks_ns = 200;
/// Behind so many commands that still wait, a search starts over.
constexpr std::size_t look_ahead = 16;

std::atomic<std::uint64_t> last_wait{0};

}  // namespace

bool Helper::keeps(const Command& ready) {
  if (ready.graph() != visited_) return false;
  if (awaited_.empty() || &ready != awaited_.front().get()) return ready.is_needed_by(number_);
  awaited_ = awaited_.subspan(1);
  return true;
}

// The usual wait, for one kernel or one chain, needs no search. By the end of one a worker would have begun
// the chain, with none of it in its cache.
void Helper::run_awaited_chain() {
  while (!awaited_.empty() && awaited_.front()->reached(port_)) awaited_ = awaited_.subspan(1);
  if (awaited_.empty() || !awaited_.front()->listed.load(std::memory_order_relaxed)) return;
  visited_ = awaited_.front()->graph();
  visited_->visit([this] {
    Command& oldest = *awaited_.front();
    if (visited_->take(oldest) && keeps(oldest)) run_chain(oldest);
  });
}

void Helper::list_needed() {
  if (awaited_.empty()) return;
  number_ = ++last_wait;
  for (auto it = awaited_.rbegin(); it != awaited_.rend(); ++it) {
    if ((*it)->reached(port_)) continue;
    (*it)->mark_needed(number_);
    needed_.push_back(*it);
  }
  awaited_ = {};
  // What a later wait has marked is left to that one.
  for (std::size_t index = 0; index < needed_.size(); ++index) {
    if (needed_[index]->phase() != Phase::waiting) continue;
    needed_[index]->for_each_predecessor([&](Command& before) {
      if (!before.ended() && before.mark_needed(number_)) needed_.emplace_back(before);
    });
  }
  std::ranges::reverse(needed_);
  kernels_end_ = needed_.size();
  while (kernels_end_ > 0 && !needed_[kernels_end_ - 1]->graph()) --kernels_end_;
}

// Null when no kernel is left, when they wait for a host task, a device or a holder, or at the deadline.
Command* Helper::find_kernel() {
  for (;;) {
    while (first_ < kernels_end_ && needed_[first_]->ended()) ++first_;
    if (first_ == kernels_end_) return nullptr;
    std::size_t waiting = 0;
    for (next_ = std::max(next_, first_); next_ < kernels_end_ && waiting < look_ahead;) {
      Command& command = *needed_[next_++];
      if (command.phase() == Phase::waiting) {
        ++waiting;
      } else if (command.listed.load(std::memory_order_relaxed) || command.offers_loop()) {
        return &command;
      }
    }
    next_ = first_;
    const Timestamp time = now();
    if (deadline_ == 0) deadline_ = time + patience_ns;
    const Command& oldest = *needed_[first_];
    if (oldest.ended()) continue;
    const bool is_up_to_others =
        !oldest.graph() && oldest.route() != Route::in_place && oldest.phase() != Phase::waiting;
    if (is_up_to_others || time > deadline_) return nullptr;
    spin_until(time + pause_between_looks_ns);
  }
}

void Helper::work_on(Command& kernel) {
  const Timestamp start = deadline_ == 0 ? 0 : now();
  visited_->take(kernel) ? run_chain(kernel) : kernel.join_loop();
  if (deadline_ == 0) return;
  const Timestamp end = now();
  deadline_ = std::min(deadline_ + (end - start) * 5 / 4 + patience_ns / 8, end + 4 * patience_ns);
}

void Helper::help() {
  run_awaited_chain();
  list_needed();
  for (Command* kernel = find_kernel(); kernel;) {
    visited_ = kernel->graph();
    const bool had_slot = visited_->visit([this, &kernel] {
      for (; kernel && kernel->graph() == visited_; kernel = find_kernel()) work_on(*kernel);
    });
    if (!had_slot) break;
  }
  for (std::size_t index = first_; index < kernels_end_; ++index) {
    ArenaGraph* graph = needed_[index]->graph();
    if (!graph || needed_[index]->ended()) continue;
    if (std::ranges::none_of(sleeping_on_, [&](const auto& each) { return &each.graph() == graph; }))
      sleeping_on_.emplace_back(*graph);
    if (needed_[index]->phase() != Phase::waiting) graph->call_stand_in();
  }
}

void Helper::enqueue_for(Command& kernel) {
  if (!kernel.listed.load(std::memory_order_relaxed) || kernel.graph()->has_calling_thread()) return;
  tbb::task_arena callers(tbb::task_arena::attach{});
  // TBB would add a thread for an enqueued task where there is no worker.
  if (!callers.is_active() || callers.max_concurrency() == 1 || parallelism_limit() == 1) return;
  callers.enqueue([awaited = NodeRef(kernel)] { Helper({&awaited, 1}, Port::ended).run_awaited_chain(); });
}

bool Helper::is_on_its_own() const {
  ThreadPool& pool = ThreadPool::instance();
  pool.retry();
  return pool.is_starved() || !Watchdog::instance().start() ||
         std::ranges::any_of(sleeping_on_,
                             [](const auto& each) { return each.graph().has_calling_thread(); });
}

void Helper::do_everything() {
  list_needed();
  ThreadPool& pool = ThreadPool::instance();
  for (const NodeRef& command : needed_) {
    if (command->phase() == Phase::waiting || command->ended()) continue;
    if (command->route() == Route::arena) {
      visited_ = command->graph();
      visited_->visit([&] { work_on(*command); });
    } else if (pool.is_starved() && command->route() == Route::pool) {
      const DefaultFloatingPointMode mode;
      pool.run_here(command.get());
    } else if (pool.is_starved() && command->route() == Route::device) {
      while (pool.run_here(command->launch().context)) {
      }
    }
  }
}

}  // namespace sluice::graph
