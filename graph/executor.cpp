#include "graph/executor.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>
#include <cfenv>
#include <optional>
#include <vector>

#include "graph/thread_pool.hpp"
#include "graph/waiter.hpp"
#include "support/thread_number.hpp"

namespace sluice::graph {
namespace {

namespace flow = tbb::flow;

/// Ready work that nobody has touched for this long gets the stand-in.
constexpr std::chrono::microseconds tick{1000};
constexpr int ticks_until_dormant = 50;

/// A concurrency that marks an executor in the application's arena.
constexpr int application_arena = 0;

thread_local bool inside_stand_in = false;

struct Registry {
  std::mutex mutex;
  std::vector<Executor*> executors;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

tbb::task_arena::constraints constraints_of(const Placement& placement) {
  tbb::task_arena::constraints constraints(placement.numa_node, placement.concurrency);
  constraints.core_type = placement.core_type;
  constraints.max_threads_per_core = placement.threads_per_core;
  return constraints;
}

tbb::task_arena::priority priority_of(const Placement& placement) {
  switch (placement.priority) {
    case Placement::Priority::low: return tbb::task_arena::priority::low;
    case Placement::Priority::high: return tbb::task_arena::priority::high;
    case Placement::Priority::normal: break;
  }
  return tbb::task_arena::priority::normal;
}

/// Keeps a task_group's wait going by a task that never runs, and ends it by dropping that task.
class GroupExit final : public Waiter::Exit {
 public:
  explicit GroupExit(tbb::task_group& group) : handle_(group.defer([] {})) {}
  void take() override { const tbb::task_handle last = std::move(handle_); }  // *this may die with it.

 private:
  tbb::task_handle handle_;
};

}  // namespace

/// All that an executor holds of TBB.
class Executor::Arena final : private tbb::task_scheduler_observer {
 public:
  Arena(Executor& executor, std::unique_ptr<tbb::task_arena> arena)
      : task_scheduler_observer(*arena), executor_(executor), arena_(std::move(arena)) {
    // TBB imposes a context's floating-point mode on its tasks, and would take the caller's.
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    context_.capture_fp_settings();
    arena_->execute([&] { graph_ = std::make_unique<flow::graph>(context_); });
    std::fesetenv(&callers);

    node_ = std::make_unique<Node>(*graph_, flow::unlimited, [&executor](Task task) {
      executor.run_task(task);
      return flow::continue_msg{};
    });
    lookout_ = std::make_unique<Lookout>(*graph_, [&executor](flow::continue_msg message) {
      if (!inside_stand_in && !Guest::current()) executor.look_out();
      executor.dismiss_lookout();
      return message;
    });
    executor_.slots_.store(arena_->max_concurrency());
    observe(true);
  }

  ~Arena() override {
    graph_->wait_for_all();
    observe(false);
    executor_.workers_.store(0);
  }

  void put(Task task) { node_->try_put(task); }
  void post_lookout() { lookout_->try_put({}); }
  void run_until_idle() { graph_->wait_for_all(); }

  void host(Waiter& waiter) {
    const std::thread::id caller = std::this_thread::get_id();
    arena_->execute([&] {
      // If a worker took the last slot first, TBB runs this on another thread, which must not wait.
      if (std::this_thread::get_id() != caller) return;
      Guest* outer = std::exchange(Guest::current(), &waiter);
      CommandList offers = executor_.handoff_of(thread_number()).take_back();
      if (Command* oldest = offers.pop_front()) {
        executor_.spawn(std::move(offers));
        femode_t callers;
        fegetmode(&callers);
        fesetmode(FE_DFL_MODE);
        executor_.run_as_guest(*oldest, waiter);
        fesetmode(&callers);
      }
      if (!waiter.done()) run_tasks_for(waiter);
      Guest::current() = outer;
    });
  }

 private:
  using Node = flow::function_node<Task, flow::continue_msg>;
  using Lookout = flow::continue_node<flow::continue_msg>;

  static void run_tasks_for(Waiter& waiter) {
    tbb::task_group_context isolated(tbb::task_group_context::isolated);
    tbb::task_group group(isolated);
    GroupExit exit(group);
    waiter.leave_by(exit);
    group.wait();
  }

  void on_scheduler_entry(bool is_worker) override { executor_.workers_ += is_worker ? 1 : 0; }
  void on_scheduler_exit(bool is_worker) override { executor_.workers_ -= is_worker ? 1 : 0; }

