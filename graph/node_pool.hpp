#pragma once

/// Recycles nodes with their room, since memory that one thread allocates and another frees is slow. Each
/// thread has a cache, and trades batches with a bounded depot.
namespace sluice::graph {

class Command;

struct TakenNode {
  Command& node;
  /// The one that this thread will take next, or null.
  const Command* next;
};

TakenNode take_node();
void give_back_node(Command& command);

}  // namespace sluice::graph
