#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/observer.hpp"

namespace sluice::trace {

struct MemoryNotes {
  /// Empty unless the user gave one.
  std::string name;
  std::vector<graph::AllocationFacts> allocations;
};

struct CommandNotes {
  /// `held` is a live host accessor; `blocked` is what waits for one, directly or through others.
  enum class State { waiting, blocked, held, running, complete, failed, skipped };
  struct Edge {
    graph::CommandId from;
    graph::EdgeReason reason;
  };

  /// Without its name and file, which are kept below.
  graph::CommandFacts facts;
  std::string name;
  std::string file;
  State state = State::waiting;
  std::vector<Edge> edges;
  /// The commands that it races with, for want of an edge from them.
  std::vector<graph::CommandId> missing_edges;

  bool is_host_accessor() const { return facts.kind == graph::CommandKind::empty && facts.access; }
  bool finished() const { return state >= State::complete; }
};

/// What one dump shows.
struct Picture {
  std::map<graph::CommandId, CommandNotes> commands;
  std::map<graph::MemoryId, MemoryNotes> memories;
  std::size_t finished_left_out = 0;
  std::size_t unfinished_left_out = 0;
};

/// Remembers every unfinished command and the latest finished ones.
class History : public graph::Observer {
 public:
  /// A picture has at most `bound` finished commands, and as many unfinished ones.
  explicit History(std::size_t bound) : bound_(bound) {}

  Picture picture() const;
  /// Of a chain longer than the bound, its two ends.
  Picture picture_of(std::span<const graph::CommandId> chain) const;

  void command_created(graph::CommandId id, const graph::CommandFacts& facts) override;
  void edge_created(graph::CommandId from, graph::CommandId to, const graph::EdgeReason& reason) override;
  void command_began(graph::CommandId id) override;
  void command_ended(graph::CommandId id, graph::Outcome outcome, std::optional<Interval>) override;
  void race_found(graph::CommandId earlier, graph::CommandId later) override;
  void memory_named(graph::MemoryId id, std::string_view name) override;
  void allocations_changed(graph::MemoryId id, std::span<const graph::AllocationFacts> allocations) override;
  void memory_destroyed(graph::MemoryId id) override;

 private:
  void add_memories(Picture& picture) const;

  const std::size_t bound_;
  mutable std::mutex mutex_;
  std::map<graph::CommandId, CommandNotes> unfinished_;
  std::deque<std::pair<graph::CommandId, CommandNotes>> finished_;
  std::size_t forgotten_ = 0;
  std::unordered_map<graph::MemoryId, MemoryNotes> memories_;
  /// Their names are kept for a while, for the finished commands that mention them.
  std::deque<graph::MemoryId> destroyed_;
};

}  // namespace sluice::trace
