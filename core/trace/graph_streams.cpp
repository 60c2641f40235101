#include "core/trace/graph_streams.hpp"

#include <boost/container/small_vector.hpp>

#include "core/trace/devices.hpp"

namespace sluice::trace {
namespace {

using namespace graph;

static_assert(static_cast<int>(CommandKind::kernel) == SLUICE_COMMAND_KERNEL &&
              static_cast<int>(CommandKind::release) == SLUICE_COMMAND_RELEASE);
static_assert(static_cast<int>(AccessMode::discard) + 1 == SLUICE_ACCESS_NO_INIT);
static_assert(static_cast<int>(EdgeReason::Cause::queue_order) == SLUICE_EDGE_QUEUE_ORDER);
static_assert(static_cast<int>(Outcome::skipped) == SLUICE_OUTCOME_SKIPPED);
static_assert(static_cast<int>(WaitKind::destructor) == SLUICE_WAIT_DESTRUCTOR);

std::uint64_t to_c(CommandId id) { return static_cast<std::uint64_t>(id); }
std::uint32_t to_c(MemoryId id) { return static_cast<std::uint32_t>(id); }
sluice_location to_c(SourceLocation where) { return {where.file, where.line}; }
sluice_range to_c(backend::ByteRange range) { return {range.begin, range.end}; }
sluice_access_mode to_c(AccessMode mode) {
  return static_cast<sluice_access_mode>(static_cast<int>(mode) + 1);
}

/// A view as a C string, off the heap unless it is long.
class CString {
 public:
  explicit CString(std::string_view text) : characters_(text.begin(), text.end()) {
    characters_.push_back('\0');
  }
  const char* get() const { return characters_.data(); }

 private:
  boost::container::small_vector<char, 256> characters_;
};

}  // namespace

void GraphStreams::command_created(CommandId id, const CommandFacts& facts) {
  const CString name(facts.name);
  const sluice_node node{.command = to_c(id),
                         .kind = static_cast<sluice_command_kind>(facts.kind),
                         .access = facts.access ? to_c(*facts.access) : SLUICE_ACCESS_NONE,
                         .name = name.get(),
                         .where = to_c(facts.where),
                         .device = describe(facts.device),
                         .memory = to_c(facts.memory),
                         .bytes = facts.bytes,
                         .from = describe(facts.from),
                         .to = describe(facts.to),
                         .kernel = facts.kernel,
                         .source = facts.source,
                         .destination = facts.destination,
                         .pageable = facts.pageable};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_NODE, {.node = &node}});
}

void GraphStreams::edge_created(CommandId from, CommandId to, const EdgeReason& reason) {
  const sluice_edge edge{
      .from = to_c(from),
      .to = to_c(to),
      .cause = static_cast<sluice_edge_cause>(reason.cause),
      .access = reason.cause == EdgeReason::Cause::memory ? to_c(reason.mode) : SLUICE_ACCESS_NONE,
      .memory = to_c(reason.memory),
      .range = to_c(reason.range)};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_EDGE, {.edge = &edge}});
}

void GraphStreams::access_declared(CommandId id, MemoryId memory, AccessMode mode, backend::ByteRange range,
                                   SourceLocation where) {
  const sluice_accessor accessor{to_c(id), to_c(memory), to_c(mode), to_c(range), to_c(where)};
  subscribers_.publish(SLUICE_STREAM_MEMORY, {SLUICE_EVENT_ACCESSOR, {.accessor = &accessor}});
}

void GraphStreams::command_began(CommandId id) {
  const sluice_task task{to_c(id), SLUICE_OUTCOME_SUCCEEDED, 0, 0};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_BEGIN, {.task = &task}});
}

void GraphStreams::command_ended(CommandId id, Outcome outcome, std::optional<Interval> device_time) {
  const Interval time = device_time.value_or(Interval{});
  const sluice_task task{to_c(id), static_cast<sluice_outcome>(outcome), time.start, time.end};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_END, {.task = &task}});
}

void GraphStreams::wait_began(WaitKind kind, CommandId id, SourceLocation where) {
  const sluice_wait wait{static_cast<sluice_wait_kind>(kind), to_c(id), to_c(where)};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_WAIT_BEGIN, {.wait = &wait}});
}

void GraphStreams::wait_ended(WaitKind kind, CommandId id) {
  const sluice_wait wait{static_cast<sluice_wait_kind>(kind), to_c(id), {}};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_WAIT_END, {.wait = &wait}});
}

void GraphStreams::program_built(Place device, std::string_view kernel, Interval time) {
  const CString name(kernel);
  const sluice_build build{describe(device), name.get(), time.start, time.end};
  subscribers_.publish(SLUICE_STREAM_GRAPH, {SLUICE_EVENT_BUILD, {.build = &build}});
}

void GraphStreams::memory_created(MemoryId id, std::size_t bytes, SourceLocation where) {
  sluice_memory memory{};
  memory.bytes = bytes;
  memory.where = to_c(where);
  publish_memory(SLUICE_EVENT_MEMORY_CREATE, id, memory);
}

void GraphStreams::memory_named(MemoryId id, std::string_view name) {
  const CString text(name);
  sluice_memory memory{};
  memory.name = text.get();
  publish_memory(SLUICE_EVENT_MEMORY_NAME, id, memory);
}

void GraphStreams::allocations_changed(MemoryId id, std::span<const AllocationFacts> allocations) {
  boost::container::small_vector<sluice_allocation, 4> converted;
  for (const AllocationFacts& facts : allocations) {
    converted.push_back({describe(facts.place), to_c(facts.alloca_command), facts.valid_bytes,
                         facts.linked_to_host, facts.active});
  }
  sluice_memory memory{};
  memory.allocations = converted.data();
  memory.allocation_count = converted.size();
  publish_memory(SLUICE_EVENT_MEMORY_ALLOCATIONS, id, memory);
}

void GraphStreams::memory_destroyed(MemoryId id) { publish_memory(SLUICE_EVENT_MEMORY_DESTROY, id, {}); }

void GraphStreams::publish_memory(sluice_event_type type, MemoryId id, sluice_memory memory) const {
  memory.memory = to_c(id);
  subscribers_.publish(SLUICE_STREAM_MEMORY, {type, {.memory = &memory}});
}

}  // namespace sluice::trace
