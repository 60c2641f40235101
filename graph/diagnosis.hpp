#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/command.hpp"

/// Looking at the unfinished part of the graph, to explain it to a person.
namespace sluice::graph {

/// Such as `kernel "scale" (solver.cpp:40)`.
std::string label_of(const Description& description);
inline std::string label_of(Command& command) { return label_of(command.describe()); }

/// A live host accessor, and the commands from it to one that is awaited.
struct Blockage {
  std::vector<CommandRef> chain;

  std::string report() const;
};

/// The shortest chain from a granted host accessor to one of `awaited`. With `holder`, only that thread's
/// accessors count. Takes time in proportion to the commands that a wait would have to see run.
std::optional<Blockage> find_blockage(std::span<const NodeRef> awaited, std::optional<unsigned> holder);

struct Activity {
  std::size_t unfinished = 0;
  /// Some command is in an arena or on a device, or about to be.
  bool computing = false;
  bool host_tasks = false;
};

/// What the unfinished commands among `leaves`, or before them, are doing now. The one that the calling
/// thread is in counts as doing nothing.
Activity survey(std::span<const NodeRef> leaves);

/// Whether the command that the calling thread is in is among `leaves`, or before them.
bool depends_on_calling_thread(std::span<const NodeRef> leaves);

/// Announces to `observer` every unfinished command among `leaves` or before them, and their edges.
void replay_unfinished(std::span<const NodeRef> leaves, Observer& observer);

}  // namespace sluice::graph
