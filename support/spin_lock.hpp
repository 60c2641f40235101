#pragma once

#include <atomic>
#include <thread>

namespace sluice {

inline void cpu_pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// A one-byte lock for short sections. It yields soon, since its holder may need this very CPU.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      await_release();
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void await_release() const {
    for (int spins = 0; held_.load(std::memory_order_relaxed); ++spins) {
      spins < 64 ? cpu_pause() : std::this_thread::yield();
    }
  }

  std::atomic<bool> held_{false};
};

}  // namespace sluice
