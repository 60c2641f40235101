#include "core/checker/lock.hpp"

#include <condition_variable>
#include <mutex>

#include "support/assert.hpp"
#include "support/per_process.hpp"

namespace sluice::check {
namespace {

constinit std::mutex the_mutex;

std::condition_variable& changes() { return per_process<std::condition_variable>(); }

}  // namespace

Lock::Lock() {
  if (depth_++ == 0) the_mutex.lock();
}

Lock::~Lock() {
  if (--depth_ == 0) the_mutex.unlock();
}

void Lock::wait_for(std::chrono::milliseconds time) {
  SLUICE_ASSERT(depth_ == 1);
  std::unique_lock held(the_mutex, std::adopt_lock);
  changes().wait_for(held, time);
  held.release();
}

void Lock::notify_all() { changes().notify_all(); }

void Lock::hold_across_fork() {
  const auto lock = [] {
    if (depth_++ == 0) the_mutex.lock();
  };
  const auto unlock = [] {
    if (--depth_ == 0) the_mutex.unlock();
  };
  pthread_atfork(lock, unlock, unlock);
}

}  // namespace sluice::check
