// A stock continue_node will not do: it forgets that it fired, so a late edge is never signalled, and TBB
// touches it after its successors have run, so it cannot be freed.
#include "graph/flow_node.hpp"

#include <oneapi/tbb/flow_graph.h>

#include "graph/arena_graph.hpp"
#include "graph/worklist.hpp"
#include "support/prefetch.hpp"

namespace sluice::graph {
namespace {

namespace flow = tbb::flow;
using Receiver = flow::receiver<flow::continue_msg>;
using Sender = flow::sender<flow::continue_msg>;

// The one way to name a type that tbb::flow does not export.
struct ReceiverProbe : Receiver {
  using Receiver::try_put_task;
};
using TaskPointer = decltype(std::declval<ReceiverProbe&>().try_put_task(flow::continue_msg{}));

/// One of a FlowNode's ports. Its edges are guarded by the command's lock until it has fired.
template <Port port>
class Output : public Sender {
 public:
  void broadcast() {
    for (Receiver* successor : successors) successor->try_put({});
    clear_edges(successors);
  }

  boost::container::small_vector<Receiver*, 2> successors;

 private:
  bool register_successor(Receiver& successor) override;
  bool remove_successor(Receiver&) override { return false; }
};

class FlowNode final : public Receiver,
                       public Output<Port::ended>,
                       public Command,
                       public Output<Port::begun> {
 public:
  static FlowNode& of(Command& command) { return static_cast<FlowNode&>(command); }

  template <Port port>
  Output<port>& output() {
    return *this;
  }

  /// False if the port has fired.
  template <Port port>
  bool add_successor(Receiver& successor) {
    const std::lock_guard lock(lock_);
    if (reached(port)) return false;
    output<port>().successors.push_back(&successor);
    return true;
  }

  void fire(Port port) {
    std::unique_lock lock(lock_);
    // Another thread may see a device finish before the one that enqueued the command gets here.
    const Phase before = phase();
    SLUICE_ASSERT(before >= Phase::running && (before != Phase::ended || port == Port::begun));
    if (before == Phase::ended) return;
    phase_.store(port == Port::begun ? Phase::begun : Phase::ended, std::memory_order_release);
    lock.unlock();
    // Nothing follows a command on the arena route any sooner than its end.
    if (before == Phase::running && route() != Route::arena) output<Port::begun>().broadcast();
    if (port == Port::ended) output<Port::ended>().broadcast();
  }

 private:
  TaskPointer try_put_task(const flow::continue_msg&) override {
    const std::uint32_t pending = pending_.fetch_sub(1, std::memory_order_acq_rel);
    SLUICE_ASSERT(pending > 0);
    if (pending == 1) Worklist::add(*this);
    return nullptr;  // The task comes from the worklist, so try_put leaves this node alone from here on.
  }
  flow::graph& graph_reference() const override {
    SLUICE_ASSERT(graph());
    return graph()->flow_graph();
  }
};

template <Port port>
bool Output<port>::register_successor(Receiver& successor) {
  if (!static_cast<FlowNode&>(*this).add_successor<port>(successor)) successor.try_put({});
  return true;
}

}  // namespace

[[gnu::noinline]] Command& new_flow_node() { return *new FlowNode; }
void delete_flow_node(Command& command) { delete &FlowNode::of(command); }

void make_edge(Command& from, Port port, Command& to) {
  FlowNode& node = FlowNode::of(from);
  const bool early = port == Port::begun && from.route() != Route::arena;
  flow::make_edge<flow::continue_msg>(
      early ? static_cast<Sender&>(node.output<Port::begun>()) : node.output<Port::ended>(),
      FlowNode::of(to));
}

void signal(Command& command) { FlowNode::of(command).try_put({}); }
void fire(Command& command, Port port) { FlowNode::of(command).fire(port); }

const Command* first_successor(Command& command) {
  FlowNode& node = FlowNode::of(command);
  const auto& successors = command.route() == Route::device ? node.output<Port::begun>().successors
                                                            : node.output<Port::ended>().successors;
  return successors.empty() ? nullptr : static_cast<FlowNode*>(successors.front());
}

void prefetch_node(const Command& command, const void* end) {
  const auto* start = reinterpret_cast<const char*>(static_cast<const FlowNode*>(&command));
  prefetch_for_writing(start, static_cast<std::size_t>(static_cast<const char*>(end) - start));
}

}  // namespace sluice::graph
