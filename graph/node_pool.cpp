#include "graph/node_pool.hpp"

#include <mutex>
#include <vector>

#include "graph/flow_node.hpp"

namespace sluice::graph {
namespace {

constexpr std::size_t batch_size = 64;
constexpr std::size_t depot_batches = 128;

}  // namespace

class NodePool::Depot {
 public:
  static Depot& instance() {
    static Depot& depot = *new Depot;
    return depot;
  }

  [[gnu::noinline]] Batch take() {
    const std::lock_guard lock(lock_);
    if (batches_.empty()) return {};
    const Batch batch = batches_.back();
    batches_.pop_back();
    return batch;
  }

  [[gnu::noinline]] void give(Batch batch) {
    if (batch.size == 0) return;
    {
      const std::lock_guard lock(lock_);
      if (batches_.size() < depot_batches) return batches_.push_back(batch);
    }
    while (batch.first) delete_flow_node(*std::exchange(batch.first, batch.first->next_));
  }

 private:
  SpinLock lock_;
  std::vector<Batch> batches_;
};

/// Trivially destructible, as static objects free commands after their thread's destructors have run.
struct NodePool::Cache {
  enum class State { fresh, open, closed };

  static Cache& of_this_thread() {
    static thread_local Cache cache;
    if (cache.state == State::fresh) [[unlikely]] {
      static thread_local const Closer closer{cache};
      cache.state = State::open;
    }
    return cache;
  }

  [[gnu::noinline]] void flush() {
    Depot::instance().give(std::exchange(current, {}));
    Depot::instance().give(std::exchange(spare, {}));
  }

  struct Closer {
    Cache& cache;
    ~Closer() {
      cache.flush();
      cache.state = State::closed;
    }
  };

  Batch current;
  Batch spare;
  State state = State::fresh;
};

Command& NodePool::take() {
  Cache& cache = Cache::of_this_thread();
  if (cache.current.size == 0) {
    cache.current = cache.spare.size != 0 ? std::exchange(cache.spare, {}) : Depot::instance().take();
  }
  Command* command = cache.current.first;
  if (command) {
    cache.current = {command->next_, cache.current.size - 1};
    // A worker had these last, and a submission's time is long enough to get them back.
    if (const Command* next = command->next_) {
      next->prefetch_room();
      if (next->next_) next->next_->prefetch_all();
    }
  } else {
    command = &new_flow_node();
  }
  if (cache.state == Cache::State::closed) cache.flush();
  attach_flow_node(*command);
  return *command;
}

void NodePool::give_back(Command& command) {
  Cache& cache = Cache::of_this_thread();
  if (cache.current.size == batch_size) {
    Depot::instance().give(std::exchange(cache.spare, std::exchange(cache.current, {})));
  }
  command.next_ = cache.current.first;
  cache.current = {&command, cache.current.size + 1};
  if (cache.state == Cache::State::closed) cache.flush();
}

}  // namespace sluice::graph
