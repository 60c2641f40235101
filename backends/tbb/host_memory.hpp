#pragma once

#include <cstddef>
#include <span>

/// Ordinary host memory. Large copies and fills spread over the calling thread's arena.
namespace sluice::backend {

/// Aligned to a cache line at least, and untouched, so that its pages go where they are first used.
/// Throws Fault::out_of_memory.
std::byte* allocate_host(std::size_t bytes, std::size_t alignment = 1);
void free_host(void* pointer);

/// The two ranges may overlap.
void copy_host(std::byte* to, const std::byte* from, std::size_t bytes);

/// The pattern's size divides `bytes`.
void fill_host(std::byte* to, std::size_t bytes, std::span<const std::byte> pattern);

/// The shortest start of a pattern that, repeated, makes all of it.
std::span<const std::byte> shortest_period(std::span<const std::byte> pattern);

}  // namespace sluice::backend
