#pragma once

#include <optional>
#include <string>

#include "core/checker/shadow.hpp"
#include "memory/record.hpp"

namespace sluice::check {

/// Memory that the checker follows.
///
/// It cannot see every write: MPI's, say, or an unchecked library's. So memory without a value is filled with
/// a pattern, and a read is reported only if the shadow has no write and the pattern is still there.
class Region {
 public:
  enum class Kind { device_usm, shared_usm, host_usm, buffer, local };

  /// Its bytes count as written until discard().
  Region(Kind kind, Range range, Line made);
  /// What is left of USM that this access has freed.
  Region(const Region& live, Mark free);

  bool is_usm() const { return kind <= Kind::host_usm; }
  Range offsets_of(Address address, std::size_t bytes) const {
    return {address - range.begin, address - range.begin + bytes};
  }
  /// Such as "device USM of 64 bytes, allocated at app.cpp:12".
  std::string label() const;

  /// Takes away the value of these offsets.
  void discard(Range offsets);
  /// Whether none of these offsets has a value.
  bool lacks_value(Range offsets);
  /// After a report, so that the program goes on as it would on fresh pages.
  void give_zeros(Range offsets);

  const Kind kind;
  const Range range;
  const Line made;
  const std::optional<Mark> freed_by;
  Shadow shadow;
  /// Of a buffer, while that lives. Needs the Lock.
  const memory::Record* record = nullptr;

 private:
  bool has_pattern(Range offsets) const;
};

}  // namespace sluice::check
