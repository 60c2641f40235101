#include "core/replay/recorded_graph.hpp"

#include <algorithm>
#include <queue>
#include <unordered_set>

#include "core/queue/transfer_work.hpp"
#include "core/runtime/errors.hpp"
#include "graph/diagnosis.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
using ext::oneapi::experimental::node_type;

namespace {

node_type type_of(const graph::Command& command) {
  const graph::Work* work = command.work();
  switch (command.kind()) {
    case graph::CommandKind::kernel: return node_type::kernel;
    case graph::CommandKind::copy:
      return dynamic_cast<const copy_work*>(work) ? node_type::memcpy : node_type::prefetch;
    case graph::CommandKind::fill:
      return static_cast<const fill_work*>(work)->sets_bytes() ? node_type::memset : node_type::memfill;
    case graph::CommandKind::host_task: return node_type::host_task;
    default: return node_type::empty;
  }
}

}  // namespace

recorded_graph::recorded_graph(const context& ctx, const device& dev, bool checks_cycles)
    : checks_cycles_(checks_cycles), own_queue_(impl_access::impl(queue(ctx, dev))) {}

recorded_graph::~recorded_graph() { end_recording(nullptr); }

void recorded_graph::connect(std::size_t from, std::size_t to) {
  if (from == to || !edges_.emplace(from, to).second) return;
  nodes_[to]->predecessors.push_back(from);
  nodes_[from]->successors.push_back(to);
  leaves_.erase(from);
}

void recorded_graph::connect_by_queue(std::size_t node, const command_group& group, recording_queue& source) {
  if (source.last) connect(*source.last, node);
  const std::optional<barrier_scope> barrier = group.as_marker() ? group.as_marker()->barrier : std::nullopt;
  if (barrier == barrier_scope::earlier_commands) {
    for (const std::size_t earlier : std::exchange(source.loose, {})) connect(earlier, node);
  }
  if (barrier || group.queue().in_order()) {
    source.last = node;
  } else {
    source.loose.push_back(node);
  }
}

void recorded_graph::connect_by_memory(std::size_t node, const step& action) {
  for (const sluice::memory::Requirement& requirement : action.requirements()) {
    uses& runs = uses_[requirement.record->id()];
    if (requirement.extent.empty()) continue;
    runs.try_emplace(0);
    const auto cut_at = [&](std::size_t byte) {
      return runs.try_emplace(byte, std::prev(runs.upper_bound(byte))->second).first;
    };
    const auto first = cut_at(requirement.extent.begin);
    const auto last = cut_at(requirement.extent.end);
    for (auto run = first; run != last; ++run) {
      use& earlier = run->second;
      if (earlier.writer) connect(*earlier.writer, node);
      if (!requirement.writes()) {
        earlier.readers.push_back(node);
        continue;
      }
      for (const std::size_t reader : earlier.readers) connect(reader, node);
    }
    if (!requirement.writes()) continue;
    first->second = {node, {}};
    runs.erase(std::next(first), last);
  }
}

void recorded_graph::add(command_group& group, graph::CommandRef command,
                         std::shared_ptr<replayable> replayed,
                         std::span<const graph::CommandRef> dependencies) {
  auto subgraph = std::static_pointer_cast<executable_graph>(std::move(replayed));
  if (subgraph) subgraph->check_queue(*own_queue_);
  auto node = std::make_shared<recorded_node>();
  node->graph = weak_from_this();
  node->action = std::make_shared<step>(std::move(command), group);
  const command_group::marker* point = group.as_marker();
  if (point && point->barrier && &group.queue() == own_queue_.get())
    fail(errc::invalid, "a barrier orders a queue's commands: record it from a queue, or use make_edge");
  node->type = subgraph ? node_type::subgraph : point ? point->type : type_of(node->action->command());
  node->subgraph = std::move(subgraph);

  const std::lock_guard lock(mutex_);
  for (const graph::CommandRef& dependency : dependencies) {
    if (by_command_.contains(dependency.get())) continue;
    fail(errc::invalid, "a recorded command can depend only on commands of the same graph, and {} is none",
         graph::label_of(*dependency));
  }
  if (nodes_.empty()) enlist(weak_from_this());
  node->index = nodes_.size();
  nodes_.push_back(node);
  leaves_.insert(node->index);
  by_command_[&node->action->command()] = node->index;

  for (const graph::CommandRef& dependency : dependencies)
    connect(by_command_[dependency.get()], node->index);
  if (const auto source = recording_.find(&group.queue()); source != recording_.end())
    connect_by_queue(node->index, group, source->second);
  connect_by_memory(node->index, *node->action);
  if (node->subgraph) {
    for (const ordered_step& inner : node->subgraph->steps()) {
      if (inner.action) connect_by_memory(node->index, *inner.action);
    }
  }
}

