#include "core/checker/memory_map.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "backends/error.hpp"
#include "backends/tbb/host_memory.hpp"
#include "core/checker/lock.hpp"
#include "core/checker/strand.hpp"

namespace sluice::check {
namespace {

constexpr std::size_t quarantine_limit = 8 << 20;
/// Larger freed allocations give their pages back, and keep only their addresses.
constexpr std::size_t largest_kept_whole = 64 << 10;
constexpr std::size_t most_loans = 256;

void release_pages(Range range) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const Range whole{(range.begin + page - 1) / page * page, range.end / page * page};
  if (whole.begin < whole.end) madvise(reinterpret_cast<void*>(whole.begin), whole.size(), MADV_DONTNEED);
}

}  // namespace

MemoryMap& MemoryMap::instance() {
  static auto& map = *new MemoryMap;
  return map;
}

void MemoryMap::FreeStorage::operator()(std::byte* storage) const { backend::free_host(storage); }

MemoryMap::Place MemoryMap::find(Address address) const {
  const auto above = entries_.upper_bound(address);
  Range gap{0, above == entries_.end() ? UINTPTR_MAX : above->first};
  if (above != entries_.begin()) {
    const auto& [begin, below] = *std::prev(above);
    if (address < below.end) return {below.region, {begin, below.end}};
    gap.begin = below.end;
  }
  return {nullptr, gap};
}

std::shared_ptr<Region> MemoryMap::allocate_usm(Region::Kind kind, std::size_t bytes, std::size_t alignment,
                                                Line line) {
  const std::size_t red_zone =
      std::max(alignment, std::bit_floor(std::clamp<std::size_t>(bytes, 256, 16 << 10)));
  if (red_zone > (PTRDIFF_MAX - bytes) / 2) return nullptr;
  Entry entry{};
  try {
    entry.storage.reset(backend::allocate_host(bytes + 2 * red_zone, alignment));
  } catch (const backend::Error&) {
    return nullptr;
  }
  const Address begin = address_of(entry.storage.get());
  entry.end = begin + bytes + 2 * red_zone;
  entry.region = std::make_shared<Region>(kind, Range{begin + red_zone, entry.end - red_zone}, line);
  outdate_caches();
  return entries_.insert_or_assign(begin, std::move(entry)).first->second.region;
}

void MemoryMap::free_usm(const Region& live, Mark free) {
  auto& [begin, entry] = *std::prev(entries_.upper_bound(live.range.begin));
  if (live.range.size() > largest_kept_whole) release_pages(live.range);
  entry.region = std::make_shared<Region>(live, free);
  quarantine_.emplace_back(begin, std::min(entry.end - begin, largest_kept_whole));
  quarantined_bytes_ += quarantine_.back().second;
  for (; quarantined_bytes_ > quarantine_limit; quarantine_.pop_front()) {
    entries_.erase(quarantine_.front().first);
    quarantined_bytes_ -= quarantine_.front().second;
  }
  outdate_caches();
}

std::shared_ptr<Region> MemoryMap::add_buffer(const memory::Record& record) {
  const Range range{address_of(record.host_data()), address_of(record.host_data()) + record.bytes()};
  const Place place = find(range.begin);
  if (range.empty() || place.region || !place.span.contains(range)) return nullptr;
  auto region = std::make_shared<Region>(Region::Kind::buffer, range, Line::unknown);
  region->record = &record;
  entries_.emplace(range.begin, Entry{range.end, region, nullptr});
  outdate_caches();
  return region;
}

void MemoryMap::remove_buffer(Region& region) {
  region.record = nullptr;
  entries_.erase(region.range.begin);
  outdate_caches();
}

void MemoryMap::lend(const Loan& loan) {
  outdate_caches();
  if (!loans().empty()) {
    Loan& last = loans_.back();
    const bool continues =
        last.mark == loan.mark && last.writes == loan.writes && last.range.end == loan.range.begin;
    if (continues) return static_cast<void>(last.range.end = loan.range.end);
  }
  if (loans_.size() == most_loans) loans_.pop_front();
  loans_.push_back(loan);
}

const std::deque<Loan>& MemoryMap::loans() {
  std::erase_if(loans_, [](const Loan& loan) { return Strand::host().clock.has(loan.task); });
  return loans_;
}

}  // namespace sluice::check
