#pragma once

#include <string>
#include <string_view>

#include "core/checker/mark.hpp"

/// What the user reads. Each fault is reported once for its line or its pair of lines, unless it is
/// suppressed.
namespace sluice::check {

class Region;

/// Such as "app.cpp:12".
std::string text_of(Line line);

/// One side of a fault.
struct Party {
  enum class Deed { read, write, free };

  Mark mark;
  Deed deed;
};

inline Party party_of(Mark mark, bool writes) {
  return {mark, writes ? Party::Deed::write : Party::Deed::read};
}

/// Where the two accesses of a race lie.
enum class Rivals { in_one_work_group, in_one_kernel, in_two_tasks };

/// `region` is null for ordinary host memory.
void report_race(Party earlier, Party later, Rivals rivals, const Region* region, Address address);
void report_use_after_free(Party user, const Region& region, Address address, bool follows_the_free);
void report_unwritten(Party reader, const Region& region, Address address);

enum class BadAddress {
  beyond_allocation,
  beyond_accessor,
  without_accessor,
  read_only_accessor,
  device_memory_on_host,
  host_memory_in_kernel,
};
void report_bad_address(BadAddress fault, Party user, const Region* region, Address address);
void report_bad_subscript(Party user, const Region* region, std::size_t index, std::size_t range);

/// `waiting` is at the barrier. `absent` names the work-item that is not, and `elsewhere` is the line of its
/// own barrier, if it is at one.
void report_divergence(Mark waiting, std::string_view group_kind, const std::string& absent, Line elsewhere);

}  // namespace sluice::check
