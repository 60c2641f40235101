#include "arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "memory.hpp"

namespace test_driver {
namespace {

constexpr std::size_t span_bytes = std::size_t{16} << 30;
constexpr std::size_t garbage_bytes = 1 << 20;

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::byte* align(const std::byte* pointer, std::size_t alignment) {
  return reinterpret_cast<std::byte*>((reinterpret_cast<std::uintptr_t>(pointer) + alignment - 1) &
                                      ~(alignment - 1));
}

std::size_t capacity_of(Arena::Side side) {
  const char* mebibytes = std::getenv("SLUICE_TEST_DRIVER_MEMORY_MIB");
  if (side == Arena::Side::device && mebibytes) return std::strtoull(mebibytes, nullptr, 10) << 20;
  return span_bytes / 4;
}

}  // namespace

Arena::Exposure::Exposure(Arena& arena) : arena_(arena) {
  const std::lock_guard lock(arena.exposure_mutex_);
  if (arena.exposures_++ == 0) mprotect(arena.base_, span_bytes, PROT_READ | PROT_WRITE);
}

Arena::Exposure::~Exposure() {
  const std::lock_guard lock(arena_.exposure_mutex_);
  if (--arena_.exposures_ == 0 && arena_.side_ == Side::device) mprotect(arena_.base_, span_bytes, PROT_NONE);
}

Arena::Arena(Side side) : side_(side), capacity_(capacity_of(side)) {
  void* mapping = mmap(nullptr, span_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  next_ = base_ = static_cast<std::byte*>(mapping);
}

bool Arena::spans(const void* pointer) const { return pointer >= base_ && pointer < base_ + span_bytes; }

Allocation* Arena::find(const void* pointer) const {
  const auto after = allocations_.upper_bound(static_cast<const std::byte*>(pointer));
  if (after == allocations_.begin()) return nullptr;
  Allocation* allocation = std::prev(after)->second;
  return pointer <= allocation->end() ? allocation : nullptr;
}

std::byte* Arena::reserve(std::size_t bytes, std::size_t alignment) {
  const ze_result_t full =
      side_ == Side::device ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  require(bytes <= capacity_ - used_, full);
  alignment = std::max(alignment, page_bytes());
  // A gap follows every allocation, so that its end is not the start of another.
  for (std::byte* from : {next_, base_}) {
    std::byte* start = align(from, alignment);
    for (auto other = allocations_.lower_bound(from);
         other != allocations_.end() && other->first <= start + bytes; ++other) {
      start = align(other->second->end() + 1, alignment);
    }
    if (!spans(start + bytes)) continue;
    next_ = start + bytes + 1;
    const Exposure exposure(*this);
    std::memset(start, 0xCD, std::min(bytes, garbage_bytes));
    return start;
  }
  throw Refusal{full};
}

void Arena::add(Allocation& allocation) {
  allocations_.emplace(allocation.base, &allocation);
  used_ += allocation.bytes;
}

void Arena::remove(const Allocation& allocation) {
  allocations_.erase(allocation.base);
  used_ -= allocation.bytes;
  madvise(allocation.base, allocation.bytes, MADV_DONTNEED);
}

}  // namespace test_driver