recorded_graph::node_pointer recorded_graph::add_explicitly(const std::function<graph::CommandRef()>& submit,
                                                            const std::vector<node_pointer>& earlier,
                                                            bool after_leaves) {
  const std::lock_guard lock(mutex_);
  check_not_recording("add");
  std::vector<std::size_t> predecessors;
  for (const node_pointer& each : earlier) {
    check_member(*each);
    predecessors.push_back(each->index);
  }
  if (after_leaves) predecessors.insert(predecessors.end(), leaves_.begin(), leaves_.end());
  // A command group may make several nodes, one after another.
  const std::size_t first = nodes_.size();
  submit();
  for (const std::size_t predecessor : predecessors) connect(predecessor, first);
  return nodes_.back();
}

void recorded_graph::check_member(const recorded_node& node) const {
  if (node.graph.lock().get() != this) fail(errc::invalid, "the node belongs to another graph");
}

void recorded_graph::check_not_recording(const char* operation) const {
  if (std::ranges::all_of(recording_, [](const auto& each) { return each.second.queue.expired(); })) return;
  fail(errc::invalid, "{} cannot be used while a queue is recording to the graph", operation);
}

bool recorded_graph::reaches(std::size_t from, std::size_t to) const {
  if (nodes_[to]->predecessors.empty()) return false;
  std::unordered_set<std::size_t> seen;
  for (std::vector<std::size_t> open{from}; !open.empty();) {
    const std::size_t next = open.back();
    open.pop_back();
    if (next == to) return true;
    if (!seen.insert(next).second) continue;
    open.insert(open.end(), nodes_[next]->successors.begin(), nodes_[next]->successors.end());
  }
  return false;
}

void recorded_graph::make_edge(const recorded_node& from, const recorded_node& to) {
  const std::lock_guard lock(mutex_);
  check_not_recording("make_edge");
  check_member(from);
  check_member(to);
  if (from.index == to.index || (checks_cycles_ && reaches(to.index, from.index))) {
    fail(errc::invalid, "an edge from {} to {} would make a cycle", from.label(), to.label());
  }
  connect(from.index, to.index);
}

void recorded_graph::begin_recording(const std::shared_ptr<queue_impl>& queue) {
  if (queue->context() != own_queue_->context() || &queue->device() != &own_queue_->device()) {
    fail(errc::invalid, "a queue can record only to a graph of its own context and device");
  }
  const std::lock_guard lock(mutex_);
  if (!queue->begin_recording(weak_from_this())) fail(errc::invalid, "the queue is recording already");
  if (recording_.insert_or_assign(queue.get(), recording_queue{queue, std::nullopt, {}}).second)
    count_recording_queues(1);
}

void recorded_graph::end_recording(const queue_impl* only) {
  const std::lock_guard lock(mutex_);
  if (only && !recording_.contains(only) && only->recording()) {
    fail(errc::invalid, "the queue is recording to another graph");
  }
  const std::size_t ended = std::erase_if(recording_, [&](const auto& each) {
    if (only && each.first != only) return false;
    if (const auto queue = each.second.queue.lock()) queue->end_recording();
    return true;
  });
  count_recording_queues(-static_cast<int>(ended));
}

