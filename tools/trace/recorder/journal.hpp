#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The file in which a traced process records its events, in the machine's byte order: a header, then chunks.
///
/// Each writer serves one thread at a time and fills one chunk, its first in the file, through a shared
/// mapping, so that nothing is lost when the process dies. When that chunk is full the writer appends a copy
/// to the file and starts it again. A chunk holds records, each a Tag and then its structure. The process
/// holds an exclusive flock on the file for as long as it lives.
namespace sluice::journal {

// How sluice-trace instructs the recorder.
inline constexpr const char* folder_variable = "SLUICE_TRACE_JOURNAL";
inline constexpr const char* limit_variable = "SLUICE_TRACE_LIMIT";
inline constexpr const char* calls_variable = "SLUICE_TRACE_CALLS";

inline constexpr std::array<char, 8> magic{'\x89', 'S', 'L', 'U', 'I', 'C', 'E', '\n'};
inline constexpr std::uint32_t version = 1;
/// The header takes as much as a chunk, which is a multiple of every page size.
inline constexpr std::size_t chunk_bytes = std::size_t{64} * 1024;
inline constexpr std::size_t longest_text = 8192;

enum class Stop : std::uint32_t { none, limit_reached, write_failed };

struct Header {
  std::array<char, 8> magic;
  std::uint32_t version;
  Stop stop;
  std::int32_t pid;
  std::int32_t rank;
  /// Added to the records' times, which are CLOCK_MONOTONIC's, it gives nanoseconds since 1970.
  std::int64_t to_unix_time;
  std::array<char, 32> runtime_version;
  std::array<char, 256> host;
  std::array<char, 256> program;
};

struct Chunk {
  std::uint32_t writer;
  std::uint32_t sequence;
  /// Only whole records count.
  std::uint32_t used;
  std::array<char, chunk_bytes - 3 * sizeof(std::uint32_t)> records;
};
static_assert(sizeof(Chunk) == chunk_bytes);

enum class Tag : std::uint8_t {
  thread = 1,
  text,
  device,
  node,
  edge,
  begin,
  end,
  wait,
  buffer,
  name,
  accessor,
  launch,
  pointers,
  call,
  build
};

/// Counts the writer's Text records from 1; zero is the empty text.
using TextId = std::uint32_t;
/// Counts the writer's Device records from 1; zero is the host.
using DeviceId = std::uint16_t;

struct Site {
  TextId file;
  std::uint32_t line;
};

// The enumerators in these are those of <sycl/ext/sluice/subscriber.h>.

/// The thread that makes the following records.
struct Thread {
  static constexpr Tag tag = Tag::thread;
  std::uint32_t id;
};
/// The characters follow.
struct Text {
  static constexpr Tag tag = Tag::text;
  std::uint32_t size;
};
struct Device {
  static constexpr Tag tag = Tag::device;
  TextId label, name;
};
struct Node {
  static constexpr Tag tag = Tag::node;
  std::uint64_t command, time, bytes;
  TextId name;
  Site where;
  std::uint32_t memory;
  DeviceId device, from, to;
  std::uint8_t kind, access;
};
// These two say more of the Node before them.
struct Launch {
  static constexpr Tag tag = Tag::launch;
  std::uint64_t kernel;
};
struct Pointers {
  static constexpr Tag tag = Tag::pointers;
  std::uint64_t source, destination, pageable;
};
/// One frame of the stack at a kernel's first submission, the innermost first.
struct Call {
  static constexpr Tag tag = Tag::call;
  std::uint64_t kernel, address;
  TextId file;
  std::uint32_t depth;
};
struct Build {
  static constexpr Tag tag = Tag::build;
  std::uint64_t start, end;
  TextId kernel;
  std::uint32_t device;
};
struct Edge {
  static constexpr Tag tag = Tag::edge;
  std::uint64_t from, to, begin, end;
  std::uint32_t memory;
  std::uint16_t cause, access;
};
struct Begin {
  static constexpr Tag tag = Tag::begin;
  std::uint64_t command, time;
};
/// `device_start` is zero for work on the host.
struct End {
  static constexpr Tag tag = Tag::end;
  std::uint64_t command, device_start, time, outcome;
};
struct Wait {
  static constexpr Tag tag = Tag::wait;
  std::uint64_t command, time;
  Site where;
  std::uint32_t kind, ends;
};
struct Buffer {
  static constexpr Tag tag = Tag::buffer;
  std::uint64_t memory, bytes;
  Site where;
};
struct Name {
  static constexpr Tag tag = Tag::name;
  std::uint32_t memory;
  TextId name;
};
struct Accessor {
  static constexpr Tag tag = Tag::accessor;
  std::uint64_t command;
  Site where;
  std::uint32_t memory, access;
};

}  // namespace sluice::journal
