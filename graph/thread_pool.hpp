#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace sluice::graph {

/// Threads for whatever may block: host tasks, and waits for a device. A job never waits for another to
/// finish, for the pool grows whenever all its threads are taken. Idle threads end after a while.
class ThreadPool {
 public:
  static ThreadPool& instance();

  /// The job must not throw.
  void post(std::function<void()> job);

  /// Waits for all jobs, and ends every thread. The pool can be used again afterwards.
  void stop();

 private:
  using Threads = std::list<std::thread>;

  void recruit();
  void work(Threads::iterator self);
  bool await_job(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable wakeup_;
  std::condition_variable all_ended_;
  std::deque<std::function<void()>> jobs_;
  std::atomic<bool> has_jobs_{false};
  Threads threads_;
  /// The last thread to end; the next one joins it.
  std::thread ended_;
  /// Threads that will look at the jobs without being woken.
  std::size_t looking_ = 0;
  std::size_t asleep_ = 0;
  std::size_t wakeups_ = 0;
  bool stopping_ = false;
  bool warned_ = false;
};

/// Readies one of the runtime's own threads: a name for debuggers, and the default floating-point mode
/// in place of its creator's.
void prepare_runtime_thread(const char* name);

}  // namespace sluice::graph
