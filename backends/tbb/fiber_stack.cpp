#include "backends/tbb/fiber_stack.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "backends/error.hpp"
#include "support/environment.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): present under AddressSanitizer
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);

namespace sluice::backend {
namespace {

/// A multiple of every page size.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;
constexpr std::size_t colour_bytes = 4096;

// A frame with a large array steps over any guard, so the address space below a stack belongs to no other.
// It takes no memory, but counts against a limit on address space.
std::size_t gap_bytes() {
  static const std::size_t bytes = [] {
    constexpr rlim_t wanted = rlim_t{64} << 20;
    constexpr rlim_t share_of_limit = 16'384;
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    return std::max<std::size_t>(std::min(wanted, limit.rlim_cur / share_of_limit) / guard_bytes, 1) *
           guard_bytes;
  }();
  return bytes;
}

std::size_t mapping_bytes() {
  static const std::size_t bytes = [] {
    const std::size_t wanted = environment_size("SLUICE_WORK_ITEM_STACK").value_or(std::size_t{256} << 10);
    // An odd number of pages: neighbouring stacks must not compete for a few sets of the TLB.
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return ((gap_bytes() + wanted + colour_bytes + page - 1) / page | 1) * page;
  }();
  return bytes;
}

/// Since Linux 6.13, a guard that does not split the mapping.
constexpr int advise_guard = 102;

// A gap that faults costs two of the 65,530 mappings that a process may have by default, which 32 threads
// with work-groups of 1,024 would use up. Beyond this many stacks the gap is writable, and so just more
// stack.
constexpr std::size_t most_split_mappings = 12'000;
std::atomic<std::size_t> split_mappings = 0;

[[noreturn]] void refuse_stack(int error) {
  throw Error(Fault::out_of_memory,
              fmt::format("cannot map a stack of {} bytes for a work-item ({}); use smaller work-groups or "
                          "lower SLUICE_WORK_ITEM_STACK",
                          mapping_bytes() - gap_bytes(), std::generic_category().message(error)));
}

}  // namespace

FiberStack::FiberStack(std::size_t index) : splits_mapping_(split_mappings < most_split_mappings) {
  void* mapping = mmap(nullptr, mapping_bytes(), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) refuse_stack(errno);
  mapping_ = static_cast<std::byte*>(mapping);
  top_ = mapping_ + mapping_bytes() - index * 5 * 64 % (colour_bytes - 1024);
  madvise(mapping, mapping_bytes(), MADV_NOHUGEPAGE);
  const std::size_t unwritable = splits_mapping_ ? gap_bytes() : 0;
  if (mprotect(mapping_ + unwritable, mapping_bytes() - unwritable, PROT_READ | PROT_WRITE) != 0) {
    const int error = errno;
    munmap(mapping, mapping_bytes());
    refuse_stack(error);
  }
  if (splits_mapping_) {
    ++split_mappings;
  } else {
    madvise(bottom() - guard_bytes, guard_bytes, advise_guard);
  }
}

FiberStack::~FiberStack() {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(bottom(), size());
  munmap(mapping_, mapping_bytes());
  if (splits_mapping_) --split_mappings;
}

std::byte* FiberStack::bottom() const { return mapping_ + gap_bytes(); }

}  // namespace sluice::backend
