#pragma once

#include <cstddef>

// Present if the program was built with the sanitizer, whether or not Sluice was.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void* __asan_get_current_fake_stack();
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* fake_stack, void* address, void** begin, void** end);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack, std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** stack, std::size_t* bytes);
[[gnu::weak]] void __tsan_acquire(void* object);
[[gnu::weak]] void __tsan_release(void* object);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace sluice {

inline bool has_address_sanitizer() { return __asan_poison_memory_region != nullptr; }
inline bool has_thread_sanitizer() { return __tsan_acquire != nullptr; }

/// AddressSanitizer may keep a function's variables there, to catch their use after it returns.
inline bool is_on_fake_stack(const void* pointer) {
  return has_address_sanitizer() &&
         __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), const_cast<void*>(pointer), nullptr,
                                      nullptr) != nullptr;
}

/// ThreadSanitizer sees no synchronization in a library that was built without it. This tells it that the
/// thread may hand work over or take it over here, which orders it with every thread that has said so before.
inline void announce_handover() {
#if !defined(__SANITIZE_THREAD__)
  static char all_handovers;
  if (__tsan_acquire == nullptr) [[likely]]
    return;
  __tsan_acquire(&all_handovers);
  __tsan_release(&all_handovers);
#endif
}

/// The same at both ends of a scope.
struct Handover {
  Handover() { announce_handover(); }
  Handover(const Handover&) = delete;
  ~Handover() { announce_handover(); }
};

}  // namespace sluice
