// A command's life once it is ready: routed, started, run, begun, ended.
#include "graph/cascade.hpp"

#include <algorithm>
#include <mutex>

#include "graph/diagnosis.hpp"
#include "graph/executor.hpp"
#include "graph/flow_node.hpp"
#include "graph/lane.hpp"
#include "graph/lane_set.hpp"
#include "graph/thread_pool.hpp"

namespace sluice::graph {
namespace {

// Set only around a signal, so that user code never sees another frame's cascade.
thread_local Cascade* signalling = nullptr;
thread_local bool destroying_work = false;

}  // namespace

Command* Cascade::run(Command& command) noexcept {
  Cascade cascade;
  cascade.own_route_ = command.route_;
  cascade.own_executor_ = command.executor_;
  command.prefetch_work();
  command.start();
  command.run(nullptr);
  command.end(cascade);
  cascade.drain();
  return cascade.kept_;
}

void Cascade::signal(Command& successor) {
  signalling = this;
  signal_flow_node(successor);
}

void Cascade::note_ready(Command& command) { signalling->ready_.push_back(command); }

void Cascade::drain() noexcept {
  while (Command* command = ready_.pop_front()) dispatch(*command);
}

bool Cascade::keep(Command& command) {
  if (kept_ || command.route_ != own_route_) return false;
  if (own_route_ == Route::worker && command.executor_ != own_executor_) return false;
  kept_ = &command;
  return true;
}

void Cascade::dispatch(Command& command) {
  command.inherit_failures();
  const Route route = command.failure_ && command.route_ != Route::held ? Route::in_place : command.route_;
  switch (route) {
    case Route::in_place:
      if (command.failure_ && command.wait_out_predecessors()) return signal(command);
      command.start();
      command.run(nullptr);
      return command.end(*this);
    case Route::held:
      command.start();
      command.run(nullptr);
      command.begin(*this);
      if (command.holds_.fetch_sub(1, std::memory_order_acq_rel) == 1) command.end(*this);
      return;
    case Route::worker:
      if (keep(command)) return;
      if (own_route_ == Route::worker) return command.executor_->pass_on(command);
      return command.executor_->hand_over(command, own_route_ == Route::own_thread
                                                       ? Executor::Urgency::at_once
                                                       : Executor::Urgency::more_may_follow);
    case Route::own_thread:
      if (keep(command)) return;
      return ThreadPool::instance().post([first = &command] {
        for (Command* next = first; next;) next = run(*next);
      });
    case Route::device: return issue(command);
  }
}

void Cascade::issue(Command& command) {
  try {
    command.extras_->lane = command.extras_->lanes->choose(command);
  } catch (...) {
    command.fail(command.blame(std::current_exception()), Outcome::failed);
    return dispatch(command);
  }
  // The command may end on another thread, and may have the last reference to the lane.
  const PassiveRef alive(command);
  command.extras_->lane->issue(command, *this, command.extras_->lanes->bursts());
}

void Command::inherit_failures() {
  for (const Predecessor& edge : predecessors_) {
    if (failure_) return;
    if (edge.on_failure != OnFailure::run) inherit_failure(*edge.command, edge.on_failure);
  }
}

void Command::inherit_failure(const Command& predecessor, OnFailure on_failure) {
  // One that is still on its device has not failed yet, and may be doing so on another thread.
  if (!predecessor.ended() || !predecessor.failure_) return;
  const FailureRef& cause = predecessor.failure_;
  if (!cause->acknowledged_by(epoch_)) return fail(cause, Outcome::skipped);
  // The program knew when it submitted this command, so skipping it is news of its own.
  if (on_failure == OnFailure::skip) fail(new Failure(cause->error(), cause->culprit()), Outcome::skipped);
}

// A device command that will never reach its device cannot order itself there. Its dependents rely on it
// to end after its predecessors, so it goes back to waiting, for their ends. Returns true if it did.
bool Command::wait_out_predecessors() {
  bool waits = false;
  for (const Predecessor& edge : predecessors_) {
    if (edge.command->ended() || edge.command->route_ != Route::device) continue;
    pending_.fetch_add(std::exchange(waits, true) ? 1 : 2, std::memory_order_relaxed);
    make_flow_edge(*edge.command, Port::ended, *this);
    edge.command->watch();
  }
  return waits;
}

void Command::start() {
  {
    const std::lock_guard lock(lock_);
    phase_.store(Phase::running, std::memory_order_release);
    // The submitting thread wrote the next link of a chain last: fetch it while this one runs.
    if (!successors_.empty()) successors_.front().command().prefetch_for_running();
  }
  predecessors_.clear();  // Outside the lock, as it may free a queue's handler.
  if (profiled_) extras_->profile.ran.start = now();
  if (Observer* watcher = observer(); watcher && id_ != CommandId{}) watcher->command_began(id_);
}

void Command::run(backend::Stream* stream) {
  if (!work_ || failure_) return;
  try {
    work_->run(stream);
  } catch (const Mishap& mishap) {
    origin_->mailbox().post(mishap);
  } catch (...) {
    fail(blame(std::current_exception()), Outcome::failed);
  }
}

FailureRef Command::blame(std::exception_ptr error) { return new Failure(std::move(error), label_of(*this)); }

void Command::fail(FailureRef failure, Outcome outcome) {
  if (failure_) return;
  failure_ = std::move(failure);
  outcome_ = outcome;
  if (origin_) origin_->mailbox().post(failure_, outcome);
}

void Command::begin(Cascade& cascade) {
  boost::container::small_vector<Command*, 8> signalled;
  bool wanted = false;
  {
    const std::lock_guard lock(lock_);
    // A waiter on another thread may already have seen the device finish.
    if (ended()) return;
    phase_.store(Phase::begun, std::memory_order_release);
    wanted = wanted_;
    const auto take_if_due = [&](Successor successor) {
      if (successor.port() == Port::begun) signalled.push_back(&successor.command());
      return successor.port() == Port::begun;
    };
    successors_.erase(std::remove_if(successors_.begin(), successors_.end(), take_if_due), successors_.end());
  }
  if (wanted) extras_->lane->watch(extras_->ticket);
  for (Command* successor : signalled) cascade.signal(*successor);
}

void Command::end(Cascade& cascade, std::optional<Interval> device_time) {
  if (profiled_) extras_->profile.ran = device_time.value_or(Interval{extras_->profile.ran.start, now()});
  destroy_work();
  if (Observer* watcher = observer(); watcher && id_ != CommandId{}) {
    watcher->command_ended(id_, outcome_, device_time);
  }
  {
    const std::lock_guard lock(lock_);
    phase_.store(Phase::ended, std::memory_order_release);
  }
  for (const Successor& successor : successors_) cascade.signal(successor.command());
  release(Interest::passive);
}

void Command::destroy_work() {
  Work* work = nullptr;
  {
    const std::lock_guard lock(lock_);
    work = std::exchange(work_, nullptr);
  }
  if (!work) return;
  const bool outer = std::exchange(destroying_work, true);
  work->~Work();
  destroying_work = outer;
}

bool Command::tearing_down() { return destroying_work; }

}  // namespace sluice::graph
