#pragma once

#include "graph/observer.hpp"

namespace sluice::trace {

/// Lets two observers share the one hook.
class ObserverPair final : public graph::Observer {
 public:
  ObserverPair(Observer& first, Observer& second) : first_(first), second_(second) {}

  void command_created(graph::CommandId id, const graph::CommandFacts& facts) override {
    tell(&Observer::command_created, id, facts);
  }
  void edge_created(graph::CommandId from, graph::CommandId to, const graph::EdgeReason& reason) override {
    tell(&Observer::edge_created, from, to, reason);
  }
  void access_declared(graph::CommandId id, graph::MemoryId memory, graph::AccessMode mode,
                       backend::ByteRange range, graph::SourceLocation where) override {
    tell(&Observer::access_declared, id, memory, mode, range, where);
  }
  void command_began(graph::CommandId id) override { tell(&Observer::command_began, id); }
  void command_ended(graph::CommandId id, graph::Outcome outcome, std::optional<Interval> time) override {
    tell(&Observer::command_ended, id, outcome, time);
  }
  void wait_began(graph::WaitKind kind, graph::CommandId id, graph::SourceLocation where) override {
    tell(&Observer::wait_began, kind, id, where);
  }
  void wait_ended(graph::WaitKind kind, graph::CommandId id) override {
    tell(&Observer::wait_ended, kind, id);
  }
  void wait_blocked(std::span<const graph::CommandId> chain) override {
    tell(&Observer::wait_blocked, chain);
  }
  void program_built(graph::Place device, std::string_view kernel, Interval time) override {
    tell(&Observer::program_built, device, kernel, time);
  }
  void race_found(graph::CommandId earlier, graph::CommandId later) override {
    tell(&Observer::race_found, earlier, later);
  }
  void memory_created(graph::MemoryId id, std::size_t bytes, graph::SourceLocation where) override {
    tell(&Observer::memory_created, id, bytes, where);
  }
  void memory_named(graph::MemoryId id, std::string_view name) override {
    tell(&Observer::memory_named, id, name);
  }
  void allocations_changed(graph::MemoryId id, std::span<const graph::AllocationFacts> allocations) override {
    tell(&Observer::allocations_changed, id, allocations);
  }
  void memory_destroyed(graph::MemoryId id) override { tell(&Observer::memory_destroyed, id); }
  void before_submission(graph::SubmissionKind what) override { tell(&Observer::before_submission, what); }
  void after_submission(graph::SubmissionKind what) override { tell(&Observer::after_submission, what); }

 private:
  template <class Method, class... Args>
  void tell(Method method, const Args&... args) {
    (first_.*method)(args...);
    (second_.*method)(args...);
  }

  Observer& first_;
  Observer& second_;
};

}  // namespace sluice::trace
