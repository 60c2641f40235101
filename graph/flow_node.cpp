// A stock continue_node will not do: it forgets that it fired, so a late edge is never signalled, and TBB
// touches it after its successors have run, so it cannot be freed. Here the TBB tasks belong to an
// executor's function_node, and a command is touched only by who holds a reference.
#include "graph/flow_node.hpp"

#include <oneapi/tbb/flow_graph.h>

#include <mutex>
#include <optional>

#include "graph/cascade.hpp"

namespace sluice::graph {

namespace flow = tbb::flow;
using Receiver = flow::receiver<flow::continue_msg>;
using Sender = flow::sender<flow::continue_msg>;

// The one way to name a type that tbb::flow does not export.
struct ReceiverProbe : Receiver {
  using Receiver::try_put_task;
};
using TaskPointer = decltype(std::declval<ReceiverProbe&>().try_put_task(flow::continue_msg{}));

/// A command's place in the graph's list of nodes.
class Membership final : public flow::graph_node {
 public:
  Membership(flow::graph& graph, std::optional<Membership>& slot) : graph_node(graph), slot_(slot) {}
  flow::graph& graph() const { return my_graph; }
  void cancel() { slot_.reset(); }

 private:
  void reset_node(flow::reset_flags) override {}

  std::optional<Membership>& slot_;
};

namespace {

struct CommandGraph {
  // A graph's default context would become the child of whichever task submitted first.
  tbb::task_group_context context{tbb::task_group_context::isolated};
  flow::graph graph{context};
};

// Guards the pointer, and keeps nodes from leaving the graph while it is being closed.
std::mutex graph_mutex;
CommandGraph* command_graph = nullptr;

}  // namespace

class FlowNode final : public Command, public Receiver {
 public:
  static FlowNode& of(Command& command) { return static_cast<FlowNode&>(command); }

  /// One of the command's ports. Its successors are kept in the command.
  class Output final : public Sender {
   public:
    Output(FlowNode& node, Port port) : node_(node), port_(port) {}

   private:
    bool register_successor(Receiver& receiver) override {
      if (!node_.add_successor(static_cast<FlowNode&>(receiver), port_)) receiver.try_put({});
      return true;
    }
    bool remove_successor(Receiver&) override { return false; }

    FlowNode& node_;
    Port port_;
  };

  std::optional<Membership> membership;

 private:
  TaskPointer try_put_task(const flow::continue_msg&) override {
    if (pending_.fetch_sub(1, std::memory_order_acq_rel) == 1) Cascade::note_ready(*this);
    return nullptr;  // No task for the caller, so try_put leaves this node alone from here on.
  }
  flow::graph& graph_reference() const override { return membership.value().graph(); }
};

[[gnu::noinline]] Command& new_flow_node() { return *new FlowNode; }

[[gnu::noinline]] void delete_flow_node(Command& command) {
  const std::lock_guard lock(graph_mutex);
  delete &FlowNode::of(command);
}

namespace {

[[gnu::noinline]] void enter_graph(std::optional<Membership>& membership) {
  const std::lock_guard lock(graph_mutex);
  if (!command_graph) {
    // A graph attaches to the current arena, which must not be one of the application's.
    tbb::task_arena(1).execute([] { command_graph = new CommandGraph; });
  }
  membership.emplace(command_graph->graph, membership);
}

}  // namespace

void attach_flow_node(Command& command) {
  std::optional<Membership>& membership = FlowNode::of(command).membership;
  if (!membership) enter_graph(membership);
}

void make_flow_edge(Command& from, Port port, Command& to) {
  FlowNode::Output output(FlowNode::of(from), port);
  flow::make_edge(static_cast<Sender&>(output), static_cast<Receiver&>(FlowNode::of(to)));
}

[[gnu::flatten]] void signal_flow_node(Command& command) { FlowNode::of(command).try_put({}); }

void close_flow_graph() {
  const std::lock_guard lock(graph_mutex);
  if (!command_graph) return;
  flow::graph& graph = command_graph->graph;
  while (graph.begin() != graph.end()) static_cast<Membership&>(*graph.begin()).cancel();
  delete std::exchange(command_graph, nullptr);
}

}  // namespace sluice::graph
