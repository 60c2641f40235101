#pragma once

#include <cstdint>

/// What the code that -fsanitize=sycl adds to a program passes to the checker's library.
namespace sycl::detail {

/// One instruction's place in the user's source.
struct check_site {
  /// Null if unknown.
  const char* file;
  std::uint32_t line;
  /// Zero until the checker has numbered the line.
  std::uint16_t id;
  /// Not zero for a call of one of SYCL's functions.
  std::uint16_t calls_sycl;
};

/// What an access does, as bits.
enum check_operation : std::uint32_t {
  check_reads = 1,
  check_writes = 2,
  check_atomic = 4,
  /// An atomic operation that is not relaxed.
  check_ordered = 8,
  /// The read is only for storing some of its bits back, as beside a bit-field.
  check_keeps_bits = 16,
  /// No access: the atomic read that was announced has now happened.
  check_has_read = 32,
};

/// The eight bytes before each function that reports its accesses and its synchronization.
inline constexpr std::uint64_t checked_function_mark = 0x6b63'6568'635f'6c73;

}  // namespace sycl::detail
