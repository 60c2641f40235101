#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sluice {

/// The one thread that notices when work waits for a thread in vain. It sleeps while it has no check to make.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds tick{1};

  static Watchdog& instance();

  /// False if there is no thread, and none can start now. Cheap otherwise.
  bool start() { return running_.load(std::memory_order_acquire) || launch(); }

  /// Once started, calls `check` every tick, under no lock, until it returns false. It must not block.
  void watch(std::function<bool()> check);

  /// Ends the thread, once every check has returned false.
  void stop();

 private:
  bool launch();
  void work();

  std::mutex mutex_;
  std::condition_variable call_;
  std::vector<std::function<bool()>> new_checks_;
  std::thread thread_;
  std::atomic<bool> running_{false};
  bool stopping_ = false;
};

}  // namespace sluice
