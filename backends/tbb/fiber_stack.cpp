#include "backends/tbb/fiber_stack.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "backends/error.hpp"
#include "support/environment.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): present under AddressSanitizer
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);

namespace sluice::backend {
namespace {

/// A multiple of every page size, and wide enough that a frame with an array in it does not step over.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;
constexpr std::size_t colour_bytes = 4096;

std::size_t mapping_bytes() {
  static const std::size_t bytes = [] {
    const std::size_t wanted = environment_size("SLUICE_WORK_ITEM_STACK").value_or(std::size_t{256} << 10);
    // An odd number of pages: neighbouring stacks must not compete for a few sets of the TLB.
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return ((guard_bytes + wanted + colour_bytes + page - 1) / page | 1) * page;
  }();
  return bytes;
}

/// Since Linux 6.13, a guard that does not split the mapping.
constexpr int advise_guard = 102;

// On older kernels a guard costs two of the 65,530 mappings that a process may have by default, which 32
// threads with work-groups of 1,024 would use up. Stacks beyond this many go without.
constexpr std::size_t most_split_mappings = 12'000;
std::atomic<std::size_t> split_mappings = 0;

}  // namespace

FiberStack::FiberStack(std::size_t index) {
  void* mapping = mmap(nullptr, mapping_bytes(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) {
    throw Error(Fault::out_of_memory,
                fmt::format("cannot map a stack of {} bytes for a work-item ({}); use smaller work-groups or "
                            "lower SLUICE_WORK_ITEM_STACK",
                            mapping_bytes(), std::generic_category().message(errno)));
  }
  mapping_ = static_cast<std::byte*>(mapping);
  top_ = mapping_ + mapping_bytes() - index * 5 * 64 % (colour_bytes - 1024);
  madvise(mapping, mapping_bytes(), MADV_NOHUGEPAGE);
  if (madvise(mapping, guard_bytes, advise_guard) != 0 && split_mappings < most_split_mappings) {
    splits_mapping_ = mprotect(mapping, guard_bytes, PROT_NONE) == 0;
    if (splits_mapping_) ++split_mappings;
  }
}

FiberStack::~FiberStack() {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(bottom(), size());
  munmap(mapping_, mapping_bytes());
  if (splits_mapping_) --split_mappings;
}

std::byte* FiberStack::bottom() const { return mapping_ + guard_bytes; }

}  // namespace sluice::backend
