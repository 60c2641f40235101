#include "core/runtime/exit.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "core/runtime/runtime.hpp"
#include "graph/diagnosis.hpp"
#include "graph/helper.hpp"
#include "memory/budget.hpp"
#include "support/log.hpp"
#include "support/tbb_workers.hpp"

namespace sluice {
namespace {

using Clock = std::chrono::steady_clock;

// How long to wait when nothing can run, when no host task ends, and when each that ends submits another.
constexpr Clock::duration patience_with_blocked_work = std::chrono::milliseconds{20};
constexpr Clock::duration patience_with_host_tasks = std::chrono::seconds{5};
constexpr Clock::duration patience_with_new_work = std::chrono::minutes{1};

bool is_in_kernel() { return graph::Command::current() && graph::Command::current()->graph(); }

// Work behind a host accessor or a gate may never run, a host task may never return, and the command that
// this thread was running never will. So this cannot be an ordinary wait.
// Returns how many commands it has given up on.
std::size_t drain_while(bool (*is_needed)()) {
  graph::Worklist::flush();
  // Other kernels may be waiting for this thread's slot in the arena.
  const bool in_kernel = is_in_kernel();
  std::size_t fewest = SIZE_MAX;
  std::uint64_t ended = graph::pool_commands_ended();
  Clock::time_point last_gain;
  Clock::time_point last_change;
  for (std::chrono::milliseconds pause{1}; is_needed();
       pause = std::min(2 * pause, std::chrono::milliseconds{100})) {
    const std::vector<graph::NodeRef> leaves = unfinished_commands();
    // A host task that has ended meanwhile may have submitted to a queue that had been looked at already.
    const std::uint64_t ended_before = std::exchange(ended, graph::pool_commands_ended());
    const bool some_ended = ended != ended_before;
    if (leaves.empty() && !some_ended) break;
    if (graph::Helper helper(leaves, graph::Port::ended); helper.is_on_its_own()) helper.do_everything();

    const graph::Activity activity = graph::survey(leaves);
    const Clock::time_point time = Clock::now();
    const bool gains = activity.unfinished < fewest || (activity.computing && !in_kernel);
    fewest = std::min(fewest, activity.unfinished);
    if (gains) last_gain = time;
    if (gains || some_ended || activity.unfinished == 0) last_change = time;
    const bool can_run = activity.host_tasks || activity.computing;
    if (time - last_change > (can_run ? patience_with_host_tasks : patience_with_blocked_work) ||
        time - last_gain > patience_with_new_work) {
      return activity.unfinished;
    }
    std::this_thread::sleep_for(pause);
  }
  return 0;
}

std::atomic<std::size_t> awaited_builds{0};

// A thread's own objects are destroyed before the first exit handler runs.
struct EndOfMainThread {
  ~EndOfMainThread() {
    if (awaited_builds != 0) drain_while([] { return awaited_builds != 0; });
  }
};

[[gnu::constructor]] void watch_main_thread() {
  if (gettid() != getpid()) return;
  [[maybe_unused]] thread_local const EndOfMainThread end;
}

// TBB does not tell a worker that visits an arena from any other thread.
bool may_be_tbb_worker() { return is_tbb_worker() || (is_in_kernel() && gettid() != getpid()); }

thread_local std::optional<int> workers_exit_status;

// libtbb's finalizer crashes on one of its own workers. This one runs just before it, when the program's
// static objects are gone.
[[gnu::destructor(101)]] void end_exit_on_a_worker() {
  if (!workers_exit_status) return;
  std::fflush(nullptr);
  std::_Exit(*workers_exit_status);
}

}  // namespace

AwaitedBuild::AwaitedBuild() { ++awaited_builds; }
AwaitedBuild::~AwaitedBuild() { --awaited_builds; }

void drain_at_exit(backend::Kind kind) {
  // Exit handlers run in reverse, so each driver that has been loaded needs one registered after its own.
  static std::atomic<unsigned> registered{0};
  const unsigned bit = 1U << static_cast<unsigned>(kind);
  if ((registered.fetch_or(bit) & bit) != 0) return;
  const auto handler = [](int status, void* encoded_kind) {
    if (may_be_tbb_worker()) workers_exit_status = status;
    if (const std::size_t blocked = drain_while([] { return true; }))
      log::warning("the program exits with {} commands that are blocked", blocked);
    // Static buffers that are older than the driver die after it, and must find their data on the host.
    memory::Budget::evict_all_idle(
        static_cast<backend::Kind>(reinterpret_cast<std::uintptr_t>(encoded_kind)));
  };
  on_exit(handler, reinterpret_cast<void*>(static_cast<std::uintptr_t>(kind)));
}

}  // namespace sluice
