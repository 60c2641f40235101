#include "core/checker/region.hpp"

#include <fmt/core.h>

#include <cstring>

#include "core/checker/lock.hpp"
#include "core/checker/reports.hpp"
#include "core/checker/runtime.hpp"

namespace sluice::check {
namespace {

/// NaN as a double, and as two floats.
constexpr std::uint64_t pattern = 0x7ffa'a5c3'7fe1'd2b7;
/// Filling touches every page, and a program may use little of a larger allocation.
constexpr std::size_t most_bytes_discarded = std::size_t{1} << 30;

unsigned char pattern_at(std::size_t offset) { return static_cast<unsigned char>(pattern >> offset % 8 * 8); }

}  // namespace

Region::Region(Kind of, Range at, Line made_at)
    : kind(of), range(at), made(made_at), shadow(at.size(), mark_of(ancient_stamp)) {}

Region::Region(const Region& live, Mark free)
    : kind(live.kind), range(live.range), made(live.made), freed_by(free), shadow(0, 0) {}

std::string Region::label() const {
  const Lock lock;
  if (kind == Kind::buffer)
    return fmt::format("{}, of {} bytes", record ? runtime->label_of(*record) : "a buffer", range.size());
  if (kind == Kind::local)
    return fmt::format("local memory of {} bytes, declared at {}", range.size(), text_of(made));
  const char* const where = kind == Kind::device_usm   ? "device"
                            : kind == Kind::shared_usm ? "shared"
                                                       : "host";
  return fmt::format("{} USM of {} bytes, allocated at {}", where, range.size(), text_of(made));
}

void Region::discard(Range offsets) {
  if (offsets.size() > most_bytes_discarded) return;
  shadow.forget(offsets);
  auto* const bytes = reinterpret_cast<unsigned char*>(range.begin);
  std::size_t at = offsets.begin;
  for (; at != offsets.end && at % 8 != 0; ++at) bytes[at] = pattern_at(at);
  for (; offsets.end - at >= 8; at += 8) std::memcpy(bytes + at, &pattern, 8);
  for (; at != offsets.end; ++at) bytes[at] = pattern_at(at);
}

bool Region::has_pattern(Range offsets) const {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(range.begin);
  for (std::size_t at = offsets.begin; at != offsets.end; ++at) {
    if (bytes[at] != pattern_at(at)) return false;
  }
  return true;
}

bool Region::lacks_value(Range offsets) {
  bool is_written = false;
  shadow.for_each(offsets,
                  [&](Cell& cell, SharedWord&, Range) { is_written = is_written || cell.write != 0; });
  if (is_written) return false;

  // One byte of an unseen write may equal the pattern by chance. The whole word will not.
  const Range words{offsets.begin / 8 * 8, std::min((offsets.end + 7) / 8 * 8, range.size())};
  shadow.for_each(words, [&](Cell& cell, SharedWord&, Range bytes) {
    is_written = is_written || (cell.write == 0 && !has_pattern(bytes));
  });
  if (!is_written) return true;
  shadow.for_each(words, [](Cell& cell, SharedWord&, Range) {
    if (cell.write == 0) cell.write.set(mark_of(ancient_stamp));
  });
  return false;
}

void Region::give_zeros(Range offsets) {
  std::memset(reinterpret_cast<void*>(range.begin + offsets.begin), 0, offsets.size());
  shadow.for_each(offsets, [](Cell& cell, SharedWord&, Range) { cell.write.set(mark_of(ancient_stamp)); });
}

}  // namespace sluice::check
