#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/detail/checker_abi.hpp>

#include "backends/operations.hpp"

/// The checker of programs built with -fsanitize=sycl. docs/checker.md explains its model.
namespace sluice::check {

using Address = std::uintptr_t;
using Range = backend::ByteRange;
using Site = sycl::detail::check_site;

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
inline bool holds(Range range, Address address) { return address - range.begin < range.size(); }

/// A line of the user's source.
enum class Line : std::uint16_t { unknown = 1 };

/// Names a stretch of execution that nothing orders within: a work-item between two barriers, a copy, or the
/// host between two submissions. The upper bits are a lane, within which stamps count up.
using Stamp = std::uint64_t;
inline constexpr int stamp_bits_in_lane = 43;
inline constexpr std::size_t stamp_lanes = 8;
/// What was written before the checker saw the memory. It is before everything.
inline constexpr Stamp ancient_stamp = 1;

/// One access, as the shadow keeps it: a stamp, whether it was atomic, and its line. Zero is none. Marks
/// compare as their stamps do.
using Mark = std::uint64_t;
inline constexpr int stamp_shift = 17;
inline constexpr Mark atomic_bit = Mark{1} << 16;
/// On a cell's read: the cell has a list of further accesses.
inline constexpr Mark more_bit = Mark{1} << 63;

constexpr Mark mark_of(Stamp stamp) { return stamp << stamp_shift; }
constexpr Stamp stamp_of(Mark mark) { return (mark & ~more_bit) >> stamp_shift; }
constexpr Line line_of(Mark mark) { return static_cast<Line>(mark & (atomic_bit - 1)); }
constexpr bool is_atomic(Mark mark) { return (mark & atomic_bit) != 0; }

/// Bits of sycl::detail::check_operation.
struct Operation {
  bool reads() const { return (bits & sycl::detail::check_reads) != 0; }
  bool writes() const { return (bits & sycl::detail::check_writes) != 0; }
  bool is_atomic() const { return (bits & sycl::detail::check_atomic) != 0; }
  bool is_ordered() const { return (bits & sycl::detail::check_ordered) != 0; }
  bool needs_a_value() const { return reads() && (bits & sycl::detail::check_keeps_bits) == 0; }
  bool has_happened() const { return (bits & sycl::detail::check_has_read) != 0; }

  std::uint32_t bits;
};

inline constexpr Operation plain_read{sycl::detail::check_reads};
inline constexpr Operation plain_write{sycl::detail::check_writes};

/// An access that is being checked.
struct Access {
  Address address;
  std::size_t bytes;
  Operation operation;
  Line line;
};

}  // namespace sluice::check