// Among the nodes that are ready, the one that was added first.
std::vector<std::size_t> recorded_graph::topological_order() const {
  std::vector<std::size_t> waiting_for(nodes_.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (const node_pointer& node : nodes_) {
    waiting_for[node->index] = node->predecessors.size();
    if (node->predecessors.empty()) ready.push(node->index);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t successor : nodes_[order.back()]->successors) {
      if (--waiting_for[successor] == 0) ready.push(successor);
    }
  }
  if (order.size() == nodes_.size()) return order;
  const auto stuck =
      std::ranges::find_if(nodes_, [&](const node_pointer& node) { return waiting_for[node->index] > 0; });
  fail(errc::invalid, "the graph has a cycle, which holds up {}", (*stuck)->label());
}

std::shared_ptr<executable_graph> recorded_graph::finalize() {
  std::vector<ordered_step> steps;
  {
    const std::lock_guard lock(mutex_);
    std::vector<std::size_t> last_step_of(nodes_.size());
    for (const std::size_t index : topological_order()) {
      const recorded_node& node = *nodes_[index];
      const std::size_t entry = steps.size();
      steps.push_back({node.subgraph ? nullptr : node.action, {}});
      for (const std::size_t earlier : node.predecessors) steps.back().after.push_back(last_step_of[earlier]);

      // A subgraph's steps go between two junctions.
      if (node.subgraph) {
        std::vector<bool> is_leaf(node.subgraph->steps().size() + 1, true);
        for (ordered_step inner : node.subgraph->steps()) {
          for (std::size_t& earlier : inner.after) earlier += entry + 1;
          if (inner.after.empty()) inner.after.push_back(entry);
          for (const std::size_t earlier : inner.after) is_leaf[earlier - entry] = false;
          steps.push_back(std::move(inner));
        }
        steps.emplace_back();
        for (std::size_t i = 0; i < is_leaf.size(); ++i) {
          if (is_leaf[i]) steps.back().after.push_back(entry + i);
        }
      }
      last_step_of[index] = steps.size() - 1;
    }
  }
  return std::make_shared<executable_graph>(own_queue_->context(), own_queue_->device(), std::move(steps));
}

std::vector<recorded_node> recorded_graph::snapshot() {
  std::vector<recorded_node> copies;
  const std::lock_guard lock(mutex_);
  copies.reserve(nodes_.size());
  for (const node_pointer& node : nodes_) copies.push_back(*node);
  return copies;
}

std::vector<recorded_graph::node_pointer> recorded_graph::nodes() {
  const std::lock_guard lock(mutex_);
  return nodes_;
}

std::vector<recorded_graph::node_pointer> recorded_graph::neighbours(
    const recorded_node& node, std::vector<std::size_t> recorded_node::* which) {
  std::vector<node_pointer> found;
  const std::lock_guard lock(mutex_);
  for (const std::size_t index : node.*which) found.push_back(nodes_[index]);
  return found;
}

recorded_graph::node_pointer recorded_graph::node_of(const graph::Command& command) {
  for (const auto& each : alive()) {
    auto& graph = static_cast<recorded_graph&>(*each);
    const std::lock_guard lock(graph.mutex_);
    const auto found = graph.by_command_.find(&command);
    if (found != graph.by_command_.end()) return graph.nodes_[found->second];
  }
  return nullptr;
}

void recorded_graph::refuse_if_recording(const sluice::memory::Record& record) {
  const std::lock_guard lock(mutex_);
  if (uses_.contains(record.id())) check_not_recording(("a host accessor to " + record.label()).c_str());
}

std::string recorded_node::label() const {
  return fmt::format("node {}, {}", index,
                     subgraph ? "subgraph" : sluice::graph::label_of(action->description()));
}

}  // namespace sycl::detail
