#include "core/checker/race_finder.hpp"

namespace sluice::check {

const Range* RaceFinder::RecentTasks::find(Stamp stamp) const {
  const auto found = std::ranges::find_if(ranges_, [&](Range range) { return holds(range, stamp); });
  return found == ranges_.end() ? nullptr : &*found;
}

void RaceFinder::reset(KernelOrder* kernel) {
  kernel_ = kernel;
  before_ = rivals_ = {};
  additions_ = {};
  harmless_list_ = 0;
  last_race_ = {};
  has_signal_ = has_fenced_ = false;
}

RaceFinder::Relation RaceFinder::relation_of(Mark mark, Mark horizon) {
  const Stamp stamp = stamp_of(mark);
  if (mark_of(stamp) < horizon) return Relation::before;
  if (kernel_ && kernel_->has(stamp))
    return kernel_->is_before(stamp) ? Relation::before : Relation::rival_in_kernel;
  if (before_.find(stamp)) return Relation::before;
  return rivals_.find(stamp) ? Relation::rival_task : look_up(stamp);
}

RaceFinder::Relation RaceFinder::look_up(Stamp stamp) {
  const Lock lock;
  const Strand& own = acting_();
  const Task* const task = History::instance().find(stamp);
  if (!task) return Relation::before;
  // Races between two threads of the host are ThreadSanitizer's to find.
  const bool is_before = own.clock.has(task->number) || (!task->command && !own.name);
  (is_before ? before_ : rivals_).add({task->stamps.begin, std::max(task->stamps.end, stamp + 1)});
  return is_before ? Relation::before : Relation::rival_task;
}

void RaceFinder::compare(const Visit& visit, Party earlier, Relation relation, std::size_t offset) {
  if (relation == Relation::before) return;
  if (is_atomic(earlier.mark) && is_atomic(visit.party.mark)) {
    has_signal_ = has_signal_ || (relation == Relation::rival_task && earlier.deed == Party::Deed::write);
    return;
  }
  const Stamp stamp = stamp_of(earlier.mark);
  const Range* const task = relation == Relation::rival_task ? rivals_.find(stamp) : nullptr;
  const std::array<Mark, 2> race{mark_of(task ? task->begin : 0) | static_cast<Mark>(line_of(earlier.mark)),
                                 static_cast<Mark>(line_of(visit.party.mark))};
  if (race == last_race_) return;
  if (relation == Relation::rival_task && look_up(stamp) == Relation::before) return;
  last_race_ = race;
  report_race(earlier, visit.party,
              relation == Relation::rival_task ? Rivals::in_two_tasks : kernel_->rivals_with(stamp),
              &visit.region, visit.region.range.begin + offset);
}

void RaceFinder::compare_with_list(const Visit& visit, AccessLists::List list, std::size_t offset) {
  const bool only_reads = visit.party.deed == Party::Deed::read;
  if (list == harmless_list_ || (only_reads && !AccessLists::has_writes(list))) return;
  const Lock lock;
  bool is_harmless = true;
  for (const AccessLists::Entry* entry = AccessLists::instance().head_of(list); entry;
       entry = AccessLists::instance().head_of(entry->rest)) {
    const Relation relation = relation_of(entry->mark, visit.horizon);
    is_harmless =
        is_harmless && relation == Relation::before && !(kernel_ && kernel_->has(stamp_of(entry->mark)));
    if (entry->writes || !only_reads) compare(visit, party_of(entry->mark, entry->writes), relation, offset);
  }
  if (is_harmless) harmless_list_ = list;
}

void RaceFinder::add_to_list(Cell& cell, SharedWord& list, Mark mark, bool writes) {
  const Stamp stamp = stamp_of(mark);
  // Without its work-item, one entry serves for all that another task has touched.
  if (!kernel_ || !kernel_->has(stamp)) {
    if (!before_.find(stamp) && !rivals_.find(stamp)) look_up(stamp);
    const Range* const task = before_.find(stamp) ? before_.find(stamp) : rivals_.find(stamp);
    if (!task) return;
    mark = mark_of(task->begin) | mark % mark_of(1);
  }
  const Mark read = cell.read;
  const AccessLists::Entry entry{mark, writes, (read & more_bit) != 0 ? list : AccessLists::List{0}};
  Addition& known = additions_[(entry.rest / 2 + stamp_of(mark) + mark) % additions_.size()];
  if (known.entry.mark != mark || known.entry.writes != writes || known.entry.rest != entry.rest) {
    const Lock lock;
    known = {entry, AccessLists::instance().add(entry)};
  }
  list.set(known.list);
  cell.read.set(read | more_bit);
}

void RaceFinder::check_cell(const Visit& visit, Cell& cell, SharedWord& list, std::size_t offset) {
  const Mark own = visit.party.mark;
  const Mark write = cell.write;
  const Mark read = cell.read & ~more_bit;
  const Relation to_write = relation_of(write, visit.horizon);
  const Relation to_read = relation_of(read, visit.horizon);
  compare(visit, party_of(write, true), to_write, offset);
  if ((cell.read & more_bit) != 0) compare_with_list(visit, list, offset);
  // Accessors order a buffer's commands, whatever the shadow forgets.
  const bool remembers_tasks = visit.region.is_usm();

  if (visit.party.deed == Party::Deed::read) {
    if (to_read == Relation::rival_in_kernel && (is_atomic(own) || !is_atomic(read))) return;
    if (to_read == Relation::rival_task && remembers_tasks) add_to_list(cell, list, read, false);
    return cell.read.set(own | (cell.read & more_bit));
  }
  compare(visit, party_of(read, false), to_read, offset);
  if (visit.party.deed == Party::Deed::free) return;
  if (!is_atomic(own)) {
    cell.read.set(0);
    return cell.write.set(own);
  }

  // Other atomics do not race with this one, but may with the write that it replaces.
  if (is_atomic(write) && to_write == Relation::rival_in_kernel) return;
  const bool is_of_kernel = kernel_ && kernel_->has(stamp_of(write));
  const bool is_settled =
      is_of_kernel ? visit.region.kind == Region::Kind::local && holds(cursor_.before_barrier, write)
                   : !remembers_tasks || stamp_of(write) <= ancient_stamp;
  if (!is_settled && (!is_atomic(write) || to_write == Relation::rival_task))
    add_to_list(cell, list, write, true);
  cell.write.set(own);
}

void RaceFinder::check_value(const Visit& visit, const Access& access) {
  const Range offsets = visit.region.offsets_of(access.address, access.bytes);
  if (!visit.region.lacks_value(offsets)) return;
  report_unwritten(party_of(visit.party.mark, false), visit.region, access.address);
  visit.region.give_zeros(offsets);
}

void RaceFinder::check(const Access& access, const Window& window) {
  const Operation operation = access.operation;
  const Mark own = cursor_.own | (operation.is_atomic() ? atomic_bit : 0) | static_cast<Mark>(access.line);
  const Visit visit{*window.region, window.horizon, party_of(own, operation.writes())};
  const Range offsets = visit.region.offsets_of(access.address, access.bytes);

  if (operation.has_happened()) {
    visit.region.shadow.for_each(offsets, [&](Cell& cell, SharedWord&, Range) {
      const Mark write = cell.write;
      has_signal_ =
          has_signal_ || (is_atomic(write) && relation_of(write, visit.horizon) == Relation::rival_task);
    });
    if (operation.is_ordered() || (kernel_ ? kernel_->has_fenced() : has_fenced_)) acquire_from_other_tasks();
    return;
  }

  if (kernel_ && operation.is_atomic()) kernel_->pass_atomic(access.address, operation);
  bool may_lack_value = operation.needs_a_value();
  if (may_lack_value && operation.writes()) check_value(visit, access);
  visit.region.shadow.for_each(offsets, [&](Cell& cell, SharedWord& list, Range bytes) {
    may_lack_value = may_lack_value && cell.write == 0;
    check_cell(visit, cell, list, bytes.begin);
  });
  if (may_lack_value && !operation.writes()) check_value(visit, access);
}

void RaceFinder::check_free(Region& region, Mark free, Mark horizon) {
  const Visit visit{region, horizon, {free, Party::Deed::free}};
  region.shadow.for_each({0, region.range.size()}, [&](Cell& cell, SharedWord& list, Range bytes) {
    check_cell(visit, cell, list, bytes.begin);
  });
}

void RaceFinder::pass_fence() {
  has_fenced_ = true;
  if (kernel_) kernel_->pass_fence();
  acquire_from_other_tasks();
}

// What the signalling task knew is not kept, so all that has begun is taken to be before.
void RaceFinder::acquire_from_other_tasks() {
  if (!std::exchange(has_signal_, false)) return;
  const Lock lock;
  acting_().clock.add_all_below(History::instance().tasks_begun());
  rivals_ = {};
}

}  // namespace sluice::check
