#include "core/checker/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/checker/history.hpp"
#include "core/checker/lines.hpp"
#include "core/checker/lock.hpp"
#include "core/checker/region.hpp"
#include "core/checker/runtime.hpp"
#include "core/checker/verdict.hpp"

namespace sluice::check {
namespace {

const CommandName* command_of(Mark mark) {
  const Task* const task = History::instance().find(stamp_of(mark));
  return task ? task->command.get() : nullptr;
}

/// A copy's accesses, and a reduction's, have only the line of their submission.
Line shown_line(Mark mark) {
  const CommandName* const command = line_of(mark) == Line::unknown ? command_of(mark) : nullptr;
  return command ? command->submitted : line_of(mark);
}

std::string author_of(Mark mark) {
  const Task* const task = History::instance().find(stamp_of(mark));
  if (!task) return "an earlier command";
  if (!task->command) return "the host";
  const std::string item = task->work_items ? task->work_items->name_of(stamp_of(mark)) : "";
  return item.empty() ? task->command->label : item + " of " + task->command->label;
}

std::string text_of(Party party) {
  const char* const deed = party.deed == Party::Deed::free    ? "sycl::free"
                           : party.deed == Party::Deed::write ? "write"
                                                              : "read";
  return fmt::format("{}{} at {}, by {}", is_atomic(party.mark) ? "atomic " : "", deed,
                     text_of(shown_line(party.mark)), author_of(party.mark));
}

std::string place_in(const Region* region, Address address) {
  if (!region) return "ordinary host memory";
  return fmt::format("byte {} of {}", static_cast<std::ptrdiff_t>(address - region->range.begin),
                     region->label());
}

bool is_new(Fault fault, Party only) {
  return is_to_be_reported(fault, shown_line(only.mark), shown_line(only.mark));
}

void publish(const std::string& headline, Party only, std::string_view cure) {
  print_report(fmt::format("{}:\n     {}\n{}", headline, text_of(only), cure));
  stop_if_asked();
}

void print_pair(const std::string& headline, Party first, Party second, std::string_view cure) {
  print_report(fmt::format("{}:\n     {}\n     {}\n{}", headline, text_of(first), text_of(second), cure));
}

std::string_view cure_for(Rivals rivals, const CommandName* first, const CommandName* second,
                          const Region* region) {
  if (rivals == Rivals::in_one_work_group)
    return "No barrier separates the two. Add a group_barrier between them, or use atomic_ref for both.";
  if (rivals == Rivals::in_one_kernel) {
    return "No barrier can separate these work-items. Use atomic_ref or a reduction, give each its own "
           "element, or "
           "split the kernel in two.";
  }
  if (first && second) {
    return "Nothing orders the two commands. Make the second depend on the event of the first, or submit "
           "both to "
           "one in-order queue.";
  }
  if (region && region->kind == Region::Kind::buffer)
    return "The memory belongs to the buffer while that lives. Use a host_accessor, or destroy the buffer "
           "first.";
  return "The host has not waited for the command. Call wait() on its event or its queue first.";
}

/// A command before the host, and commands as they were submitted: which ran first is beside the point.
bool is_shown_first(const CommandName* one, const CommandName* other) {
  return one && (!other || one->id < other->id);
}

}  // namespace

std::string text_of(Line line) {
  const graph::SourceLocation where = location_of(line);
  return where.file ? fmt::format("{}:{}", where.file, where.line) : "an unknown place";
}

void report_race(Party earlier, Party later, Rivals rivals, const Region* region, Address address) {
  const Lock lock;
  if (!is_to_be_reported(Fault::race, shown_line(earlier.mark), shown_line(later.mark))) return;
  if (is_shown_first(command_of(later.mark), command_of(earlier.mark))) std::swap(earlier, later);
  const CommandName* const first = command_of(earlier.mark);
  const CommandName* const second = command_of(later.mark);
  print_pair("data race on " + place_in(region, address), earlier, later,
             cure_for(rivals, first, second, region));
  if (graph::Observer* observer = runtime->observer(); observer && first && second && first != second)
    observer->race_found(first->id, second->id);
  stop_if_asked();
}

void report_use_after_free(Party user, const Region& region, Address address, bool follows_the_free) {
  const Lock lock;
  const Party freeing{*region.freed_by, Party::Deed::free};
  if (!follows_the_free) return report_race(user, freeing, Rivals::in_two_tasks, &region, address);
  if (!is_to_be_reported(Fault::race, shown_line(freeing.mark), shown_line(user.mark))) return;
  print_pair("use after free of " + place_in(&region, address), freeing, user,
             "Free the memory after its last use.");
  stop_if_asked();
}

void report_unwritten(Party reader, const Region& region, Address address) {
  const Lock lock;
  if (!is_new(Fault::unwritten, reader)) return;
  publish(
      "nothing has been written to " + place_in(&region, address), reader,
      region.kind == Region::Kind::local
          ? "Local memory starts with no value in each work-group. Write it first, with a barrier before "
            "another work-item reads it."
      : region.kind == Region::Kind::buffer
          ? "A buffer without host data starts with no value, and no_init drops the value of an accessor's "
            "range. Write it first, or leave out no_init."
          : "Device memory starts with no value. Fill it or copy to it first, and make this command depend "
            "on "
            "that.");
}

void report_bad_address(BadAddress fault, Party user, const Region* region, Address address) {
  const Lock lock;
  if (!is_new(Fault::address, user)) return;
  const std::string place = place_in(region, address);
  switch (fault) {
    case BadAddress::beyond_allocation:
      return publish("access out of bounds, to " + place, user, "Guard the index, or allocate more.");
    case BadAddress::beyond_accessor:
      return publish("access beyond the accessor's range, to " + place, user,
                     "Guard the index, or give the accessor a larger range.");
    case BadAddress::without_accessor:
      return publish("access without an accessor, to " + place, user,
                     "A kernel reaches a buffer only through an accessor of its own command group.");
    case BadAddress::read_only_accessor:
      return publish("write through a read-only accessor, to " + place, user,
                     "Make the accessor read_write.");
    case BadAddress::device_memory_on_host:
      return publish("the host cannot reach " + place, user,
                     "Copy the data with queue::memcpy, or allocate it with malloc_shared.");
    case BadAddress::host_memory_in_kernel: break;
  }
  publish("a kernel reaches for memory that is neither USM nor within an accessor", user,
          "If this is an ordinary host pointer, use malloc_shared, malloc_device or a buffer instead. "
          "Otherwise an "
          "index is out of bounds.");
}

void report_bad_subscript(Party user, const Region* region, std::size_t index, std::size_t range) {
  const Lock lock;
  if (!is_new(Fault::address, user)) return;
  publish(
      fmt::format("subscript {} is beyond the accessor's range of {}{}", static_cast<std::ptrdiff_t>(index),
                  range, region ? ", in " + region->label() : ""),
      user,
      "Guard the index, or give the accessor a larger range. Subscripts count from the accessor's offset.");
}

void report_divergence(Mark waiting, std::string_view group_kind, const std::string& absent, Line elsewhere) {
  const Lock lock;
  const Line line = shown_line(waiting);
  if (!is_to_be_reported(Fault::divergence, line, elsewhere == Line::unknown ? line : elsewhere)) return;
  print_report(fmt::format(
      "not all work-items of a {0} reach a barrier or a group function:\n"
      "     reached at {1}, by {2}\n"
      "     {3}\n"
      "Every work-item of the {0} must get there. Move it out of the branch, and do not return before it.",
      group_kind, text_of(line), author_of(waiting),
      elsewhere == Line::unknown ? "not reached by " + absent
                                 : fmt::format("another reached at {}, by {}", text_of(elsewhere), absent)));
  stop_if_asked();
}

}  // namespace sluice::check
