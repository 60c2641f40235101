#pragma once

#include <cstddef>

// Present if the program was built with the sanitizer, whether or not Sluice was.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* begin, std::size_t bytes);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack, std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** stack, std::size_t* bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace sluice {

inline bool has_address_sanitizer() { return __asan_poison_memory_region != nullptr; }

}  // namespace sluice
