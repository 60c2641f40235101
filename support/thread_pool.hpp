#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "support/allowance.hpp"
#include "support/clock.hpp"

namespace sluice {

/// How many threads TBB may use now.
std::size_t parallelism_limit();

/// Threads for whatever may block, which would starve a flow graph. Idle threads end after a while.
class ThreadPool {
 public:
  struct Job {
    /// Must not throw.
    std::function<void()> run;
    /// What it is for, if run_here() may be asked for it.
    const void* subject = nullptr;
  };

  static ThreadPool& instance();

  /// For the runtime's own jobs, none of which waits for another to finish: the pool grows instead.
  void post(Job job);
  /// For the application's, which take turns as an Allowance says.
  void post_host_task(Job job);

  /// Whether a job needs a thread that the system has refused.
  bool is_starved() const { return starved_.load(std::memory_order_relaxed); }
  /// Tries again to start that thread, and the watchdog's.
  void retry();
  /// Runs the job for `subject` on this thread. False if there is none, or it has begun.
  bool run_here(const void* subject);

  /// Waits for all jobs, and ends every thread. The pool can be used again afterwards.
  void stop();

 private:
  struct Member {
    std::thread thread;
    /// The thread's id while it runs a host task; otherwise zero.
    pid_t in_host_task = 0;
  };
  using Members = std::list<Member>;

  bool can_begin_a_job() const;
  void recruit();
  bool review();
  void work(Members::iterator self);
  bool await_job(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable wakeup_;
  std::condition_variable all_ended_;
  std::deque<Job> jobs_;
  std::deque<Job> host_tasks_;
  Allowance allowance_;
  /// can_begin_a_job(), for a thread that spins.
  std::atomic<bool> has_job_{false};
  std::atomic<bool> starved_{false};
  Members members_;
  /// The last thread to end; the next one joins it.
  std::thread ended_;
  /// Threads that will look at the jobs without being woken.
  std::size_t looking_ = 0;
  std::size_t asleep_ = 0;
  std::size_t wakeups_ = 0;
  /// When the watchdog last reviewed the pool; zero while it does not.
  Timestamp reviewed_at_ = 0;
  bool stopping_ = false;
};

}  // namespace sluice
