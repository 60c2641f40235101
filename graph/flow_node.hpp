#pragma once

#include "graph/command.hpp"

/// The flow-graph side of a command. Only flow_node.cpp derives from TBB's node classes, whose members
/// differ between versions.
namespace sluice::graph {

Command& new_flow_node();
void delete_flow_node(Command& command);

/// Enters a recycled node into the graph again, if a shutdown took it out.
void attach_flow_node(Command& command);

void make_flow_edge(Command& from, Port port, Command& to);
void signal_flow_node(Command& command);

/// Takes every node out of the graph and destroys the graph, which holds on to TBB's scheduler. Ended
/// commands stay usable.
void close_flow_graph();

}  // namespace sluice::graph
