#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "backends/tbb/host_launch.hpp"
#include "graph/checker.hpp"
#include "graph/observer.hpp"
#include "memory/record.hpp"

namespace sluice {

/// What the SYCL classes tell the checker, which is the library in core/checker.
class Checker : public graph::Checker {
 public:
  /// What the checker needs of the graph and the memory records, whose symbols the runtime does not export.
  class Runtime {
   public:
    virtual std::string label_of(graph::Command& command) const = 0;
    virtual std::string label_of(const memory::Record& record) const = 0;
    virtual memory::RangeSet ranges_of(const memory::Box& box) const = 0;
    virtual void attach(graph::Command& command, std::shared_ptr<Notes> notes) const = 0;
    /// Worklist::destroy.
    virtual void destroy(graph::Work& work, graph::Command& command) const = 0;
    virtual graph::Observer* observer() const = 0;

   protected:
    ~Runtime() = default;
  };

  /// Every command follows the latest of its queue that `leads`.
  enum class QueueOrder {
    /// In an out-of-order queue; and a step of a replay, which does not lead the replay's other steps.
    none,
    leads,
    /// It also follows all that the queue has had.
    barrier,
  };

  /// All that the program has asked a command to wait for.
  struct Order {
    std::span<const memory::Requirement> requirements = {};
    std::span<const graph::CommandRef> dependencies = {};
    graph::Command* follows = nullptr;
    /// What the queue keeps for the checker, if the command has a queue.
    std::shared_ptr<Notes>* queue = nullptr;
    QueueOrder queue_order = QueueOrder::none;
  };
  /// Held while a command gets its edges, so that the checker and the graph see submissions in one order.
  using Turn = std::unique_lock<std::recursive_mutex>;

  virtual Turn take_turn() = 0;
  /// Before the command is armed.
  virtual void submitted(graph::Command& command, const Order& order) = 0;
  /// Lets an armed command end, unless it seems to wait for the caller. That gives the caller no order; it
  /// makes commands run in the same sequence on every run.
  virtual void let_run(graph::Command& command) = 0;

  using graph::Checker::waited_for;
  virtual void waited_for_queue(const std::shared_ptr<Notes>& queue) = 0;
  virtual void waited_for_memory(graph::MemoryId memory) = 0;
  virtual void waited_for_all() = 0;
  /// The calling thread may be about to tell any other how far it has got.
  virtual void synchronize() = 0;

  virtual void memory_created(const memory::Record& record, bool initialized) = 0;
  /// Null if there is no room.
  virtual std::byte* allocate_usm(backend::UsmKind kind, std::size_t bytes, std::size_t alignment) = 0;
  /// Whether what the program has not waited for is a race. A memory pool frees only what is idle.
  enum class Freeing { by_application, by_pool };
  /// False if the memory is not from allocate_usm.
  virtual bool free_usm(const std::byte* begin, Freeing freeing) = 0;
  /// A memory pool gives out USM whose earlier users it has seen to.
  virtual void reuse_usm(std::span<const std::byte> block) = 0;
  /// The line from which the application has called SYCL.
  virtual graph::SourceLocation caller() = 0;

  // From a command's work.

  virtual void run_kernel(sycl::detail::kernel_form form, backend::HostLaunch& launch,
                          const std::function<void()>& run) = 0;
  virtual void check(const backend::Copy& copy) = 0;
  virtual void check(const backend::Fill& fill) = 0;

 protected:
  ~Checker() = default;
};

inline Checker* checker() { return static_cast<Checker*>(graph::checker()); }
const Checker::Runtime& install_checker(Checker& checker);

/// Tells the checker, if there is one, of a command that is about to get its edges.
inline Checker::Turn check_submission(graph::Command& command, const Checker::Order& order) {
  Checker* const active = checker();
  if (!active) [[likely]]
    return {};
  Checker::Turn turn = active->take_turn();
  active->submitted(command, order);
  return turn;
}

}  // namespace sluice
