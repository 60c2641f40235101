#include "graph/lane.hpp"

#include <algorithm>
#include <thread>

#include "graph/about_to_wait.hpp"
#include "graph/worklist.hpp"
#include "support/thread_pool.hpp"

namespace sluice::graph {
namespace {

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
    : context_(std::move(context)), stream_(std::move(stream)), timing_(timing), state_(stream_->depth()) {}

bool Lane::is_idle() {
  const std::lock_guard lock(lock_);
  return state_.is_idle() && !stream_taken_;
}

bool Lane::ends_with(const Command& command) {
  const std::lock_guard lock(lock_);
  return command.launch().ticket == state_.issued();
}

// A small copy that waits for nothing takes less time than handing it to another thread.
bool Lane::is_brief(Command& command) {
  return command.work()->is_brief() && is_idle() &&
         std::ranges::all_of(command.edges(), [](const Predecessor& edge) { return edge.command->ended(); });
}

void Lane::issue(Command& command, Bursts bursts) {
  const bool blocks =
      may_block(command) && !is_brief(command) && !(Worklist::is_empty() && AboutToWait::take_offer());
  std::unique_lock lock(lock_);
  if (state_.is_due_for_housekeeping() || state_.is_full()) {
    lock.unlock();
    for (auto oldest = oldest_checkpoint(); oldest && advance(*oldest, Patience::poll);)
      oldest = oldest_checkpoint();
    lock.lock();
  }
  // Once a thread of the pool has a burst, it keeps it for as long as the submitter stays ahead.
  const bool burst = state_.begins_burst() && bursts == Bursts::pool;
  const bool defers = (blocks || burst || state_.is_full()) && !Worklist::is_free_to_block();
  const bool has_stream = !std::exchange(stream_taken_, true);
  if (!has_stream || defers) deferred_.push_back(&command);
  lock.unlock();
  if (!has_stream) return;
  if (!defers) enqueue(command);
  return_stream();
}

// Hands the stream to a thread of the pool if commands wait for it.
void Lane::return_stream() {
  {
    const std::lock_guard lock(lock_);
    SLUICE_ASSERT(stream_taken_);
    stream_taken_ = !deferred_.empty();
    if (!stream_taken_) return;
  }
  ThreadPool::instance().post({[lane = shared_from_this()] { lane->issue_deferred(); }, context_.get()});
}

void Lane::issue_deferred() {
  const Worklist ready(Worklist::MayBlock::yes);
  // Dependents must not wait for a long line of transfers, nor run while this thread has the stream.
  while (Worklist::is_empty()) {
    std::unique_lock lock(lock_);
    if (deferred_.empty()) break;
    const NodeRef command(*deferred_.front());
    deferred_.pop_front();
    lock.unlock();
    enqueue(*command);
  }
  return_stream();
}

// Null unless it fails.
FailureRef Lane::order_after_predecessors(Command& command) {
  for (const Predecessor& edge : command.edges()) {
    Command& before = *edge.command;
    if (before.ended() || before.lane() == this) continue;
    SLUICE_ASSERT(before.reached(Port::begun) && before.launch().context == context_.get());
    const std::optional<Checkpoint> checkpoint = before.lane()->checkpoint_covering(before.launch().ticket);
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

// The caller holds a reference to the command.
void Lane::enqueue(Command& command) {
  Launch& launch = command.launch();
  launch.timed = timing_ == backend::StreamTiming::on && (command.profile() || observer());
  const bool crosses_lanes = std::ranges::any_of(command.edges(), [&](const Predecessor& edge) {
    return !edge.command->ended() && edge.command->lane() != this;
  });
  if (crosses_lanes) {
    // Marking first keeps two lanes that need each other's markers from waiting for each other's stream.
    record_checkpoint();
    if (FailureRef failure = order_after_predecessors(command))
      command.fail(std::move(failure), Outcome::failed);
  }
  command.inherit_failures();  // A predecessor may have failed while the command was deferred.
  if (command.failure()) return Worklist::add(command);
  command.start();

  LaneState::Next next{.may_block = may_block(command), .is_timed = launch.timed};
  std::unique_lock lock(lock_);
  next.newest_is_of_interest = state_.has_unmarked() && in_flight_.back()->is_of_interest();
  const bool marks_before = state_.marks_before(next);
  lock.unlock();
  if (marks_before) record_checkpoint();
  if (const std::exception_ptr error = launch.timed ? error_of([&] { stream_->start_timing(); }) : nullptr)
    command.fail(command.blame(error), Outcome::failed);
  command.run(stream_.get());

  const bool failed = static_cast<bool>(command.failure());
  launch.lanes.reset();
  lock.lock();
  launch.ticket = state_.issue();
  in_flight_.push_back(&command);
  const bool marks_after = launch.timed || failed || state_.is_due_for_housekeeping();
  lock.unlock();
  if (marks_after) record_checkpoint();
  // A failed command never begins, so that nothing is enqueued behind it. It may have enqueued part of
  // its work, and so ends like any other.
  failed ? watch(launch.ticket) : command.begin();
}

void Lane::record_checkpoint() {
  std::unique_lock lock(lock_);
  SLUICE_ASSERT(stream_taken_);
  if (!state_.has_unmarked()) return;
  Checkpoint checkpoint{.ticket = state_.issued(), .marker = nullptr, .error = nullptr};
  lock.unlock();
  checkpoint.error = error_of([&] { checkpoint.marker = stream_->mark(); });
  // The commands fail, but their memory must not be reused while the device may still be at work.
  if (checkpoint.error) error_of([&] { stream_->mark()->wait(); });
  lock.lock();
  state_.mark();
  checkpoints_.push_back(std::move(checkpoint));
}

// Nothing if the command has been retired.
std::optional<Lane::Checkpoint> Lane::checkpoint_covering(Ticket ticket) {
  for (;;) {
    std::unique_lock lock(lock_);
    const LaneState::Coverage coverage = state_.coverage_of(ticket);
    if (coverage == LaneState::Coverage::retired) return std::nullopt;
    if (coverage == LaneState::Coverage::marked)
      return *std::ranges::lower_bound(checkpoints_, ticket, {}, &Checkpoint::ticket);
    const bool has_stream = !std::exchange(stream_taken_, true);
    state_.request_marker();
    lock.unlock();
    if (has_stream) {
      record_checkpoint();
      return_stream();
    } else if (!ThreadPool::instance().is_starved() || !ThreadPool::instance().run_here(context_.get())) {
      std::this_thread::yield();
    }
  }
}

std::optional<Lane::Checkpoint> Lane::oldest_checkpoint() {
  const std::lock_guard lock(lock_);
  return checkpoints_.empty() ? std::nullopt : std::optional(checkpoints_.front());
}

std::shared_ptr<backend::Marker> Lane::marker_of(Command& command) {
  if (const auto checkpoint = checkpoint_covering(command.launch().ticket)) return checkpoint->marker;
  const std::lock_guard lock(lock_);
  return command.launch().marker;
}

void Lane::advance_to(Ticket ticket, Patience patience) {
  const std::shared_ptr<Lane> alive = shared_from_this();
  {
    const std::lock_guard lock(lock_);
    state_.note_wait();
  }
  const Worklist finished;
  if (const auto checkpoint = checkpoint_covering(ticket)) advance(*checkpoint, patience);
}

[[gnu::noinline]] void Lane::watch(Ticket ticket) {
  {
    const std::lock_guard lock(lock_);
    if (!state_.watch(ticket)) return;
  }
  const auto watcher = [lane = shared_from_this()] {
    for (;;) {
      std::unique_lock lock(lane->lock_);
      const std::optional<Ticket> next = lane->state_.next_to_watch();
      lock.unlock();
      if (!next) return;
      lane->wait(*next);
    }
  };
  ThreadPool::instance().post({watcher, context_.get()});
}

// Retires the checkpoints up to `goal`. False if the device has not got there.
bool Lane::advance(const Checkpoint& goal, Patience patience) {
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

  for (auto oldest = oldest_checkpoint(); oldest && oldest->ticket <= goal.ticket;
       oldest = oldest_checkpoint()) {
    // Where the goal failed, the earlier markers tell which commands were done by then.
    const bool is_goal = oldest->ticket == goal.ticket;
    retire(*oldest, is_goal ? goal_error : goal_error ? ask(*oldest, Patience::wait) : oldest->error);
  }
  return true;
}

void Lane::retire(const Checkpoint& checkpoint, const std::exception_ptr& error) {
  boost::container::small_vector<Command*, LaneState::housekeeping_interval> commands;
  FailureRef failure;
  {
    const std::lock_guard lock(lock_);
    if (state_.retired() >= checkpoint.ticket) return;
    const auto end = in_flight_.begin() + static_cast<std::ptrdiff_t>(checkpoint.ticket - state_.retired());
    commands.assign(in_flight_.begin(), end);
    in_flight_.erase(in_flight_.begin(), end);
    checkpoints_.pop_front();
    state_.retire(checkpoint.ticket);
    for (Command* command : commands) {
      if (command->is_of_interest()) command->launch().marker = checkpoint.marker;
    }
    if (error) failure = failure_for(error, *commands.back());
  }
  for (Command* command : commands) {
    if (failure) command->fail(failure, Outcome::failed);
    if (Work* work = command->work(); work && !command->failure()) {
      if (const std::exception_ptr found = error_of([&] { work->check_result(); }))
        command->fail(command->blame(found), Outcome::failed);
    }
    if (command->launch().timed && !command->failure())
      error_of([&] { command->launch().device_time = checkpoint.marker->timing(); });
    Worklist::add(*command);
  }
}

}  // namespace sluice::graph
