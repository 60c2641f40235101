#include "core/replay/prebuilt.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <deque>
#include <mutex>
#include <unordered_set>

#include "core/runtime/runtime.hpp"
#include "graph/arena_graph.hpp"
#include "support/per_process.hpp"
#include "support/thread_pool.hpp"

namespace sycl::detail {
namespace {

namespace flow = tbb::flow;

struct built_graphs {
  static built_graphs& instance() { return sluice::per_process<built_graphs>(); }
  built_graphs() { sluice::call_at_shutdown(&prebuilt_graph::release_all); }

  std::mutex mutex;
  std::unordered_set<prebuilt_graph*> graphs;
};

}  // namespace

/// The flow graph, attached to the arena in which it was made.
class prebuilt_graph::flow_instance {
 public:
  explicit flow_instance(const prebuilt_graph& plan) {
    for (const step_chain& chain : plan.chains_) {
      node_type& node = nodes_.emplace_back(graph_, [this, &plan, &chain](flow::continue_msg message) {
        run_chain(plan, chain);
        return message;
      });
      for (const std::size_t earlier : chain.after) flow::make_edge(nodes_[earlier], node);
      if (chain.after.empty()) flow::make_edge(start_, node);
      if (chain.last) flow::make_edge(node, finish_);
    }
  }
  ~flow_instance() { graph_.wait_for_all(); }

  // wait_for_all would leave the isolation, and could take up an unrelated command for any length of time.
  void run() {
    team_ = sluice::Team::current();
    tbb::this_task_arena::isolate([&] {
      tbb::task_group group;
      unfinished_ = group.defer([] {});
      start_.try_put({});
      group.wait();
    });
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  using node_type = flow::continue_node<flow::continue_msg>;

  void run_chain(const prebuilt_graph& plan, const step_chain& chain) noexcept {
    const sluice::Team::Membership member(team_);
    try {
      for (const std::size_t step : chain.steps) {
        if (!failed_.load(std::memory_order_relaxed)) plan.run_step_(step);
      }
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  tbb::task_group_context context_{tbb::task_group_context::isolated, tbb::task_group_context::fp_settings};
  flow::graph graph_{context_};
  flow::broadcast_node<flow::continue_msg> start_{graph_};
  std::deque<node_type> nodes_;
  node_type finish_{graph_, [this](flow::continue_msg message) {
                      const tbb::task_handle dropped = std::move(unfinished_);
                      return message;
                    }};
  /// A task that never runs: dropping it ends the wait.
  tbb::task_handle unfinished_;
  sluice::Team* team_ = nullptr;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

prebuilt_graph::prebuilt_graph(const step_order& order, std::function<void(std::size_t)> run_step)
    : run_step_(std::move(run_step)) {
  std::vector<std::size_t> dependents(order.size());
  for (const auto& earlier_steps : order) {
    for (const std::size_t earlier : earlier_steps) ++dependents[earlier];
  }
  std::vector<std::size_t> chain_of(order.size());
  for (std::size_t step = 0; step < order.size(); ++step) {
    const bool continues = order[step].size() == 1 && dependents[order[step].front()] == 1;
    chain_of[step] = continues ? chain_of[order[step].front()] : chains_.size();
    if (!continues) {
      chains_.emplace_back();
      for (const std::size_t earlier : order[step]) {
        chains_.back().after.push_back(chain_of[earlier]);
        chains_[chain_of[earlier]].last = false;
      }
    }
    chains_[chain_of[step]].steps.push_back(step);
  }
}

prebuilt_graph::~prebuilt_graph() {
  const std::lock_guard lock(built_graphs::instance().mutex);
  built_graphs::instance().graphs.erase(this);
  release();
}

// Destroying a flow graph waits in its arena, which this thread may be too busy, or too deep inside, to do.
void prebuilt_graph::release() {
  built_for_.reset();
  if (instance_) sluice::ThreadPool::instance().post({[last_reference = std::move(instance_)] {}});
}

void prebuilt_graph::release_all() {
  const std::lock_guard lock(built_graphs::instance().mutex);
  for (prebuilt_graph* graph : std::exchange(built_graphs::instance().graphs, {})) graph->release();
}

void prebuilt_graph::run(sluice::graph::ArenaGraph& in) {
  if (chains_.size() == 1) {
    for (const std::size_t step : chains_.front().steps) run_step_(step);
    return;
  }
  if (built_for_.lock().get() != &in) {
    const std::lock_guard lock(built_graphs::instance().mutex);
    release();
    instance_ = std::make_shared<flow_instance>(*this);
    built_for_ = in.weak_from_this();
    built_graphs::instance().graphs.insert(this);
  }
  instance_->run();
}

}  // namespace sycl::detail
