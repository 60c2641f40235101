#include "graph/prebuilt.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <deque>
#include <mutex>
#include <unordered_set>

#include "graph/thread_pool.hpp"

namespace sluice::graph {
namespace {

namespace flow = tbb::flow;

struct Built {
  static Built& instance() {
    static Built& built = *new Built;
    return built;
  }

  std::mutex mutex;
  std::unordered_set<Prebuilt*> graphs;
};

}  // namespace

/// The flow graph, attached to the arena in which it was made.
class Prebuilt::Instance {
 public:
  explicit Instance(const Prebuilt& plan) {
    for (const Chain& chain : plan.chains_) {
      Node& node = nodes_.emplace_back(graph_, [this, &plan, &chain](flow::continue_msg message) {
        run_chain(plan, chain);
        return message;
      });
      for (const std::size_t earlier : chain.after) flow::make_edge(nodes_[earlier], node);
      if (chain.after.empty()) flow::make_edge(start_, node);
      if (chain.last) flow::make_edge(node, finish_);
    }
  }
  ~Instance() { graph_.wait_for_all(); }

  // wait_for_all would leave the isolation, and could take up an unrelated command for any length of time.
  void run() {
    tbb::this_task_arena::isolate([&] {
      tbb::task_group group;
      unfinished_ = group.defer([] {});
      start_.try_put({});
      group.wait();
    });
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  using Node = flow::continue_node<flow::continue_msg>;

  void run_chain(const Prebuilt& plan, const Chain& chain) noexcept {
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
  std::deque<Node> nodes_;
  Node finish_{graph_, [this](flow::continue_msg message) {
                 const tbb::task_handle dropped = std::move(unfinished_);
                 return message;
               }};
  /// A task that never runs: dropping it ends the wait.
  tbb::task_handle unfinished_;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

Prebuilt::Prebuilt(const Order& order, std::function<void(std::size_t)> run_step)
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

Prebuilt::~Prebuilt() {
  const std::lock_guard lock(Built::instance().mutex);
  Built::instance().graphs.erase(this);
  release();
}

// Destroying a flow graph waits in its arena, which this thread may be too busy, or too deep inside, to do.
void Prebuilt::release() {
  built_for_ = nullptr;
  if (instance_) ThreadPool::instance().post([last_reference = std::move(instance_)] {});
}

void Prebuilt::release_all() {
  const std::lock_guard lock(Built::instance().mutex);
  for (Prebuilt* graph : std::exchange(Built::instance().graphs, {})) graph->release();
}

void Prebuilt::run(const Executor& executor) {
  if (chains_.size() == 1) {
    for (const std::size_t step : chains_.front().steps) run_step_(step);
    return;
  }
  if (built_for_ != &executor) {
    const std::lock_guard lock(Built::instance().mutex);
    release();
    instance_ = std::make_shared<Instance>(*this);
    built_for_ = &executor;
    Built::instance().graphs.insert(this);
  }
  instance_->run();
}

}  // namespace sluice::graph
