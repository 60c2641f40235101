#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <sycl/queue.hpp>

/// Recording commands once and replaying them, as in the extension sycl_ext_oneapi_graph.
namespace sycl {

namespace detail {
class recorded_node;
class recorded_graph;
class executable_graph;

template <property_key Key>
using graph_property = property_base<Key, property_owner::graph>;
}  // namespace detail

namespace ext::oneapi::experimental {

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  host_task,
  ext_oneapi_barrier,
  async_malloc,
  async_free
};

class node : public sycl::detail::shared_handle<node, sycl::detail::recorded_node> {
 public:
  node_type get_type() const;
  std::vector<node> get_predecessors() const;
  std::vector<node> get_successors() const;

  /// errc::invalid unless a recording queue returned the event.
  static node get_node_from_event(event recorded);

 private:
  friend sycl::detail::impl_access;
  explicit node(std::shared_ptr<sycl::detail::recorded_node> impl) noexcept : handle(std::move(impl)) {}
};

namespace property {
namespace graph {
/// Leaves the search for cycles to finalize.
struct no_cycle_check : sycl::detail::graph_property<sycl::detail::property_key::graph_no_cycle_check> {};
/// Changes nothing: buffers need no promise, since a replay that would use a destroyed one is refused.
struct assume_buffer_outlives_graph
    : sycl::detail::graph_property<sycl::detail::property_key::graph_buffers_outlive> {};
/// Changes nothing: a replay is profiled if its queue is.
struct enable_profiling : sycl::detail::graph_property<sycl::detail::property_key::graph_enable_profiling> {};
}  // namespace graph

namespace node {
struct depends_on : sycl::detail::property_base<sycl::detail::property_key::node_depends_on,
                                                sycl::detail::property_owner::graph_node> {
  template <typename... Nodes, std::enable_if_t<(std::is_same_v<Nodes, experimental::node> && ...), int> = 0>
  depends_on(Nodes... earlier) : nodes{earlier...} {}

  std::vector<experimental::node> nodes;
};
struct depends_on_all_leaves
    : sycl::detail::property_base<sycl::detail::property_key::node_depends_on_all_leaves,
                                  sycl::detail::property_owner::graph_node> {};
}  // namespace node
}  // namespace property

template <>
class command_graph<graph_state::executable>
    : public sycl::detail::shared_handle<command_graph<graph_state::executable>,
                                         sycl::detail::executable_graph> {
  friend sycl::detail::impl_access;
  explicit command_graph(std::shared_ptr<sycl::detail::executable_graph> impl) noexcept
      : handle(std::move(impl)) {}
};

/// Safe from any thread. When its last copy is destroyed, the queues that record to it go back to executing.
template <>
class command_graph<graph_state::modifiable>
    : public sycl::detail::shared_handle<command_graph<graph_state::modifiable>,
                                         sycl::detail::recorded_graph> {
  using props = const property_list&;
  using location = sycl::detail::source_location;

 public:
  command_graph(const context& ctx, const device& dev, props p = {});
  explicit command_graph(const queue& q, props p = {}) : command_graph(q.get_context(), q.get_device(), p) {}
  explicit command_graph(const device& dev, props p = {}) : command_graph(queue(dev), p) {}

  node add(props p = {}, location where = location::current()) {
    return add([](handler&) {}, p, where);
  }
  template <typename CommandGroup, std::enable_if_t<std::is_invocable_v<CommandGroup&, handler&>, int> = 0>
  node add(CommandGroup function, props p = {}, location where = location::current()) {
    return add(&sycl::detail::call_command_group<CommandGroup>, __builtin_addressof(function), p, where);
  }
  void make_edge(const node& from, const node& to);

  void begin_recording(queue& q, props p = {});
  void begin_recording(const std::vector<queue>& queues, props p = {});
  void end_recording();
  void end_recording(queue& q);
  void end_recording(const std::vector<queue>& queues);

  command_graph<graph_state::executable> finalize(props p = {}) const;

  /// In Graphviz's language; `verbose` adds each node's accessors. The path must end in ".dot".
  void print_graph(const std::string& path, bool verbose = false) const;

  std::vector<node> get_nodes() const;
  std::vector<node> get_root_nodes() const;

 private:
  friend sycl::detail::impl_access;
  explicit command_graph(std::shared_ptr<sycl::detail::recorded_graph> impl) noexcept
      : handle(std::move(impl)) {}

  node add(void (*call)(void* function, handler& group), void* function, props p, location where);
};

command_graph(const context&, const device&, const property_list& = {})
    -> command_graph<graph_state::modifiable>;
command_graph(const queue&, const property_list& = {}) -> command_graph<graph_state::modifiable>;
command_graph(const device&, const property_list& = {}) -> command_graph<graph_state::modifiable>;

}  // namespace ext::oneapi::experimental
}  // namespace sycl

template <>
struct std::hash<sycl::ext::oneapi::experimental::node> : sycl::detail::handle_hash {};
template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>> : sycl::detail::handle_hash {};
