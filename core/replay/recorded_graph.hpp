#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "core/replay/executable_graph.hpp"

namespace sycl::detail {

/// Its edges are guarded by its graph's lock.
class recorded_node {
 public:
  /// For messages.
  std::string label() const;

  std::weak_ptr<recorded_graph> graph;
  std::size_t index = 0;
  ext::oneapi::experimental::node_type type = ext::oneapi::experimental::node_type::empty;
  /// For a subgraph, an empty command that only stands for it.
  std::shared_ptr<step> action;
  std::shared_ptr<executable_graph> subgraph;
  std::vector<std::size_t> predecessors;
  std::vector<std::size_t> successors;
};

/// A modifiable graph. Edges come from make_edge, from events, from in-order queues and from accessors.
class recorded_graph final : public recorder, public std::enable_shared_from_this<recorded_graph> {
 public:
  using node_pointer = std::shared_ptr<recorded_node>;

  recorded_graph(const context& ctx, const device& dev, bool checks_cycles);
  recorded_graph(const recorded_graph&) = delete;
  recorded_graph& operator=(const recorded_graph&) = delete;
  ~recorded_graph();

  /// What explicit nodes are made on; nothing is ever submitted to it.
  queue_impl& own_queue() const { return *own_queue_; }

  void add(command_group& group, sluice::graph::CommandRef command, std::shared_ptr<replayable> replayed,
           std::span<const sluice::graph::CommandRef> dependencies) override;
  /// Adds a command group of own_queue(), after `earlier` and, if asked, after every leaf.
  node_pointer add_explicitly(const std::function<sluice::graph::CommandRef()>& submit,
                              const std::vector<node_pointer>& earlier, bool after_leaves);
  void make_edge(const recorded_node& from, const recorded_node& to);

  void begin_recording(const std::shared_ptr<queue_impl>& queue);
  /// Null ends it for every queue.
  void end_recording(const queue_impl* queue);

  std::shared_ptr<executable_graph> finalize();

  /// A copy of the nodes as they are now.
  std::vector<recorded_node> snapshot();
  std::vector<node_pointer> nodes();
  std::vector<node_pointer> neighbours(const recorded_node& node,
                                       std::vector<std::size_t> recorded_node::* which);

  /// The node that a recorded command is, in whichever graph; or null.
  static node_pointer node_of(const sluice::graph::Command& command);

 private:
  /// Of a run of bytes: the last node to write them, and those that have read them since.
  struct use {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;
  };
  /// By their first bytes. Each reaches to the next.
  using uses = std::map<std::size_t, use>;
  struct recording_queue {
    std::weak_ptr<queue_impl> queue;
    /// What its next node follows: the newest if it is in order, and otherwise the newest barrier.
    std::optional<std::size_t> last;
    /// Those that no barrier waits for yet.
    std::vector<std::size_t> loose;
  };

  void refuse_if_recording(const sluice::memory::Record& record) override;
  void connect(std::size_t from, std::size_t to);
  void connect_by_queue(std::size_t node, const command_group& group, recording_queue& source);
  void connect_by_memory(std::size_t node, const step& action);
  void check_member(const recorded_node& node) const;
  void check_not_recording(const char* operation) const;
  bool reaches(std::size_t from, std::size_t to) const;
  std::vector<std::size_t> topological_order() const;

  const bool checks_cycles_;
  const std::shared_ptr<queue_impl> own_queue_;

  std::recursive_mutex mutex_;
  std::vector<node_pointer> nodes_;
  std::unordered_map<const sluice::graph::Command*, std::size_t> by_command_;
  std::map<sluice::graph::MemoryId, uses> uses_;
  std::set<std::pair<std::size_t, std::size_t>> edges_;
  /// The nodes without successors.
  std::set<std::size_t> leaves_;
  std::map<const queue_impl*, recording_queue> recording_;
};

}  // namespace sycl::detail
