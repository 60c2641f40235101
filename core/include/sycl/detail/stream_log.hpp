#pragma once

#include <cstdint>

#include <sycl/detail/atomic_operations.hpp>
#include <sycl/detail/work_item.hpp>

// A kernel does not format what it streams. It logs the values, marked with the work-item, and the host turns
// the log into text when the kernel has ended. So devices need no formatting code, no double precision and no
// storage for each work-item, and print exactly what the host would.

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

namespace detail {

/// What a record's value is.
enum class stream_entry : std::uint8_t {
  /// Up to eight characters, the first lowest, padded with zeros.
  text,
  int16,
  int32,
  int64,
  unsigned_integer,
  float32,
  float64,
  pointer,
  manipulator,
  precision,
  width,
  end_of_statement,
};

/// The first record of a log is its head: its `value` counts the records after it, stored or not.
struct stream_record {
  /// The work-item's identity, above a byte for the stream_entry.
  std::uint64_t tag;
  std::uint64_t value;
};

/// Differs between work-items that run at the same time.
inline std::uint64_t work_item_identity() noexcept {
#ifdef __SLUICE_OFFLOAD__
  const std::uint64_t item =
      (local_id_on(2) * local_size_on(1) + local_id_on(1)) * local_size_on(0) + local_id_on(0);
  const std::uint64_t group = group_id_on(0) ^ group_id_on(1) << 18 ^ group_id_on(2) << 32;
  return group << 13 ^ item;
#elif defined(__SLUICE_VECTOR_CODE__)
  // Threads' addresses differ by more than a page.
  const std::uint64_t item =
      (__sluice_local_id(2) * __sluice_local_size(1) + __sluice_local_id(1)) * __sluice_local_size(0) +
      __sluice_local_id(0);
  return reinterpret_cast<std::uintptr_t>(running_work_item()) >> 12 << 16 | item;
#else
  return reinterpret_cast<std::uintptr_t>(running_work_item());
#endif
}

inline void append_record(stream_record* log, std::uint32_t capacity, stream_entry entry,
                          std::uint64_t value) noexcept {
  // Not every device has 64-bit atomics; the first test keeps the count from wrapping around.
  auto* const count = reinterpret_cast<std::uint32_t*>(&log->value);
  if (atomics::load(count, memory_order::relaxed, memory_scope::device) > capacity) return;
  const std::uint32_t position =
      atomics::fetch<operation::plus>(count, 1U, memory_order::relaxed, memory_scope::device);
  if (position >= capacity) return;
  log[1 + position].tag = work_item_identity() << 8 | static_cast<std::uint8_t>(entry);
  log[1 + position].value = value;
}

}  // namespace detail
}  // namespace sycl
