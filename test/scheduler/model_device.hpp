#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include <sycl/sycl.hpp>

namespace scheduler_test {

/// A device without a driver, for watching the scheduler: it copies and fills asynchronously, counts what it
/// is asked, and can be paused and made to fail. It lasts as long as the process.
class ModelDevice {
 public:
  enum class Kind { discrete, sharing_host_memory };
  enum class Call { none, allocate, copy, fill };

  static ModelDevice& make(Kind kind, std::size_t memory_bytes = std::size_t{1} << 30);

  sycl::device handle() const { return *handle_; }

  void set_paused(bool paused);
  void wait_while_paused();
  void resume_once_paused();
  /// It pauses before the operation that brings `operations` to this.
  std::atomic<int> pausing_at{0};

  /// The next such call fails.
  std::atomic<Call> failing{Call::none};
  /// What can really be allocated, whatever the device has announced.
  std::atomic<std::size_t> physical_bytes{0};
  std::atomic<std::size_t> allocated_bytes{0};
  /// Allocations that were asked for beyond what was announced.
  std::atomic<int> overruns{0};
  std::size_t announced_bytes = 0;
  /// For streams made from now on: enqueueing blocks while this many operations are unfinished.
  std::atomic<std::size_t> depth{SIZE_MAX};
  std::atomic<int> operations{0};
  /// Those that came from a thread other than the one that made the device.
  std::atomic<int> operations_from_elsewhere{0};
  const std::thread::id maker = std::this_thread::get_id();
  std::atomic<int> markers{0};
  std::atomic<int> waits_between_streams{0};

 private:
  std::optional<sycl::device> handle_;
  std::mutex mutex_;
  std::condition_variable resumed_;
  bool paused_ = false;
};

}  // namespace scheduler_test
