#include "support/watchdog.hpp"

#include <algorithm>
#include <iterator>

#include "support/per_process.hpp"
#include "support/thread.hpp"

namespace sluice {

Watchdog& Watchdog::instance() { return per_process<Watchdog>(); }

bool Watchdog::launch() {
  const std::lock_guard lock(mutex_);
  if (!running_) {
    thread_ = start_thread("sluice-watchdog", [this] { work(); });
    running_ = thread_.joinable();
  }
  return running_;
}

void Watchdog::watch(std::function<bool()> check) {
  const std::lock_guard lock(mutex_);
  new_checks_.push_back(std::move(check));
  call_.notify_one();
}

void Watchdog::work() {
  std::vector<std::function<bool()>> checks;
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      call_.wait(lock, [&] { return stopping_ || !checks.empty() || !new_checks_.empty(); });
      std::ranges::move(new_checks_, std::back_inserter(checks));
      new_checks_.clear();
      if (checks.empty()) return;
      call_.wait_for(lock, tick, [&] { return stopping_; });
    }
    std::erase_if(checks, [](const auto& check) { return !check(); });
  }
}

void Watchdog::stop() {
  std::unique_lock lock(mutex_);
  if (!running_) return;
  stopping_ = true;
  call_.notify_one();
  lock.unlock();
  thread_.join();
  lock.lock();
  stopping_ = false;
  running_ = false;
}

}  // namespace sluice
