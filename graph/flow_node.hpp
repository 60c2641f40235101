#pragma once

#include "graph/command.hpp"

/// A command as TBB sees it: a receiver of continue_msg, and a sender for each port. Only flow_node.cpp
/// derives from those classes, whose members differ between releases.
namespace sluice::graph {

Command& new_flow_node();
void delete_flow_node(Command& command);

void make_edge(Command& from, Port port, Command& to);
/// Sends the command one of the signals that it waits for. The last puts it on this thread's Worklist.
void signal(Command& command);
/// Moves the command on to the port's phase, and signals the successors that wait for no more than that.
void fire(Command& command, Port port);

/// Null if there is none. The caller holds the command's lock.
const Command* first_successor(Command& command);
/// Brings the node into this core's cache, as far as `end`.
void prefetch_node(const Command& command, const void* end);

/// Empties a list of edges, and frees it if it has grown long.
template <class Edges>
void clear_edges(Edges& edges) {
  edges.clear();
  if (edges.capacity() <= 16) return;
  std::destroy_at(&edges);
  std::construct_at(&edges);
}

}  // namespace sluice::graph
