#include "graph/worklist.hpp"

#include "graph/arena_graph.hpp"
#include "graph/lane_set.hpp"
#include "support/floating_point.hpp"
#include "support/thread_pool.hpp"

namespace sluice::graph {
namespace {

std::atomic<std::uint64_t> ended_on_pool{0};

class PoolRunner final : public Runner {
 public:
  static void post(Command& command) {
    ThreadPool::Job job{[&command] { PoolRunner(command).work(command); }, &command};
    if (is_host_task(command)) return ThreadPool::instance().post_host_task(std::move(job));
    ThreadPool::instance().post(std::move(job));
  }

 private:
  static bool is_host_task(const Command& command) { return command.kind() == CommandKind::host_task; }

  explicit PoolRunner(const Command& first) : host_tasks_(is_host_task(first)) {}

  // Host tasks and the runtime's own commands take turns by different rules, so a thread keeps to one kind.
  // It stands in for one kernel between them, since two changes of thread cost several times a brief one.
  bool keeps(const Command& ready) override {
    if (ThreadPool::instance().is_starved()) return false;  // This may be a thread that waits.
    if (ready.graph()) return !in_kernel_ && ready.graph()->has_sleepers();
    return is_host_task(ready) == host_tasks_;
  }

  void work(Command& first) {
    for (Command* next = &first; next;) next = next->graph() ? run_kernel(*next) : run(*next);
  }

  Command* run_kernel(Command& kernel) {
    const NodeRef keeps_graph_alive(kernel);
    Command* next = nullptr;
    in_kernel_ = true;
    if (!kernel.graph()->visit([&] { next = run(kernel); }))
      kernel.graph()->put(kernel, ArenaGraph::Source::predecessor);
    in_kernel_ = false;
    return next;
  }

  const bool host_tasks_;
  bool in_kernel_ = false;
};

[[gnu::noinline]] void send_to_thread(Command& command, ArenaGraph::Source source) {
  command.route() == Route::arena ? command.graph()->put(command, source) : PoolRunner::post(command);
}

}  // namespace

std::uint64_t pool_commands_ended() { return ended_on_pool.load(); }

[[gnu::flatten]] Command* Runner::run(Command& command) noexcept {
  Worklist ready;
  ready.runner_ = this;
  command.start();
  command.run(nullptr);
  DefaultFloatingPointMode::restore();
  if (command.route() == Route::pool) ++ended_on_pool;
  command.end();
  ready.drain();
  return ready.kept_;
}

Worklist::~Worklist() {
  SLUICE_ASSERT(innermost_ == this);
  drain();
  innermost_ = outer_;
}

void Worklist::add(Command& command) {
  SLUICE_ASSERT(innermost_);
  innermost_->commands_.push_back(command);
}

void Worklist::drain() noexcept {
  while (!commands_.empty()) {
    Command& command = commands_.front();
    commands_.pop_front();
    if (command.phase() == Phase::waiting) command.make_ready();
    command.phase() == Phase::ready ? route(command) : command.end();
  }
}

void Worklist::route(Command& command) {
  command.inherit_failures();
  const bool skipped = command.failure() && command.route() != Route::held;
  if (skipped && command.wait_out_predecessors()) return;
  switch (skipped ? Route::in_place : command.route()) {
    case Route::in_place:
    case Route::held:
      command.start();
      command.run(nullptr);
      return command.route() == Route::held ? command.begin() : command.end();
    case Route::arena:
    case Route::pool:
      if (!runner_) return send_to_thread(command, ArenaGraph::Source::submitter);
      if (kept_ || !runner_->keeps(command)) return send_to_thread(command, ArenaGraph::Source::predecessor);
      kept_ = &command;
      return;
    case Route::device: return issue(command);
  }
}

[[gnu::noinline]] void Worklist::issue(Command& command) {
  Launch& launch = command.launch();
  try {
    launch.lane = launch.lanes->choose(command);
  } catch (...) {
    command.fail(command.blame(std::current_exception()), Outcome::failed);
    return add(command);
  }
  // The command may end on another thread, and may have the last reference to the lane.
  const NodeRef alive(command);
  launch.lane->issue(command, launch.lanes->bursts());
}

void Worklist::destroy(Work& work, Command& owner) {
  Worklist& list = *innermost_;
  list.ending_ = &owner;
  work.~Work();
  list.ending_ = nullptr;
}

bool Worklist::is_destroying_work() {
  const Worklist* list = innermost_;
  while (list && !list->ending_) list = list->outer_;
  return list != nullptr;
}

void Worklist::flush() {
  if (!innermost_) return;
  Worklist all;
  for (Worklist* list = all.outer_; list; list = list->outer_) {
    if (list->ending_ && !list->ending_->ended()) list->ending_->report_end();
    if (list->kept_) add(*std::exchange(list->kept_, nullptr));
    all.commands_.splice(all.commands_.end(), list->commands_);
  }
}

}  // namespace sluice::graph
