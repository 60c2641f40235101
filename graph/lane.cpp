#include "graph/lane.hpp"

#include <algorithm>
#include <functional>

#include "graph/cascade.hpp"
#include "graph/thread_pool.hpp"

namespace sluice::graph {
namespace {

/// A lane marks, and looks for what has ended, at least once in this many commands.
constexpr Lane::Ticket housekeeping_interval = 64;

template <class Call>
std::exception_ptr error_of(Call&& call) {
  try {
    call();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

Lane::Lane(std::shared_ptr<backend::Context> context, std::unique_ptr<backend::Stream> stream,
           backend::StreamTiming timing)
    : context_(std::move(context)), stream_(std::move(stream)), timing_(timing), depth_(stream_->depth()) {}

bool Lane::might_block(const Command& command) const {
  return full() || (command.work_ && command.work_->may_block(*stream_));
}

void Lane::issue(Command& command, Cascade& cascade, Bursts bursts) {
  const bool housekeeping = issued_.load() % housekeeping_interval == 0;
  if (housekeeping || full()) advance_oldest(cascade);
  // Once a thread of the pool has a burst, it keeps it for as long as the submitter stays ahead.
  const bool burst = housekeeping && !waited_for_.exchange(false, std::memory_order_relaxed);
  const bool defers = !cascade.free_to_block() && (might_block(command) || (burst && bursts == Bursts::pool));
  {
    const std::lock_guard lock(lock_);
    const bool has_stream = take_stream();
    if (!has_stream || defers) deferred_.push_back(&command);
    if (!has_stream) return;
  }
  if (!defers) enqueue(command, cascade);
  return_stream();
}

bool Lane::take_stream() {
  if (stream_taken_.load(std::memory_order_relaxed)) return false;
  stream_taken_.store(true, std::memory_order_relaxed);
  return true;
}

// Hands the stream to a thread of the pool if commands wait for it.
void Lane::return_stream() {
  {
    const std::lock_guard lock(lock_);
    if (deferred_.empty()) return stream_taken_.store(false, std::memory_order_relaxed);
  }
  ThreadPool::instance().post([lane = shared_from_this()] { lane->issue_deferred(); });
}

// The caller has the stream.
void Lane::issue_deferred() {
  Cascade cascade(Cascade::MayBlock::yes);
  std::unique_lock lock(lock_);
  while (!deferred_.empty()) {
    Command& command = *deferred_.front();
    deferred_.pop_front();
    lock.unlock();
    {
      const PassiveRef alive(command);
      enqueue(command, cascade);
    }
    lock.lock();
    // Dependents must not wait for a long line of transfers, nor run while this thread has the stream.
    if (!cascade.empty()) break;
  }
  lock.unlock();
  return_stream();
  cascade.drain();
}

// Null unless it fails.
FailureRef Lane::order_after_predecessors(Command& command) {
  for (const Predecessor& edge : command.predecessors_) {
    Command& before = *edge.command;
    if (before.ended() || before.lane() == this) continue;
    // It is known to have begun, on another lane of this context.
    const std::optional<Checkpoint> checkpoint = before.lane()->checkpoint_covering(before.extras_->ticket);
    if (!checkpoint) continue;
    if (checkpoint->error) {
      const std::lock_guard lock(before.lane()->lock_);
      return before.lane()->failure_for(checkpoint->error, before);
    }
    if (const auto error = error_of([&] { stream_->wait_for(checkpoint->marker); }))
      return command.blame(error);
  }
  return nullptr;
}

// A fault fails every marker behind it, and whatever waits for those, and is still one error. Needs the lock.
FailureRef Lane::failure_for(const std::exception_ptr& error, Command& culprit) {
  if (!last_failure_ || last_failure_->acknowledged_by(current_epoch())) last_failure_ = culprit.blame(error);
  return last_failure_;
}

// The caller has the stream, and a reference to the command.
void Lane::enqueue(Command& command, Cascade& cascade) {
  const bool crosses_lanes = std::ranges::any_of(command.predecessors_, [&](const Predecessor& edge) {
    return !edge.command->ended() && edge.command->lane() != this;
  });
  if (crosses_lanes) {
    // Marking first keeps two lanes that need each other's markers from waiting for each other's stream.
    record_checkpoint();
    if (FailureRef failure = order_after_predecessors(command))
      command.fail(std::move(failure), Outcome::failed);
  }
  command.inherit_failures();  // A predecessor may have failed while the command was deferred.
  if (command.failure_) {
    command.pending_.store(1, std::memory_order_relaxed);
    return cascade.signal(command);
  }
  command.start();

  // An unmarked command cannot be retired, and only the stream's holder marks.
  const bool needs_marker =
      marked_ != issued_.load() && (marker_wanted_.load(std::memory_order_relaxed) || newest_->watched());
  // Nobody can ask for a marker while the stream is blocked, so leave them one.
  if (needs_marker || might_block(command)) record_checkpoint();

  const bool timed = timing_ == backend::StreamTiming::on && (command.profiled_ || observer());
  if (timed) {
    record_checkpoint();
    if (const std::exception_ptr error = error_of([&] { stream_->start_timing(); })) {
      command.fail(command.blame(error), Outcome::failed);
    }
  }
  if (cascade.free_to_block()) command.prefetch_device_chain();
  command.run(stream_.get());

  const bool failed = static_cast<bool>(command.failure_);
  const Ticket ticket = issued_.load() + 1;
  command.extras_->ticket = ticket;
  command.extras_->timed = timed;
  command.extras_->lanes.reset();
  {
    const std::lock_guard lock(lock_);
    newest_ = &command;
    in_flight_.push_back(&command);
    issued_.store(ticket, std::memory_order_release);
  }
  if (timed || failed || ticket % housekeeping_interval == 0) record_checkpoint();
  // A failed command never begins, so that nothing is enqueued behind it. It may have enqueued part of
  // its work, and so ends like any other.
  if (failed) return watch(ticket);
  command.begin(cascade);
}

// The caller has the stream.
void Lane::record_checkpoint() {
  Checkpoint checkpoint{.ticket = issued_.load(), .marker = nullptr, .error = nullptr};
  if (marked_ == checkpoint.ticket) return;
  checkpoint.error = error_of([&] { checkpoint.marker = stream_->mark(); });
  // The commands fail, but their memory must not be reused while the device may still be at work.
  if (checkpoint.error) error_of([&] { stream_->mark()->wait(); });
  const std::lock_guard lock(lock_);
  marked_ = checkpoint.ticket;
  marker_wanted_.store(false, std::memory_order_relaxed);
  checkpoints_.push_back(std::move(checkpoint));
}

// Nothing if the command has been retired.
std::optional<Lane::Checkpoint> Lane::checkpoint_covering(Ticket ticket) {
  for (;; std::this_thread::yield()) {
    {
      const std::lock_guard lock(lock_);
      if (ticket <= retired_.load()) return std::nullopt;
      if (ticket <= marked_) return *std::ranges::lower_bound(checkpoints_, ticket, {}, &Checkpoint::ticket);
      if (!take_stream()) {
        marker_wanted_.store(true, std::memory_order_relaxed);
        continue;
      }
    }
    record_checkpoint();
    return_stream();
    const std::lock_guard lock(lock_);
    if (ticket <= retired_.load()) return std::nullopt;
    return *std::ranges::lower_bound(checkpoints_, ticket, {}, &Checkpoint::ticket);
  }
}

std::shared_ptr<backend::Marker> Lane::marker_of(Command& command) {
  if (const auto checkpoint = checkpoint_covering(command.extras_->ticket)) return checkpoint->marker;
  const std::lock_guard lock(lock_);
  return command.extras_->marker;
}

void Lane::advance_to(Ticket ticket, Patience patience) {
  const std::shared_ptr<Lane> alive = shared_from_this();
  waited_for_.store(true, std::memory_order_relaxed);
  Cascade cascade;
  if (const auto checkpoint = checkpoint_covering(ticket)) advance(*checkpoint, patience, cascade);
  cascade.drain();
}

[[gnu::noinline]] void Lane::watch(Ticket ticket) {
  {
    const std::lock_guard lock(lock_);
    if (ticket <= retired_.load()) return;
    wanted_ = std::max(wanted_, ticket);
    if (std::exchange(watching_, true)) return;
  }
  // The watcher stops at every checkpoint on its way, since an earlier command may be wanted next.
  ThreadPool::instance().post([lane = shared_from_this()] {
    for (;;) {
      Ticket oldest = 0;
      {
        const std::lock_guard lock(lane->lock_);
        oldest = lane->retired_.load() + 1;
        lane->watching_ = oldest <= lane->wanted_;
        if (!lane->watching_) return;
      }
      lane->advance_to(oldest, Patience::wait);
    }
  });
}

void Lane::advance_oldest(Cascade& cascade) {
  for (;;) {
    Checkpoint oldest;
    {
      const std::lock_guard lock(lock_);
      if (checkpoints_.empty()) return;
      oldest = checkpoints_.front();
    }
    if (!advance(oldest, Patience::poll, cascade)) return;
  }
}

// Retires the checkpoints up to `goal`. False if the device has not got there.
bool Lane::advance(const Checkpoint& goal, Patience patience, Cascade& cascade) {
  bool reached = true;
  const auto ask = [&](const Checkpoint& checkpoint, Patience how) {
    if (checkpoint.error) return checkpoint.error;
    const std::exception_ptr error = error_of([&] {
      if (how == Patience::wait) return checkpoint.marker->wait();
      reached = checkpoint.marker->reached();
    });
    if (error) error_of([&] { checkpoint.marker->wait(); });
    return error;
  };
  const std::exception_ptr goal_error = ask(goal, patience);
  if (!reached) return false;

  while (retired_.load() < goal.ticket) {
    Checkpoint oldest;
    {
      const std::lock_guard lock(lock_);
      if (retired_.load() >= goal.ticket) break;
      oldest = checkpoints_.front();
    }
    // Where the goal failed, the earlier markers tell which commands were done by then.
    const bool is_goal = oldest.ticket == goal.ticket;
    retire(oldest, is_goal ? goal_error : goal_error ? ask(oldest, Patience::wait) : oldest.error, cascade);
  }
  return true;
}

void Lane::retire(const Checkpoint& checkpoint, const std::exception_ptr& error, Cascade& cascade) {
  boost::container::small_vector<Command*, housekeeping_interval> commands;
  FailureRef failure;
  {
    const std::lock_guard lock(lock_);
    if (retired_.load() >= checkpoint.ticket) return;
    const auto end = in_flight_.begin() + static_cast<std::ptrdiff_t>(checkpoint.ticket - retired_.load());
    commands.assign(in_flight_.begin(), end);
    in_flight_.erase(in_flight_.begin(), end);
    checkpoints_.pop_front();
    retired_.store(checkpoint.ticket);
    for (Command* command : commands) {
      if (command->watched()) command->extras_->marker = checkpoint.marker;
    }
    if (error) failure = failure_for(error, *commands.back());
  }
  for (Command* command : commands) {
    if (failure) command->fail(failure, Outcome::failed);
    std::optional<Interval> device_time;
    if (command->extras_->timed && !command->failure_) {
      error_of([&] { device_time = checkpoint.marker->timing(); });
    }
    command->end(cascade, device_time);
  }
}

}  // namespace sluice::graph
