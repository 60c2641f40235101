#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "backends/device_info.hpp"

/// The arguments of backend calls.
namespace sluice::backend {

class Kernel;
class Memory;

/// A driver's handle, pointer or integer, as interop passes it in and out.
enum class NativeHandle : std::uintptr_t {};

/// Who destroys an adopted handle. Drivers that count references ignore this and take one of their own.
enum class Ownership { application, runtime };

enum class UsmKind { host, device, shared };

/// Bytes [begin, end) of a memory object.
struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
  bool contains(ByteRange other) const { return begin <= other.begin && other.end <= end; }
  friend bool operator==(ByteRange, ByteRange) = default;
};

/// Ordinary, pageable host memory.
struct HostAddress {
  std::byte* pointer;
};
/// Somewhere in a USM allocation of the stream's context.
struct UsmAddress {
  std::byte* pointer;
  UsmKind kind;
};
struct MemoryAddress {
  Memory* memory;
  std::size_t offset;
};
using Address = std::variant<HostAddress, UsmAddress, MemoryAddress>;

/// `rows` runs of `row_bytes`, which start a pitch apart. Pitches are ignored for a single row.
struct Copy {
  Address from;
  Address to;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t from_pitch = 0;
  std::size_t to_pitch = 0;
};

/// The pattern has any size that divides `bytes`, and need only live until the call returns.
struct Fill {
  Address to;
  std::size_t bytes = 0;
  std::span<const std::byte> pattern;
};

enum class ChannelOrder { r, rg, rgba, bgra };
enum class ChannelType { unorm8, unorm16, sint8, sint16, sint32, uint8, uint16, uint32, float16, float32 };

/// An image, and how its texels lie in host memory.
struct ImageLayout {
  int dimensions = 1;
  std::array<std::size_t, 3> extent{1, 1, 1};
  ChannelOrder order = ChannelOrder::rgba;
  ChannelType type = ChannelType::unorm8;
  std::size_t texel_bytes = 4;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

struct Sampler {
  enum class Addressing { none, clamp, clamp_to_edge, repeat, mirrored_repeat };
  enum class Filter { nearest, linear };
  Addressing addressing = Addressing::none;
  Filter filter = Filter::nearest;
  bool normalized = false;
};

struct ValueArgument {
  std::span<const std::byte> bytes;
};
/// A USM pointer, or null.
struct PointerArgument {
  void* pointer;
};
/// The kernel sees a pointer to `range.begin`, a multiple of the device's base alignment; or the image.
/// Null memory stands for an empty buffer.
struct MemoryArgument {
  Memory* memory;
  ByteRange range;
};
/// A pointer to local memory. CUDA has no such parameter: there the kernel gets a 32-bit offset into its
/// dynamic shared memory.
struct LocalArgument {
  std::size_t bytes;
};
using Argument = std::variant<ValueArgument, PointerArgument, MemoryArgument, LocalArgument, Sampler>;

/// In the driver's order: x varies fastest. No extent of `global` is zero.
struct Grid {
  int dimensions = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  /// All zero if the backend is to choose; its choice divides `global`.
  std::array<std::size_t, 3> local{};
  std::array<std::size_t, 3> offset{};
};

/// The spans need only live until the call returns.
struct Launch {
  Kernel* kernel = nullptr;
  Grid grid;
  std::span<const Argument> arguments;
  /// Memory that the kernel reaches through Memory::address. It may also reach the context's USM, except the
  /// device USM of other devices to which access is not enabled.
  std::span<Memory* const> indirect;
};

struct ProgramSource {
  struct Header {
    std::string name;
    std::string text;
  };
  Language language = Language::opencl_c;
  std::span<const std::byte> content;
  std::vector<std::string> options;
  std::vector<Header> headers;
};

}  // namespace sluice::backend
