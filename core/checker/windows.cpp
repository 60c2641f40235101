#include "core/checker/windows.hpp"

#include "core/checker/memory_map.hpp"
#include "core/storage/usm_registry.hpp"

namespace sluice::check {
namespace {

Range common_part(Range one, Range other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

Window unfollowed(Range range) { return {range.begin, range.size(), range.size()}; }

Window followed(Range range, Region& region, Stamp horizon) {
  return {range.begin, range.size(),           range.size(),       0,
          &region,     region.shadow.chunks(), region.range.begin, mark_of(horizon)};
}

Opening faulty(Range range) { return {unfollowed(range), true}; }
Opening faulty(const Access& access) { return faulty(Range{access.address, access.address + access.bytes}); }

Party party_to(const Access& access, Mark own) {
  return party_of(own | (access.operation.is_atomic() ? atomic_bit : 0) | static_cast<Mark>(access.line),
                  access.operation.writes());
}

/// What is wrong for every user: freed memory, and red zones.
std::optional<Opening> refuse(const Access& access, Party party, const Region& region, const Strand& strand) {
  if (region.freed_by) {
    const Task* const freeing = History::instance().find(stamp_of(*region.freed_by));
    const bool follows = !freeing || strand.clock.has(freeing->number) || (!freeing->command && !strand.name);
    report_use_after_free(party, region, access.address, follows);
    return holds(region.range, access.address) ? faulty(region.range) : faulty(access);
  }
  if (holds(region.range, access.address)) return std::nullopt;
  report_bad_address(BadAddress::beyond_allocation, party, &region, access.address);
  return faulty(access);
}

/// What a kernel's accessors give it around an address.
struct Claimed {
  Range range;
  bool is_writable = false;
};

Claimed claimed_at(Address address, const Strand& command) {
  Claimed claimed;
  for (const Claim& claim : command.claims) {
    const Range run = claim.run_around(address);
    if (!run.empty() && !claimed.is_writable) claimed = {run, claim.mode != graph::AccessMode::read};
  }
  return claimed;
}

Opening open_buffer(const Access& access, Party party, Region& region, const Strand& command, Stamp kernel) {
  const Claimed claimed = claimed_at(access.address, command);
  if (claimed.range.empty()) {
    const bool has_accessor = std::ranges::any_of(
        command.claims, [&](const Claim& claim) { return holds(region.range, claim.base); });
    report_bad_address(has_accessor ? BadAddress::beyond_accessor : BadAddress::without_accessor, party,
                       &region, access.address);
    return has_accessor ? faulty(access) : faulty(region.range);
  }
  if (access.operation.writes() && !claimed.is_writable) {
    report_bad_address(BadAddress::read_only_accessor, party, &region, access.address);
    return faulty(access);
  }
  // The accessor has ordered the kernel after every command that it could race with.
  Window window = followed(common_part(claimed.range, region.range), region, kernel);
  if (!claimed.is_writable) window.writable_bytes = 0;
  return {window};
}

/// For an address in no region. An image has none, nor has USM from before the checker was loaded.
Range permitted_range(Address address, const Strand& command, const KernelRun& kernel) {
  if (const Range claimed = claimed_at(address, command).range; !claimed.empty()) return claimed;
  if (const Range own = kernel.private_range_at(address); !own.empty()) return own;
  const auto usm = sycl::detail::find_usm(reinterpret_cast<const void*>(address));
  return usm ? Range{address_of(usm->begin), address_of(usm->begin) + usm->bytes} : Range{};
}

Opening open_ordinary_memory(const Access& access, Range gap, Strand& strand) {
  bool is_lent = false;
  bool is_faulty = false;
  for (const Loan& loan : MemoryMap::instance().loans()) {
    if (strand.clock.has(loan.task)) continue;
    if (!holds(loan.range, access.address)) {
      gap = common_part(gap, loan.range.end <= access.address ? Range{loan.range.end, UINTPTR_MAX}
                                                              : Range{0, loan.range.begin});
      continue;
    }
    gap = common_part(gap, loan.range);
    is_lent = true;
    if (!loan.writes && !access.operation.writes()) continue;
    is_faulty = true;
    report_race(party_of(loan.mark, loan.writes), party_to(access, mark_of(strand.stamp())),
                Rivals::in_two_tasks, nullptr, access.address);
  }
  Opening opening{unfollowed(gap), is_faulty};
  if (is_lent && !access.operation.writes()) opening.window.writable_bytes = 0;
  return opening;
}

}  // namespace

Opening open_in_kernel(const Access& access, Mark own, const Strand& command, KernelRun& kernel) {
  const Party party = party_to(access, own);
  const Stamp first = kernel.order().first();
  if (Region* const local = kernel.local_region_at(access.address))
    return refuse(access, party, *local, command).value_or(Opening{followed(local->range, *local, first)});

  const MemoryMap::Place place = MemoryMap::instance().find(access.address);
  if (!place.region) {
    if (const Range range = permitted_range(access.address, command, kernel); !range.empty())
      return {unfollowed(common_part(range, place.span))};
    report_bad_address(BadAddress::host_memory_in_kernel, party, nullptr, access.address);
    const Address page = access.address / 4096 * 4096;
    return faulty(common_part(place.span, {page, std::max(page + 4096, access.address)}));
  }
  kernel.keep(place.region);
  Region& region = *place.region;
  if (const std::optional<Opening> refusal = refuse(access, party, region, command)) return *refusal;
  if (region.kind == Region::Kind::buffer) return open_buffer(access, party, region, command, first);
  return {followed(region.range, region, std::min(first, History::instance().horizon_of(command.clock)))};
}

Opening open_on_host(const Access& access, Cursor& cursor, Strand& strand) {
  const MemoryMap::Place place = MemoryMap::instance().find(access.address);
  if (!place.region) return open_ordinary_memory(access, place.span, strand);
  Region& region = *place.region;
  cursor.own.set(mark_of(strand.stamp()));
  const Party party = party_to(access, cursor.own);
  if (const std::optional<Opening> refusal = refuse(access, party, region, strand)) return *refusal;
  const bool is_transfer = strand.name && (strand.name->kind == graph::CommandKind::copy ||
                                           strand.name->kind == graph::CommandKind::fill);
  if (region.kind == Region::Kind::device_usm && !is_transfer) {
    report_bad_address(BadAddress::device_memory_on_host, party, &region, access.address);
    return faulty(region.range);
  }
  return {followed(region.range, region, History::instance().horizon_of(strand.clock))};
}

}  // namespace sluice::check
