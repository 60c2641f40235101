#include "core/runtime/runtime.hpp"

#include <unistd.h>

#include <cstdlib>
#include <list>
#include <thread>
#include <unordered_set>

#include "core/runtime/failure.hpp"
#include "graph/diagnosis.hpp"
#include "graph/executor.hpp"
#include "graph/flow_node.hpp"
#include "graph/prebuilt.hpp"
#include "graph/thread_pool.hpp"
#include "memory/budget.hpp"
#include "support/log.hpp"

namespace sluice {
namespace {

using graph::PassiveRef;

/// At exit, host tasks that make no progress for this long are left behind.
constexpr std::chrono::seconds exit_patience{5};

void (*start_hook)() = nullptr;

enum class Contexts { all, not_adopted };

struct Outstanding {
  static Outstanding& instance() {
    static auto& outstanding = *new Outstanding;
    return outstanding;
  }

  std::vector<PassiveRef> leaves(Contexts contexts = Contexts::all) {
    const std::lock_guard lock(mutex);
    std::vector<PassiveRef> all(orphans.begin(), orphans.end());
    for (CommandSource* queue : queues) {
      if (contexts == Contexts::all || !queue->has_adopted_context()) queue->collect_unfinished(all);
    }
    return all;
  }

  std::mutex mutex;
  std::unordered_set<CommandSource*> queues;
  /// Commands that no queue lists.
  std::list<PassiveRef> orphans;
};

/// Keeps its own command among the orphans until it has run.
class OrphanWork final : public graph::Work {
 public:
  explicit OrphanWork(std::function<void()> job) : job_(std::move(job)) {}
  /// Other threads read the command from now on, so it has its route and its edges.
  void publish(graph::Command& command) {
    const std::lock_guard lock(Outstanding::instance().mutex);
    entry_ = Outstanding::instance().orphans.emplace(Outstanding::instance().orphans.end(), command);
  }
  ~OrphanWork() override {
    const std::lock_guard lock(Outstanding::instance().mutex);
    Outstanding::instance().orphans.erase(entry_);
  }

  void run(backend::Stream*) override {
    if (job_) std::exchange(job_, nullptr)();
  }

 private:
  std::function<void()> job_;
  std::list<PassiveRef>::iterator entry_;
};

/// With no job, the command only stands for the earlier ones.
void run_after(const std::vector<PassiveRef>& earlier, std::function<void()> job) {
  const graph::CommandRef command = graph::Command::create(graph::CommandKind::empty, {}, nullptr);
  if (job) command->run_on_own_thread();
  for (const PassiveRef& predecessor : earlier) command->listen_to(*predecessor, graph::Port::ended);
  command->emplace_work<OrphanWork>(std::move(job)).publish(*command);
  command->arm();
}

// Work behind a host accessor or a gate may never run, and a host task may never return, so this cannot
// be an ordinary wait.
void drain() {
  using Clock = std::chrono::steady_clock;
  std::size_t fewest = SIZE_MAX;
  Clock::time_point last_progress;
  for (std::chrono::milliseconds pause{1};; pause = std::min(2 * pause, std::chrono::milliseconds{100})) {
    const graph::Activity activity = graph::survey(Outstanding::instance().leaves());
    if (activity.unfinished == 0) return;
    if (activity.computing || activity.unfinished < fewest) last_progress = Clock::now();
    fewest = std::min(fewest, activity.unfinished);
    const auto patience =
        activity.host_tasks ? Clock::duration(exit_patience) : std::chrono::milliseconds{20};
    if (Clock::now() - last_progress > patience) {
      return log::warning("the program exits with {} commands that are blocked", activity.unfinished);
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace

void call_at_start(void (*hook)()) { start_hook = hook; }

void start_runtime() {
  // A subscriber may use the runtime while it is being started.
  static std::recursive_mutex& mutex = *new std::recursive_mutex;
  static std::atomic<bool> started{false};
  static bool starting = false;
  if (started.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex);
  if (std::exchange(starting, true)) return;
  if (start_hook) start_hook();
  started.store(true, std::memory_order_release);
}

void drain_at_exit(backend::Kind kind) {
  // Exit handlers run in reverse, so each driver that has been loaded needs one registered after its own.
  static std::atomic<unsigned> registered{0};
  static const pid_t process = getpid();
  const unsigned bit = 1U << static_cast<unsigned>(kind);
  if ((registered.fetch_or(bit) & bit) != 0) return;
  const auto handler = [](int, void* encoded_kind) {
    if (getpid() != process) return;
    drain();
    // Static buffers that are older than the driver die after it, and must find their data on the host.
    memory::Budget::evict_all_idle(
        static_cast<backend::Kind>(reinterpret_cast<std::uintptr_t>(encoded_kind)));
  };
  on_exit(handler, reinterpret_cast<void*>(static_cast<std::uintptr_t>(kind)));
}

void add_queue(CommandSource& queue) {
  const std::lock_guard lock(Outstanding::instance().mutex);
  Outstanding::instance().queues.insert(&queue);
}

void remove_queue(CommandSource& queue) {
  std::vector<PassiveRef> unfinished;
  queue.collect_unfinished(unfinished);
  if (!unfinished.empty()) run_after(unfinished, nullptr);
  const std::lock_guard lock(Outstanding::instance().mutex);
  Outstanding::instance().queues.erase(&queue);
}

void run_in_background(std::function<void()> job) { run_after({}, std::move(job)); }

bool has_unfinished_commands() { return !Outstanding::instance().leaves(Contexts::not_adopted).empty(); }

void run_after_unfinished_commands(std::function<void()> job) {
  run_after(Outstanding::instance().leaves(Contexts::not_adopted), std::move(job));
}

void replay_unfinished(graph::Observer& observer) {
  graph::replay_unfinished(Outstanding::instance().leaves(), observer);
}

void shut_down() {
  for (std::vector<PassiveRef> leaves; !(leaves = Outstanding::instance().leaves()).empty();) {
    sycl::detail::wait_or_throw(leaves, {.kind = graph::WaitKind::queue, .where = {}});
  }
  graph::Prebuilt::release_all();
  graph::ThreadPool::instance().stop();
  graph::Executor::stop_all();
  graph::close_flow_graph();
}

}  // namespace sluice
