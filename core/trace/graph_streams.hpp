#pragma once

#include "core/trace/subscribers.hpp"
#include "graph/observer.hpp"

namespace sluice::trace {

/// Feeds the subscribers' graph and memory streams.
class GraphStreams final : public graph::Observer {
 public:
  explicit GraphStreams(const Subscribers& subscribers) : subscribers_(subscribers) {}

  void command_created(graph::CommandId id, const graph::CommandFacts& facts) override;
  void edge_created(graph::CommandId from, graph::CommandId to, const graph::EdgeReason& reason) override;
  void access_declared(graph::CommandId id, graph::MemoryId memory, graph::AccessMode mode,
                       backend::ByteRange range, graph::SourceLocation where) override;
  void command_began(graph::CommandId id) override;
  void command_ended(graph::CommandId id, graph::Outcome outcome,
                     std::optional<Interval> device_time) override;
  void wait_began(graph::WaitKind kind, graph::CommandId id, graph::SourceLocation where) override;
  void wait_ended(graph::WaitKind kind, graph::CommandId id) override;
  void program_built(graph::Place device, std::string_view kernel, Interval time) override;
  void memory_created(graph::MemoryId id, std::size_t bytes, graph::SourceLocation where) override;
  void memory_named(graph::MemoryId id, std::string_view name) override;
  void allocations_changed(graph::MemoryId id, std::span<const graph::AllocationFacts> allocations) override;
  void memory_destroyed(graph::MemoryId id) override;

 private:
  void publish_memory(sluice_event_type type, graph::MemoryId id, sluice_memory memory) const;

  const Subscribers& subscribers_;
};

}  // namespace sluice::trace
