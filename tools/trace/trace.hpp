#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// A trace in memory: what the readers make, and the report and the writers use.
namespace sluice::tool {

/// What cannot be done, and why, in words for the user.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A string that is stored once, however many commands have it.
class Text {
 public:
  Text() = default;
  explicit Text(std::string_view text);

  const std::string& str() const { return *text_; }
  bool empty() const { return text_->empty(); }
  friend bool operator==(Text, Text) = default;
  friend std::strong_ordering operator<=>(Text a, Text b) {
    return a == b ? std::strong_ordering::equal : a.str() <=> b.str();
  }

 private:
  static const std::string nothing;
  const std::string* text_ = &nothing;
};

/// Nanoseconds: a duration, or since 1970.
using Time = std::int64_t;
/// A position in Process::commands.
using Index = std::uint32_t;

// In the order of their counterparts in <sycl/ext/sluice/subscriber.h>.
enum class Kind : std::uint8_t {
  alloca_,
  linked_alloca,
  map,
  unmap,
  copy,
  fill,
  kernel,
  empty,
  host_task,
  release
};
enum class Access : std::uint8_t { none, read, write, read_write, no_init };
enum class Cause : std::uint8_t { memory, event, queue_order };
enum class State : std::uint8_t { complete, failed, skipped, running, waiting };
enum class WaitKind : std::uint8_t { event, queue, host_accessor, destructor };

/// The enumerators as the trace spells them.
std::span<const std::string_view> names_of(Kind);
std::span<const std::string_view> names_of(Access);
std::span<const std::string_view> names_of(Cause);
std::span<const std::string_view> names_of(State);
std::span<const std::string_view> names_of(WaitKind);

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

struct Site {
  Text file;
  std::uint32_t line = 0;
  friend auto operator<=>(const Site&, const Site&) = default;
};

/// Devices are named by their labels, such as "cuda:0"; the empty text is the host.
struct Command {
  std::uint64_t id = 0;
  Kind kind = Kind::empty;
  State state = State::waiting;
  Access access = Access::none;
  std::uint32_t memory = 0;
  /// The one that submitted it.
  std::uint32_t thread = 0;
  Text name;
  Site where;
  Text device, from, to;
  std::uint64_t bytes = 0;
  /// One that never began starts and ends when it was submitted; one still running ends with the trace.
  Time submitted = 0, start = 0, end = 0;
  /// The addresses of a copy between pointers, and whether it has ordinary host memory on one side.
  std::uint64_t source = 0, destination = 0;
  bool pageable = false;
  /// Tells C++ kernels apart, while a journal is read.
  std::uint64_t kernel = 0;

  Time duration() const { return end - start; }
  bool finished() const { return state < State::running; }
  bool is_host_accessor() const { return kind == Kind::empty && access != Access::none; }
  bool is_transfer() const { return kind == Kind::copy || kind == Kind::map || kind == Kind::unmap; }
  bool occupies_device() const {
    return !device.empty() && (is_transfer() || kind == Kind::fill || kind == Kind::kernel);
  }
};

struct Edge {
  std::uint64_t from = 0, to = 0;
  Cause cause = Cause::event;
  Access access = Access::none;
  std::uint32_t memory = 0;
  std::uint64_t begin = 0, end = 0;
  /// Set by Process::link.
  Index source = 0, target = 0;
};

struct Accessor {
  std::uint64_t command = 0;
  std::uint32_t memory = 0;
  Access access = Access::none;
  Site where;
};

struct Wait {
  WaitKind kind = WaitKind::event;
  bool finished = false;
  std::uint32_t thread = 0;
  std::uint64_t command = 0;
  Site where;
  Time start = 0, end = 0;
};

/// A driver's building of a program.
struct Build {
  /// Of the first kernel that needed it; empty for a program from source.
  Text kernel;
  Text device;
  Time start = 0, end = 0;
};

struct Buffer {
  Text name;
  std::uint64_t bytes = 0;
  Site where;
};

struct Process {
  int pid = 0;
  std::optional<int> rank;
  std::string host, program, runtime_version;
  /// How the run ended, and why recording stopped before that; empty if there is nothing to say.
  std::string ending, cut_short;
  /// From the first submission to the last thing that happened.
  Time start = 0, end = 0;

  std::map<Text, Text> device_names;
  std::map<std::uint32_t, Buffer> buffers;
  std::vector<Command> commands;
  std::vector<Edge> edges;
  std::vector<Accessor> accessors;
  std::vector<Wait> waits;
  std::vector<Build> builds;

  /// Sorts everything, drops edges whose ends are unknown, and sets the span. The functions below need it.
  void link();

  std::optional<Index> find(std::uint64_t id) const;
  std::span<const Edge> edges_into(Index command) const;
  std::span<const Index> successors_of(Index command) const;
  std::span<const Accessor> accessors_of(const Command& command) const;

 private:
  std::vector<std::size_t> first_edge_, first_successor_;
  std::vector<Index> successors_;
};

struct Trace {
  std::vector<Process> processes;

  /// Keeps the processes in the order of their ranks.
  void add(Process process);
  Time origin() const;
};

}  // namespace sluice::tool
