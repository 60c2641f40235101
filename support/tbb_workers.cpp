#include "support/tbb_workers.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>
#include <vector>

#include "support/per_process.hpp"
#include "support/thread.hpp"

namespace sluice {
namespace {

thread_local bool noted_as_worker = false;

struct TbbWorkers {
  std::mutex mutex;
  std::vector<pid_t> threads;
};

// A worker that has run out of tasks takes TBB's global locks on its way to sleep. A child that was forked
// just then would hang on them, which one in a few hundred did straight after a wait.
void let_workers_fall_asleep() {
  using namespace std::chrono_literals;
  std::unique_lock lock(per_process<TbbWorkers>().mutex);
  std::vector<pid_t> others = per_process<TbbWorkers>().threads;
  lock.unlock();
  std::erase(others, gettid());
  const auto deadline = std::chrono::steady_clock::now() + 20ms;
  while (!std::ranges::all_of(others, is_blocked) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(100us);
}

}  // namespace

void note_tbb_worker() {
  if (std::exchange(noted_as_worker, true)) return;
  TbbWorkers& workers = per_process<TbbWorkers>();
  [[maybe_unused]] static const int registered = pthread_atfork(let_workers_fall_asleep, nullptr, nullptr);
  const std::lock_guard lock(workers.mutex);
  workers.threads.push_back(gettid());
}

bool is_tbb_worker() { return noted_as_worker; }

}  // namespace sluice
