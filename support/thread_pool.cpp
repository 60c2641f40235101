#include "support/thread_pool.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "support/per_process.hpp"
#include "support/spin.hpp"
#include "support/thread.hpp"
#include "support/watchdog.hpp"

namespace sluice {
namespace {

constexpr std::chrono::seconds idle_lifetime{5};
/// Jobs come in bursts, and waking a thread costs more than this spin.
constexpr Timestamp idle_spin_ns = 50'000;

}  // namespace

std::size_t parallelism_limit() {
  return std::min(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                  static_cast<std::size_t>(tbb::info::default_concurrency()));
}

ThreadPool& ThreadPool::instance() { return per_process<ThreadPool>(); }

void ThreadPool::post(Job job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  recruit();
}

void ThreadPool::post_host_task(Job job) {
  const std::lock_guard lock(mutex_);
  host_tasks_.push_back(std::move(job));
  if (host_tasks_.size() + allowance_.under_way() > 1) allowance_.set_limit(parallelism_limit());
  recruit();
}

void ThreadPool::retry() {
  Watchdog::instance().start();
  if (!is_starved()) return;
  const std::lock_guard lock(mutex_);
  recruit();
}

bool ThreadPool::run_here(const void* subject) {
  std::unique_lock lock(mutex_);
  for (std::deque<Job>* waiting : {&jobs_, &host_tasks_}) {
    const auto found = std::ranges::find(*waiting, subject, &Job::subject);
    if (found == waiting->end()) continue;
    const Job job = std::move(*found);
    waiting->erase(found);
    lock.unlock();
    job.run();
    return true;
  }
  return false;
}

bool ThreadPool::can_begin_a_job() const {
  return !jobs_.empty() || (!host_tasks_.empty() && allowance_.admits_another());
}

// Keeps one thread on its way to the jobs. That one recruits the next, so a burst of short jobs does not
// make a thread for each. What cannot have a thread now is left to the watchdog.
void ThreadPool::recruit() {
  const bool has_job = can_begin_a_job();
  has_job_.store(has_job, std::memory_order_relaxed);
  if (has_job && looking_ == 0 && asleep_ > 0) {
    --asleep_;
    ++wakeups_;
    ++looking_;
    wakeup_.notify_one();
  } else if (has_job && looking_ == 0) {
    const auto member = members_.emplace(members_.end());
    member->thread = start_thread("sluice-host", [this, member] { work(member); });
    member->thread.joinable() ? void(++looking_) : void(members_.erase(member));
  }

  const bool held_back = has_job ? looking_ == 0 : !host_tasks_.empty();
  const bool watched = held_back && Watchdog::instance().start();
  starved_.store(held_back && (has_job || !watched), std::memory_order_relaxed);
  if (!watched || reviewed_at_ != 0) return;
  reviewed_at_ = now();
  Watchdog::instance().watch([this] { return review(); });
}

bool ThreadPool::review() {
  std::vector<pid_t> busy;
  std::unique_lock lock(mutex_);
  if (jobs_.empty() && host_tasks_.empty()) {
    reviewed_at_ = 0;
    return false;
  }
  for (const Member& member : members_) {
    if (member.in_host_task != 0) busy.push_back(member.in_host_task);
  }
  lock.unlock();
  std::erase_if(busy, [](pid_t thread) { return !is_blocked(thread); });
  std::ranges::sort(busy);
  lock.lock();
  const auto blocked = std::ranges::count_if(
      members_, [&](const Member& member) { return std::ranges::binary_search(busy, member.in_host_task); });
  const Timestamp before = std::exchange(reviewed_at_, now());
  if (!allowance_.admits_another())
    allowance_.review(std::chrono::nanoseconds(reviewed_at_ - before), static_cast<std::size_t>(blocked));
  recruit();
  return true;
}

void ThreadPool::work(Members::iterator self) {
  const pid_t id = gettid();
  std::unique_lock lock(mutex_);
  while (await_job(lock)) {
    const bool is_host_task = jobs_.empty();
    std::deque<Job>& waiting = is_host_task ? host_tasks_ : jobs_;
    std::function<void()> run = std::move(waiting.front().run);
    waiting.pop_front();
    if (is_host_task) allowance_.begin();
    --looking_;
    recruit();
    self->in_host_task = is_host_task ? id : 0;
    lock.unlock();
    std::exchange(run, nullptr)();
    lock.lock();
    self->in_host_task = 0;
    if (is_host_task) allowance_.end();
    ++looking_;
  }
  std::thread previous = std::exchange(ended_, std::move(self->thread));
  members_.erase(self);
  if (members_.empty()) all_ended_.notify_all();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

// Entered as one of the looking threads. Returns as one, with a job in sight, or as none, to end.
bool ThreadPool::await_job(std::unique_lock<std::mutex>& lock) {
  while (!can_begin_a_job()) {
    if (looking_ == 1) {
      lock.unlock();
      Spin::until([this] { return has_job_.load(std::memory_order_relaxed); }, idle_spin_ns);
      lock.lock();
      if (can_begin_a_job()) break;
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
  all_ended_.wait(lock, [&] { return members_.empty(); });
  stopping_ = false;
  std::thread last = std::move(ended_);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace sluice
