#include "graph/arena_graph.hpp"

#include <oneapi/tbb/task_scheduler_observer.h>

#include "graph/tbb_arena.hpp"
#include "support/floating_point.hpp"
#include "support/guest.hpp"
#include "support/tbb_workers.hpp"
#include "support/thread_pool.hpp"
#include "support/watchdog.hpp"

namespace sluice::graph {
namespace {

/// A thread in task_arena::execute. If a worker takes the last slot just before it, TBB makes it wait for
/// one, and may hand it tasks meanwhile.
class Visitor final : public Guest {
 public:
  Visitor() = default;
  Visitor(const Visitor&) = delete;
  ~Visitor() { current() = outer_; }
  bool wants_to_leave() const override { return !has_slot; }

  bool has_slot = false;

 private:
  Guest* outer_ = std::exchange(current(), this);
};

}  // namespace

/// All that a graph holds of TBB. It counts the threads in the arena, since TBB has no try_execute.
class ArenaGraph::Arena final : private tbb::task_scheduler_observer {
 public:
  Arena(ArenaGraph& owner, std::unique_ptr<tbb::task_arena> made)
      : task_scheduler_observer(*made), arena(std::move(made)), slots_(owner.placement_.concurrency) {
    // TBB imposes a context's floating-point mode on its tasks, and would take the caller's.
    arena->execute([&] {
      const DefaultFloatingPointMode mode;
      context_.capture_fp_settings();
      graph.emplace(context_);
    });
    tasks.emplace(*graph, tbb::flow::unlimited,
                  [&owner](Timestamp not_before) { owner.run_task(not_before); });
    observe(true);
  }
  ~Arena() override {
    graph->wait_for_all();
    observe(false);
  }

  bool is_deserted() const { return occupants_.load(std::memory_order_relaxed) == 0; }
  bool reserve_slot() {
    for (int occupants = occupants_.load(); occupants < slots_;) {
      if (occupants_.compare_exchange_weak(occupants, occupants + 1)) return true;
    }
    return false;
  }
  void release_slot() { --occupants_; }

  const std::unique_ptr<tbb::task_arena> arena;

 private:
  // A visitor has reserved its slot already.
  void on_scheduler_entry(bool as_worker) override {
    if (as_worker) note_tbb_worker();
    occupants_ += is_visitor() ? 0 : 1;
  }
  void on_scheduler_exit(bool) override { occupants_ -= is_visitor() ? 0 : 1; }
  static bool is_visitor() { return Guest::current() && Guest::current()->wants_to_leave(); }

  const int slots_;
  alignas(64) std::atomic<int> occupants_{0};
  // Isolated, so that the application's cancellation does not reach commands.
  tbb::task_group_context context_{tbb::task_group_context::isolated,
                                   tbb::task_group_context::concurrent_wait};

 public:
  std::optional<tbb::flow::graph> graph;
  std::optional<tbb::flow::function_node<Timestamp>> tasks;
};

ArenaGraph::ArenaGraph(Placement placement)
    : placement_(placement), ready_(static_cast<std::size_t>(placement.concurrency)) {}

ArenaGraph::~ArenaGraph() { release_arena(); }

void ArenaGraph::attach(std::unique_ptr<tbb::task_arena> arena) {
  arena_ = new Arena(*this, std::move(arena));
}

ArenaGraph::Arena& ArenaGraph::arena() {
  if (Arena* made = arena_.load(std::memory_order_acquire)) [[likely]] {
    return *made;
  }
  const std::lock_guard lock(making_arena_);
  if (!arena_)
    attach(std::make_unique<tbb::task_arena>(constraints_of(placement_), 1, priority_of(placement_)));
  return *arena_;
}

tbb::flow::graph& ArenaGraph::flow_graph() { return *arena().graph; }

void ArenaGraph::wait_for_tasks() {
  if (arena_) flow_graph().wait_for_all();
}

void ArenaGraph::release_arena() {
  wait_for_tasks();
  delete arena_.exchange(nullptr);
}

void ArenaGraph::put(Command& command, Source source) {
  // TBB does not recover from failing to start a worker, so it is asked for none while no thread can start.
  const bool has_threads = Watchdog::instance().start();
  std::unique_lock lock(lock_);
  const bool was_dormant = ready_.add(command);
  const ReadyList::Tasks due = has_threads ? ready_.tasks_due(source) : ReadyList::Tasks{};
  const bool is_awaited = has_sleepers();
  if (due.count == 0 && !was_dormant && !is_awaited) return;
  const NodeRef keeps_this_alive(command);
  lock.unlock();

  if (was_dormant) {
    Watchdog::instance().watch([self = weak_from_this()] {
      const std::shared_ptr<ArenaGraph> graph = self.lock();
      return graph && graph->check_on_workers();
    });
  }
  start_tasks(due);
  if (is_awaited && arena().is_deserted()) call_stand_in();
}

bool ArenaGraph::take(Command& command) {
  const std::lock_guard lock(lock_);
  return ready_.remove(command);
}

void ArenaGraph::start_tasks(ReadyList::Tasks tasks) {
  for (std::size_t task = 0; task < tasks.count; ++task)
    arena().tasks->try_put(tasks.delay_ns == 0 ? 0 : now() + tasks.delay_ns);
}

void ArenaGraph::run_task(Timestamp not_before) {
  if (not_before != 0) spin_until(not_before);
  const bool declines = Guest::current() && Guest::current()->wants_to_leave();
  std::unique_lock lock(lock_);
  ready_.note_task_started();
  if (declines) return;  // The watchdog finds what is left without a task.
  Command* command = ready_.take_oldest();
  const ReadyList::Tasks due = ready_.tasks_due(Source::predecessor);
  lock.unlock();
  if (!command) return;
  command->prefetch();
  start_tasks(due);
  run_chain(*command);
}

bool ArenaGraph::has_calling_thread() {
  return identity_of(tbb::task_arena(tbb::task_arena::attach{})) == identity_of(*arena().arena);
}

bool ArenaGraph::visit(const std::function<void()>& work) {
  Arena& host = arena();
  const bool reserved = host.reserve_slot();
  if (!reserved && !has_calling_thread()) return false;
  bool visited = false;
  Visitor visitor;
  host.arena->execute([&] {
    // With no slot after all, TBB may run this on another thread.
    if (Guest::current() != &visitor) return;
    const DefaultFloatingPointMode mode;
    visitor.has_slot = visited = true;
    work();
    visitor.has_slot = false;
  });
  if (reserved) host.release_slot();
  return visited;
}

// With a limit of one thread, or with the workers busy elsewhere, a flow graph runs only for a thread that
// waits.
void ArenaGraph::call_stand_in() {
  if (stand_in_called_.load(std::memory_order_relaxed) || stand_in_called_.exchange(true)) return;
  ThreadPool::instance().post({[graph = shared_from_this()] {
    graph->visit([&] {
      std::unique_lock lock(graph->lock_);
      const ReadyList::Tasks due = graph->ready_.tasks_due(Source::predecessor);
      lock.unlock();
      graph->start_tasks(due);
      graph->wait_for_tasks();
    });
    graph->stand_in_called_ = false;
  }});
}

bool ArenaGraph::check_on_workers() {
  using Condition = ReadyList::Condition;
  std::unique_lock lock(lock_);
  const Condition condition = ready_.review();
  lock.unlock();
  if (condition == Condition::neglected || (condition == Condition::moving && has_sleepers()))
    call_stand_in();
  return condition != Condition::dormant;
}

}  // namespace sluice::graph
