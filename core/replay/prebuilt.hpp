#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "graph/placement.hpp"

namespace sycl::detail {

/// Steps with a fixed order among them, as a flow graph that is built once and run many times. Each chain
/// of steps is one node.
class prebuilt_graph {
 public:
  /// For each step, the earlier steps that it follows.
  using step_order = std::vector<std::vector<std::size_t>>;

  prebuilt_graph(const step_order& order, std::function<void(std::size_t step)> run_step);
  prebuilt_graph(const prebuilt_graph&) = delete;
  prebuilt_graph& operator=(const prebuilt_graph&) = delete;
  ~prebuilt_graph();

  /// From a command of the graph `in`, one call at a time. After a step has thrown, no further one starts,
  /// and this throws the same.
  void run(sluice::graph::ArenaGraph& in);

  /// For a shutdown: every flow graph goes, and is built again when it is next run.
  static void release_all();

 private:
  struct step_chain {
    std::vector<std::size_t> steps;
    std::vector<std::size_t> after;
    bool last = true;
  };
  class flow_instance;

  void release();

  std::vector<step_chain> chains_;
  std::function<void(std::size_t)> run_step_;
  std::weak_ptr<sluice::graph::ArenaGraph> built_for_;
  std::shared_ptr<flow_instance> instance_;
};

}  // namespace sycl::detail
