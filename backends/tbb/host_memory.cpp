#include "backends/tbb/host_memory.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "backends/error.hpp"

namespace sluice::backend {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page_threshold = std::size_t{4} << 20;
constexpr std::size_t parallel_threshold = std::size_t{1} << 20;
constexpr std::size_t piece_bytes = std::size_t{256} << 10;

/// Calls body(offset, size) on pieces that cover `bytes`, each a whole number of units.
template <class Body>
void for_each_piece(std::size_t bytes, std::size_t unit, const Body& body) {
  if (bytes < parallel_threshold) return body(0, bytes);
  // Isolated twice over: the caller neither picks up unrelated tasks nor passes on a cancellation.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, bytes / unit, std::max<std::size_t>(piece_bytes / unit, 1)),
        [&](const auto& units) { body(units.begin() * unit, units.size() * unit); }, context);
  });
}

void fill_serially(std::byte* to, std::size_t bytes, std::span<const std::byte> pattern) {
  if (pattern.size() == 1) {
    std::memset(to, std::to_integer<int>(pattern[0]), bytes);
    return;
  }
  // The filled start doubles, for as long as it stays in the first-level cache, and is the source of the
  // rest.
  constexpr std::size_t cached_bytes = 8192;
  std::memcpy(to, pattern.data(), pattern.size());
  std::size_t block = pattern.size();
  for (std::size_t done = block; done < bytes;) {
    const std::size_t size = std::min(block, bytes - done);
    std::memcpy(to + done, to, size);
    done += size;
    if (block < cached_bytes) block = done;
  }
}

void ask_for_huge_pages(std::byte* memory, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t to_boundary = -reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(memory + to_boundary, (bytes - to_boundary) / page * page, MADV_HUGEPAGE);
}

}  // namespace

std::byte* allocate_host(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (bytes > PTRDIFF_MAX || posix_memalign(&memory, std::max(alignment, cache_line), bytes) != 0) {
    throw Error(Fault::out_of_memory, fmt::format("cannot allocate {} bytes of host memory", bytes));
  }
  if (bytes >= huge_page_threshold) ask_for_huge_pages(static_cast<std::byte*>(memory), bytes);
  return static_cast<std::byte*>(memory);
}

void free_host(void* pointer) { std::free(pointer); }

void copy_host(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == 0 || to == from) return;
  if (std::less{}(to, from + bytes) && std::less{}(from, to + bytes)) {
    std::memmove(to, from, bytes);
    return;
  }
  for_each_piece(bytes, 1, [=](std::size_t at, std::size_t size) { std::memcpy(to + at, from + at, size); });
}

void fill_host(std::byte* to, std::size_t bytes, std::span<const std::byte> pattern) {
  if (bytes == 0) return;
  const auto period = shortest_period(pattern);
  for_each_piece(bytes, period.size(),
                 [=](std::size_t at, std::size_t size) { fill_serially(to + at, size, period); });
}

std::span<const std::byte> shortest_period(std::span<const std::byte> pattern) {
  for (std::size_t period = 1; period <= pattern.size() / 2; ++period) {
    if (pattern.size() % period == 0 &&
        std::memcmp(pattern.data(), &pattern[period], pattern.size() - period) == 0) {
      return pattern.first(period);
    }
  }
  return pattern;
}

}  // namespace sluice::backend
