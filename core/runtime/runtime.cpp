#include "core/runtime/runtime.hpp"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <list>
#include <unordered_set>

#include "core/runtime/checker.hpp"
#include "core/runtime/failure.hpp"
#include "graph/diagnosis.hpp"
#include "graph/placement.hpp"
#include "support/per_process.hpp"
#include "support/thread.hpp"
#include "support/thread_pool.hpp"
#include "support/watchdog.hpp"

namespace sluice {

using graph::NodeRef;

struct Outstanding {
  enum class Contexts { all, not_adopted };

  static Outstanding& instance() { return per_process<Outstanding>(); }

  std::vector<NodeRef> leaves(Contexts contexts) {
    const std::lock_guard lock(mutex);
    std::vector<NodeRef> all(orphans.begin(), orphans.end());
    std::erase_if(queues, [&](CommandSource* queue) {
      // First, so that a submission is either found here or enlists the queue again.
      queue->listed_ = false;
      const std::size_t before = all.size();
      queue->collect_unfinished(all);
      if (all.size() == before) return true;
      if (contexts == Contexts::not_adopted && queue->has_adopted_context()) all.resize(before);
      queue->listed_ = true;
      return false;
    });
    return all;
  }

  std::mutex mutex;
  /// Those that may have unfinished commands.
  std::unordered_set<CommandSource*> queues;
  /// Commands that no queue lists.
  std::list<NodeRef> orphans;
};

namespace {

using Contexts = Outstanding::Contexts;

void (*start_hook)() = nullptr;
void (*shutdown_hook)() = nullptr;
std::atomic<pid_t> started_in{0};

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
  std::list<NodeRef>::iterator entry_;
};

/// With no job, the command only stands for the earlier ones.
void run_after(const std::vector<NodeRef>& earlier, std::function<void()> job) {
  const graph::CommandRef command = graph::Command::create(graph::CommandKind::empty, {}, nullptr);
  if (job) command->run_on_pool();
  for (const NodeRef& predecessor : earlier) command->listen_to(*predecessor, graph::Port::ended);
  command->emplace_work<OrphanWork>(std::move(job)).publish(*command);
  command->arm();
}

}  // namespace

void call_at_start(void (*hook)()) { start_hook = hook; }
void call_at_shutdown(void (*hook)()) { shutdown_hook = hook; }

void start_runtime() {
  // A subscriber may use the runtime while it is being started.
  static std::recursive_mutex& mutex = *new std::recursive_mutex;
  static std::atomic<bool> started{false};
  static bool starting = false;
  if (started.load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex);
  if (std::exchange(starting, true)) return;
  started_in = getpid();
  note_process_cpus();
  // TBB reads the main thread's mask once, at its first use. Libraries pin that thread when they have chosen
  // a device.
  tbb::info::default_concurrency();
  if (start_hook) start_hook();
  started.store(true, std::memory_order_release);
}

bool was_started_before_fork() { return started_in != 0 && started_in != getpid(); }

[[gnu::noinline]] void CommandSource::enlist() {
  const std::lock_guard lock(Outstanding::instance().mutex);
  Outstanding::instance().queues.insert(this);
  listed_ = true;
}

void CommandSource::orphan_commands() {
  std::vector<NodeRef> unfinished;
  collect_unfinished(unfinished);
  if (!unfinished.empty()) run_after(unfinished, nullptr);
  const std::lock_guard lock(Outstanding::instance().mutex);
  Outstanding::instance().queues.erase(this);
}

void run_in_background(std::function<void()> job, const std::vector<NodeRef>& earlier) {
  run_after(earlier, std::move(job));
}

bool has_unfinished_commands() { return !Outstanding::instance().leaves(Contexts::not_adopted).empty(); }

void run_after_unfinished_commands(std::function<void()> job) {
  run_after(Outstanding::instance().leaves(Contexts::not_adopted), std::move(job));
}

std::vector<NodeRef> unfinished_commands() { return Outstanding::instance().leaves(Contexts::all); }

void replay_unfinished(graph::Observer& observer) {
  graph::replay_unfinished(unfinished_commands(), observer);
}

void shut_down() {
  for (std::vector<NodeRef> leaves; !(leaves = unfinished_commands()).empty();) {
    sycl::detail::wait_or_throw(leaves, {.kind = graph::WaitKind::queue, .where = {}});
  }
  if (Checker* checking = checker()) checking->waited_for_all();
  if (shutdown_hook) shutdown_hook();
  Watchdog::instance().stop();
  ThreadPool::instance().stop();
  graph::release_arenas();
  ThreadPool::instance().stop();  // It may have been given a graph that has lost its last user since.
}

}  // namespace sluice
