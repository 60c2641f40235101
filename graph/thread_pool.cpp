#include "graph/thread_pool.hpp"

#include <pthread.h>

#include <cfenv>
#include <chrono>
#include <system_error>
#include <utility>

#include "support/clock.hpp"
#include "support/log.hpp"

namespace sluice::graph {
namespace {

constexpr std::chrono::seconds idle_lifetime{5};
/// Jobs come in bursts, and waking a thread costs more than a short look-out.
constexpr Timestamp look_out_ns = 50'000;

}  // namespace

void prepare_runtime_thread(const char* name) {
  pthread_setname_np(pthread_self(), name);
  std::fesetenv(FE_DFL_ENV);
}

ThreadPool& ThreadPool::instance() {
  static ThreadPool& pool = *new ThreadPool;
  return pool;
}

void ThreadPool::post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  has_jobs_.store(true, std::memory_order_relaxed);
  recruit();
}

// Keeps one thread on its way to the jobs. That one recruits the next, so a burst of short jobs does not
// make a thread for each.
void ThreadPool::recruit() {
  if (jobs_.empty() || looking_ > 0) return;
  ++looking_;
  if (asleep_ > 0) {
    --asleep_;
    ++wakeups_;
    return wakeup_.notify_one();
  }
  const auto slot = threads_.emplace(threads_.end());
  try {
    *slot = std::thread(&ThreadPool::work, this, slot);
  } catch (const std::system_error& error) {
    threads_.erase(slot);
    --looking_;
    if (!std::exchange(warned_, true)) {
      log::warning(
          "cannot start a thread beyond the {} that run host tasks ({}); further ones wait their turn",
          threads_.size(), error.what());
    }
  }
}

void ThreadPool::work(Threads::iterator self) {
  prepare_runtime_thread("sluice-host");
  std::unique_lock lock(mutex_);
  while (await_job(lock)) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    has_jobs_.store(!jobs_.empty(), std::memory_order_relaxed);
    --looking_;
    recruit();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    ++looking_;
  }
  std::thread previous = std::exchange(ended_, std::move(*self));
  threads_.erase(self);
  if (threads_.empty()) all_ended_.notify_all();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

// Entered as one of the looking threads. Returns as one, with a job in sight, or as none, to end.
bool ThreadPool::await_job(std::unique_lock<std::mutex>& lock) {
  while (jobs_.empty()) {
    if (looking_ == 1) {
      lock.unlock();
      const Timestamp deadline = now() + look_out_ns;
      while (!has_jobs_.load(std::memory_order_relaxed) && now() < deadline) std::this_thread::yield();
      lock.lock();
      if (!jobs_.empty()) break;
    }
    --looking_;
    ++asleep_;
    wakeup_.wait_for(lock, idle_lifetime, [&] { return wakeups_ > 0 || stopping_; });
    if (wakeups_ == 0) {
      --asleep_;
      return false;
    }
    --wakeups_;
  }
  return true;
}

void ThreadPool::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  wakeup_.notify_all();
  all_ended_.wait(lock, [&] { return threads_.empty(); });
  stopping_ = false;
  std::thread last = std::move(ended_);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace sluice::graph
