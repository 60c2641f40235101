#pragma once

#include <cstddef>

namespace sluice {
namespace detail {

template <class Visit>
[[gnu::always_inline]] inline void for_each_cache_line(const void* start, std::size_t bytes, Visit visit) {
  constexpr std::size_t line = 64;
  const auto* first = static_cast<const char*>(start);
  for (std::size_t offset = 0; offset < bytes; offset += line) visit(first + offset);
  if (bytes != 0) visit(first + bytes - 1);
}

}  // namespace detail

// These are hints: any address will do.

inline void prefetch_for_reading(const void* start, std::size_t bytes) {
  detail::for_each_cache_line(start, bytes, [](const char* address) { __builtin_prefetch(address); });
}

/// Takes the bytes from the caches of other cores, so that writing them does not stall.
inline void prefetch_for_writing(const void* start, std::size_t bytes) {
  detail::for_each_cache_line(start, bytes, [](const char* address) {
#if defined(__x86_64__)
    // Without -mprfchw the builtin fetches a shared copy. Processors that lack this take it for a no-op.
    asm volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
  });
}

}  // namespace sluice