  Executor& executor_;
  std::unique_ptr<tbb::task_arena> arena_;
  // Isolated, so that the application's cancellation does not reach commands.
  tbb::task_group_context context_{tbb::task_group_context::isolated,
                                   tbb::task_group_context::concurrent_wait};
  std::unique_ptr<flow::graph> graph_;
  std::unique_ptr<Node> node_;
  std::unique_ptr<Lookout> lookout_;
};

Executor::Executor(Placement placement) : placement_(placement) {}

Executor& Executor::shared(Placement placement) {
  const auto limit = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const int wanted = std::exchange(placement.concurrency, -1);
  const int available = tbb::info::default_concurrency(constraints_of(placement));
  placement.concurrency = static_cast<int>(std::min<std::size_t>(limit, available));
  if (wanted > 0) placement.concurrency = std::min(placement.concurrency, wanted);

  const std::lock_guard lock(registry().mutex);
  for (Executor* executor : registry().executors) {
    if (executor->placement_ == placement) return *executor;
  }
  return *registry().executors.emplace_back(new Executor(placement));
}

std::shared_ptr<Executor> Executor::dedicated(const ArenaEntry& enter) {
  std::unique_ptr<tbb::task_arena> attached;
  enter([&] { attached = std::make_unique<tbb::task_arena>(tbb::task_arena::attach{}); });
  auto* executor = new Executor({.concurrency = application_arena});
  executor->arena_.store(new Arena(*executor, std::move(attached)));
  {
    const std::lock_guard lock(registry().mutex);
    registry().executors.push_back(executor);
  }
  // The last reference may go on one of the arena's own threads.
  return {executor, [](Executor* unused) { ThreadPool::instance().post([unused] { unused->stop(); }); }};
}

void Executor::stop_all() {
  const std::lock_guard lock(registry().mutex);
  for (Executor* executor : registry().executors) executor->stop();
}

Executor::Arena& Executor::arena() {
  if (Arena* running = arena_.load(std::memory_order_acquire)) [[likely]] {
    return *running;
  }
  const std::lock_guard lock(mutex_);
  if (!arena_.load()) {
    // After a shutdown the application's arena is not ours any more, so one of its size takes its place.
    Placement placement = placement_;
    if (placement.concurrency == application_arena) placement.concurrency = slots_.load();
    auto arena = std::make_unique<tbb::task_arena>(constraints_of(placement), 1, priority_of(placement));
    arena_.store(new Arena(*this, std::move(arena)), std::memory_order_release);
  }
  return *arena_.load();
}

void Executor::stop() {
  std::unique_lock lock(mutex_);
  if (std::exchange(stopping_, true)) return;
  call_.notify_one();
  std::thread stand_in = std::move(stand_in_);
  lock.unlock();
  if (stand_in.joinable()) stand_in.join();

  const std::unique_ptr<Arena> arena(arena_.exchange(nullptr));
  while (guests_.load() != 0) std::this_thread::yield();
  lock.lock();
  stopping_ = false;
  dormant_.store(true);
  lock.unlock();
}

void Executor::spawn(Task task) {
  Arena& running = arena();
  spawned_.fetch_add(1);
  rouse_stand_in();
  running.put(task);
}

void Executor::spawn(CommandList commands) {
  while (Command* command = commands.pop_front()) spawn(command);
}

void Executor::post_lookout() {
  rouse_stand_in();
  if (!lookout_posted_.load() && !lookout_posted_.exchange(true)) arena().post_lookout();
}

void Executor::rouse_stand_in() {
  if (!dormant_.load()) [[likely]] {
    return;
  }
  const std::lock_guard lock(mutex_);
  dormant_.store(false);
  if (!stand_in_.joinable()) stand_in_ = std::thread(&Executor::stand_in, this);
  call_.notify_one();
}

void Executor::hand_over(Command& command, Urgency urgency) {
  Handoff& handoff = handoff_of(command.submitter());
  if (!handoff.offer(command)) return spawn(&command);
  if (urgency == Urgency::at_once) handoff.hurry();
}

bool Executor::take_slot() {
  int guests = guests_.load();
  do {
    if (guests > 0 && guests + std::max(workers_.load(), 0) >= slots_.load()) return false;
  } while (!guests_.compare_exchange_weak(guests, guests + 1));
  return true;
}

void Executor::help(Waiter& waiter) {
  if (waiter.done()) return;
  if (!take_slot()) return handoff_of(thread_number()).hurry();
  if (Arena* running = arena_.load()) running->host(waiter);
  leave_slot();
  if (!waiter.done()) summon_stand_in();
}

void Executor::summon_stand_in() {
  const std::lock_guard lock(mutex_);
  summoned_ = true;
  call_.notify_one();
}

void Executor::stand_in() {
  prepare_runtime_thread("sluice-stand-in");
  inside_stand_in = true;
  Looks looks{};
  std::unique_lock lock(mutex_);
  for (int quiet_ticks = 0; !stopping_;) {
    const std::uint64_t spawned = spawned_.load();
    const std::uint64_t started = started_.load();
    call_.wait_for(lock, tick, [&] { return summoned_ || stopping_; });
    const bool summoned = std::exchange(summoned_, false);

    lock.unlock();
    // There may be no worker to spare for the lookout.
    const bool neglected = relieve_stalled(looks) || (spawned != started && started_.load() == started);
    if ((summoned || neglected) && take_slot()) {
      if (Arena* running = arena_.load()) running->run_until_idle();
      leave_slot();
    }
    lock.lock();

    quiet_ticks = spawned_.load() == started ? quiet_ticks + 1 : 0;
    if (quiet_ticks < ticks_until_dormant) continue;
    quiet_ticks = 0;
    dormant_.store(true);
    if (!has_queued() && !has_servers())
      call_.wait(lock, [&] { return !dormant_.load() || summoned_ || stopping_; });
    dormant_.store(false);
  }
}

}  // namespace sluice::graph
