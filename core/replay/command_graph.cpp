#include <fstream>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "core/replay/recorded_graph.hpp"
#include "core/runtime/errors.hpp"
#include "core/storage/memory_object.hpp"
#include "core/trace/dot.hpp"

namespace sycl::ext::oneapi::experimental {

using sycl::detail::fail;
using sycl::detail::impl_access;
using sycl::detail::recorded_graph;
using sycl::detail::recorded_node;
using modifiable_graph = command_graph<graph_state::modifiable>;

namespace {

std::vector<node> handles_of(const std::vector<recorded_graph::node_pointer>& nodes) {
  std::vector<node> handles;
  handles.reserve(nodes.size());
  for (const auto& each : nodes) handles.push_back(impl_access::make<node>(each));
  return handles;
}

std::vector<node> neighbours_of(const recorded_node& subject,
                                std::vector<std::size_t> recorded_node::* which) {
  const std::shared_ptr<recorded_graph> graph = subject.graph.lock();
  if (!graph) fail(errc::invalid, "the node's graph has been destroyed");
  return handles_of(graph->neighbours(subject, which));
}

std::string label_of(const recorded_node& subject, bool verbose) {
  std::vector<std::string> lines{subject.label()};
  for (std::size_t i = 0; verbose && i < subject.action->requirements().size(); ++i) {
    const ::sluice::memory::Requirement& requirement = subject.action->requirements()[i];
    lines.push_back(fmt::format("{} {} bytes of {}", requirement.writes() ? "writes" : "reads",
                                requirement.box.bytes(), subject.action->object_labels()[i]));
  }
  return ::sluice::trace::dot_label(lines);
}

}  // namespace

node_type node::get_type() const { return impl_->type; }
std::vector<node> node::get_predecessors() const {
  return neighbours_of(*impl_, &recorded_node::predecessors);
}
std::vector<node> node::get_successors() const { return neighbours_of(*impl_, &recorded_node::successors); }

node node::get_node_from_event(event recorded) {
  const ::sluice::graph::Command* command = sycl::detail::command_of(recorded);
  recorded_graph::node_pointer found = command ? recorded_graph::node_of(*command) : nullptr;
  if (!found) fail(errc::invalid, "the event did not come from recording to a graph that is still alive");
  return impl_access::make<node>(std::move(found));
}

modifiable_graph::command_graph(const context& ctx, const device& dev, props p)
    : handle(std::make_shared<recorded_graph>(ctx, dev, !p.has_property<property::graph::no_cycle_check>())) {
  impl_->own_queue().begin_recording(impl_);
}

node modifiable_graph::add(void (*call)(void* function, handler& group), void* function, props p,
                           location where) {
  std::vector<recorded_graph::node_pointer> earlier;
  if (p.has_property<property::node::depends_on>()) {
    for (const node& each : p.get_property<property::node::depends_on>().nodes)
      earlier.push_back(impl_access::impl(each));
  }
  sycl::detail::command_group group(impl_->own_queue(), sycl::detail::to_graph(where));
  group.record(call, function);
  return impl_access::make<node>(impl_->add_explicitly(
      [&] { return group.submit(); }, earlier, p.has_property<property::node::depends_on_all_leaves>()));
}

void modifiable_graph::make_edge(const node& from, const node& to) {
  impl_->make_edge(*impl_access::impl(from), *impl_access::impl(to));
}

void modifiable_graph::begin_recording(queue& q, props) { impl_->begin_recording(impl_access::impl(q)); }

void modifiable_graph::begin_recording(const std::vector<queue>& queues, props) {
  for (const queue& q : queues) impl_->begin_recording(impl_access::impl(q));
}

void modifiable_graph::end_recording() { impl_->end_recording(nullptr); }
void modifiable_graph::end_recording(queue& q) { impl_->end_recording(impl_access::impl(q).get()); }

void modifiable_graph::end_recording(const std::vector<queue>& queues) {
  for (const queue& q : queues) impl_->end_recording(impl_access::impl(q).get());
}

command_graph<graph_state::executable> modifiable_graph::finalize(props) const {
  return impl_access::make<command_graph<graph_state::executable>>(impl_->finalize());
}

void modifiable_graph::print_graph(const std::string& path, bool verbose) const {
  if (!path.ends_with(".dot")) fail(errc::invalid, "print_graph: \"{}\" does not end in .dot", path);
  std::ofstream file(path);
  file << "digraph recorded {\n  node [shape=box, style=rounded];\n";
  for (const recorded_node& each : impl_->snapshot()) {
    file << fmt::format("  n{} [label={}];\n", each.index, label_of(each, verbose));
    for (const std::size_t earlier : each.predecessors)
      file << fmt::format("  n{} -> n{};\n", earlier, each.index);
  }
  file << "}\n" << std::flush;
  if (!file)
    fail(errc::invalid, "print_graph: cannot write \"{}\": {}", path, std::generic_category().message(errno));
}

std::vector<node> modifiable_graph::get_nodes() const { return handles_of(impl_->nodes()); }

std::vector<node> modifiable_graph::get_root_nodes() const {
  std::vector<node> roots = get_nodes();
  std::erase_if(roots, [](const node& each) { return !each.get_predecessors().empty(); });
  return roots;
}

}  // namespace sycl::ext::oneapi::experimental

namespace sycl {

namespace graphs = ext::oneapi::experimental;

void handler::ext_oneapi_graph(const detail::replayable_graph& graph) {
  impl_->set_operation(detail::command_group::replay{detail::impl_access::impl(graph)});
}

event queue::ext_oneapi_graph(const detail::replayable_graph& graph, events after, location where) {
  return shortcut(after, where, [&](handler& h) { h.ext_oneapi_graph(graph); });
}

graphs::queue_state queue::ext_oneapi_get_state() const {
  return impl_->recording() ? graphs::queue_state::recording : graphs::queue_state::executing;
}

graphs::command_graph<> queue::ext_oneapi_get_graph() const {
  auto graph = std::static_pointer_cast<detail::recorded_graph>(impl_->recording());
  if (!graph) detail::fail(errc::invalid, "the queue is not recording");
  return detail::impl_access::make<graphs::command_graph<>>(std::move(graph));
}

}  // namespace sycl
