#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace sluice::graph {

class Executor;

/// Steps with a fixed order among them, as a flow graph that is built once and run many times. Each chain
/// of steps is one node.
class Prebuilt {
 public:
  /// For each step, the earlier steps that it follows.
  using Order = std::vector<std::vector<std::size_t>>;

  Prebuilt(const Order& order, std::function<void(std::size_t step)> run_step);
  Prebuilt(const Prebuilt&) = delete;
  Prebuilt& operator=(const Prebuilt&) = delete;
  ~Prebuilt();

  /// From a command on `executor`, one call at a time. After a step has thrown, no further one starts, and
  /// this throws the same.
  void run(const Executor& executor);

  /// For a shutdown: every flow graph goes, and is built again when it is next run.
  static void release_all();

 private:
  struct Chain {
    std::vector<std::size_t> steps;
    std::vector<std::size_t> after;
    bool last = true;
  };
  class Instance;

  void release();

  std::vector<Chain> chains_;
  std::function<void(std::size_t)> run_step_;
  const Executor* built_for_ = nullptr;
  std::shared_ptr<Instance> instance_;
};

}  // namespace sluice::graph
