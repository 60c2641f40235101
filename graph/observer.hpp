#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "backends/backend.hpp"

/// The one hook through which dumps, subscribers and traces watch the runtime.
namespace sluice::graph {

/// Both start at 1; zero means none.
enum class CommandId : std::uint64_t {};
enum class MemoryId : std::uint32_t {};

enum class CommandKind : std::uint8_t {
  alloca_,
  linked_alloca,
  map,
  unmap,
  copy,
  fill,
  kernel,
  empty,
  host_task,
  release,
};

/// "alloca", "linked alloca", "map", "unmap", "copy", "fill", "kernel", "empty", "host_task", "release".
std::string_view name_of(CommandKind kind);

/// A place in the user's source. The file name is a literal of the program; null if unknown.
struct SourceLocation {
  const char* file = nullptr;
  std::uint32_t line = 0;
};

/// `discard` is a write with no_init.
enum class AccessMode : std::uint8_t { read, write, read_write, discard };

/// A device, or null for host memory and the host's own threads.
using Place = const backend::Device*;

/// What a command is about. Memory commands carry the location of the submission that needed them.
struct CommandFacts {
  CommandKind kind = CommandKind::empty;
  SourceLocation where;
  /// Where it runs; for an alloca or a release, where the memory is.
  Place device = nullptr;
  /// A kernel's name, fit to show.
  std::string_view name;
  /// The memory object of a memory command or a host accessor.
  MemoryId memory{};
  std::size_t bytes = 0;
  /// Of a copy, a map or an unmap.
  Place from = nullptr;
  Place to = nullptr;
  /// The access that a host accessor holds, or that made the runtime emit this transfer.
  std::optional<AccessMode> access;
  /// The same for all launches of one C++ kernel, and different for others. Names need not be.
  const void* kernel = nullptr;
  /// Of a copy between pointers; and whether one of them is to ordinary host memory.
  const void* source = nullptr;
  const void* destination = nullptr;
  bool pageable = false;
};

/// Why one command waits for another.
struct EdgeReason {
  enum class Cause : std::uint8_t { memory, event, queue_order };
  Cause cause = Cause::event;
  /// The rest describes the later command's access, when the cause is memory.
  AccessMode mode = AccessMode::read;
  MemoryId memory{};
  backend::ByteRange range{};
};

enum class Outcome : std::uint8_t { succeeded, failed, skipped };

enum class WaitKind : std::uint8_t { event, queue, host_accessor, destructor };

struct AllocationFacts {
  Place place = nullptr;
  /// The command that made it.
  CommandId alloca_command{};
  bool linked_to_host = false;
  /// How much of it is current once the commands submitted so far have run.
  std::size_t valid_bytes = 0;
  /// It is where the latest access went; of a linked pair, the side that may be used.
  bool active = false;
};

/// The submissions that SYCL_PRINT_EXECUTION_GRAPH can name.
enum class SubmissionKind : std::uint8_t { command_group, copy_back, host_accessor };

/// Calls come from any thread, at once, some under the runtime's locks: an observer must not call SYCL.
/// Views last for the call. A command is created, gets its edges, is begun and is ended, in that order.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void command_created(CommandId, const CommandFacts&) {}
  /// Also for a predecessor that has already ended.
  virtual void edge_created(CommandId /*from*/, CommandId /*to*/, const EdgeReason&) {}
  /// One accessor of a command group.
  virtual void access_declared(CommandId, MemoryId, AccessMode, backend::ByteRange, SourceLocation) {}
  /// On the thread that runs it or issues it to a device. A host accessor's empty node begins when the
  /// accessor is granted, and is blocked from then until it ends.
  virtual void command_began(CommandId) {}
  /// `device_time` is there if a device ran the command. Otherwise this is called when the work ends.
  virtual void command_ended(CommandId, Outcome, std::optional<Interval> /*device_time*/) {}

  /// On the waiting thread. A queue's wait names no command.
  virtual void wait_began(WaitKind, CommandId, SourceLocation) {}
  virtual void wait_ended(WaitKind, CommandId) {}
  /// A blocked wait is being reported: the chain runs from the holding accessor to the awaited command.
  virtual void wait_blocked(std::span<const CommandId> /*chain*/) {}
  /// A driver has built a program, or failed to, for the kernel of this name. From source there is no name.
  virtual void program_built(Place, std::string_view /*kernel*/, Interval) {}
  /// The checker reports a race between two commands, which an edge would have prevented.
  virtual void race_found(CommandId /*earlier*/, CommandId /*later*/) {}

  virtual void memory_created(MemoryId, std::size_t /*bytes*/, SourceLocation) {}
  virtual void memory_named(MemoryId, std::string_view) {}
  /// The whole list, whenever a submission changes it.
  virtual void allocations_changed(MemoryId, std::span<const AllocationFacts>) {}
  virtual void memory_destroyed(MemoryId) {}

  /// Outside the runtime's locks.
  virtual void before_submission(SubmissionKind) {}
  virtual void after_submission(SubmissionKind) {}
};

namespace detail {
extern std::atomic<Observer*> installed_observer;
}

/// Null when nobody watches, which costs one test at each point.
inline Observer* observer() { return detail::installed_observer.load(std::memory_order_acquire); }

/// Only while no command is unfinished: at the runtime's start, or between a test's steps.
inline void set_observer(Observer* observer) { detail::installed_observer = observer; }

}  // namespace sluice::graph
