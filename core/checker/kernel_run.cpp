#include "core/checker/kernel_run.hpp"

#include <link.h>

#include <cstring>

#include <sycl/detail/host_execution.hpp>

#include "core/checker/lines.hpp"

namespace sluice::check {
namespace {

struct Segment {
  Address wanted;
  Range range = {};
  bool is_writable = false;
};

/// Among the constants and variables of the program and its libraries.
Segment segment_at(Address address) {
  Segment found{address};
  const auto search = [](dl_phdr_info* module, std::size_t, void* state) {
    auto& segment = *static_cast<Segment*>(state);
    for (const ElfW(Phdr) & header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const bool is_tls = header.p_type == PT_TLS && module->dlpi_tls_data;
      const Address begin = is_tls ? address_of(module->dlpi_tls_data) : module->dlpi_addr + header.p_vaddr;
      const Range range{begin, begin + header.p_memsz};
      if (!holds(range, segment.wanted)) continue;
      // Constants that hold addresses lie in a writable segment, and come under a later header.
      if (header.p_type == PT_GNU_RELRO) segment.is_writable = false;
      if (header.p_type != PT_LOAD && !is_tls) continue;
      segment.range = range;
      segment.is_writable = (header.p_flags & PF_W) != 0;
    }
    return segment.range.empty() ? 0 : 1;
  };
  dl_iterate_phdr(search, &found);
  return found;
}

Range range_of(std::span<const std::byte> memory) {
  return {address_of(memory.data()), address_of(memory.data()) + memory.size()};
}

}  // namespace

KernelOrder KernelRun::begin_task(Cursor& cursor, Strand& command, sycl::detail::kernel_form form,
                                  const backend::HostLaunch& launch, TaskNumber& number) {
  Task& task = History::instance().begin_kernel(command.name);
  number = task.number;
  command.clock.add(number);
  auto items = std::make_shared<WorkItems>(form, launch, task.stamps.begin + 1);
  task.work_items = items;
  return {cursor, std::move(items), launch.sub_group_size};
}

KernelRun::KernelRun(Cursor& cursor, Strand& command, sycl::detail::kernel_form form,
                     const backend::HostLaunch& launch, Range stack)
    : order_(begin_task(cursor, command, form, launch, task_)), launch_(launch), thread_stack_(stack) {}

KernelRun::~KernelRun() {
  const Lock lock;
  History::instance().end_kernel(task_, order_.end());
  Lock::notify_all();
}

void KernelRun::begin_item(std::size_t group, std::size_t item) {
  if (!order_.begin_item(group, item)) return;
  const Lock lock;
  if (local_memory_.empty()) {
    local_memory_ = range_of({sycl::detail::host_local_memory, launch_.local_memory_bytes});
    for (const backend::LocalSlot& slot : launch_.guarded_slots) {
      const Address begin = address_of(slot.begin_in(sycl::detail::host_local_memory));
      local_accessors_.push_back(std::make_unique<Region>(Region::Kind::local,
                                                          Range{begin, begin + slot.bytes},
                                                          line_at({slot.where.file, slot.where.line})));
    }
  }
  for (const auto& region : local_accessors_) region->discard({0, region->range.size()});
  for (auto& [range, memory] : group_memory_) memory.is_in_use = false;
}

void KernelRun::add_group_memory(Range range, Line line) {
  const Lock lock;
  const auto [entry, is_new] = group_memory_.try_emplace({range.begin, range.end});
  GroupMemory& memory = entry->second;
  if (is_new) {
    memory.region = std::make_unique<Region>(Region::Kind::local, range, line);
    epoch_ = outdate_caches();
  }
  if (!std::exchange(memory.is_in_use, true)) memory.region->discard({0, range.size()});
}

Region* KernelRun::local_region_at(Address address) const {
  for (const auto& [range, memory] : group_memory_) {
    if (memory.is_in_use && holds(memory.region->range, address)) return memory.region.get();
  }
  if (local_accessors_.empty() || !holds(local_memory_, address)) return nullptr;
  const auto distance = [&](const std::unique_ptr<Region>& region) {
    const Range range = region->range;
    return address < range.begin ? range.begin - address : address < range.end ? 0 : address - range.end + 1;
  };
  return std::ranges::min_element(local_accessors_, {}, distance)->get();
}

Range KernelRun::private_range_at(Address address) const {
  for (const Range range : {range_of(launch_.closure), thread_stack_}) {
    if (holds(range, address)) return range;
  }
  if (const auto above = lent_.upper_bound(address); above != lent_.begin()) {
    const Range range{std::prev(above)->first, std::prev(above)->second};
    if (holds(range, address)) return range;
  }
  return static_range_at(address);
}

// A kernel names constants and device_global variables itself. A variable whose address it was given is the
// host's.
Range KernelRun::static_range_at(Address address) const {
  Segment segment = segment_at(address);
  for (std::size_t at = 0; segment.is_writable && at + sizeof(Address) <= launch_.closure.size();
       at += sizeof(Address)) {
    Address captured = 0;
    std::memcpy(&captured, &launch_.closure[at], sizeof captured);
    if (captured == address) return {};
    if (!holds(segment.range, captured)) continue;
    if (captured < address) segment.range.begin = captured + 1;
    if (captured > address) segment.range.end = captured;
  }
  return segment.range;
}

void KernelRun::fiber_begins(const void* top) {
  // With room for the frame that a tail call takes over.
  fiber_top_ = address_of(top) + 2 * sizeof(void*);
}

void KernelRun::pass(Barrier barrier, void (*suspend)(void* state), void* state) {
  Site* const caller = __sluice_check_caller;
  const Address fiber_top = fiber_top_;
  const KernelOrder::Arrival arrival = order_.arrive(barrier, line_at(*caller));
  __sluice_check_caller = &unknown_site;
  suspend(state);
  order_.resume(arrival);
  fiber_top_ = fiber_top;
  __sluice_check_caller = caller;
}

void KernelRun::lend(std::span<const std::byte> memory) {
  Range range = range_of(memory);
  if (std::exchange(last_lent_, range) == range) return;
  const Lock lock;
  auto each = lent_.upper_bound(range.begin);
  if (each != lent_.begin() && std::prev(each)->second >= range.begin) --each;
  for (; each != lent_.end() && each->first <= range.end; each = lent_.erase(each))
    range = {std::min(range.begin, each->first), std::max(range.end, each->second)};
  lent_.emplace(range.begin, range.end);
}

}  // namespace sluice::check
