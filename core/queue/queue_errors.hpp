#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <sycl/exception.hpp>

#include "core/platform/context_impl.hpp"
#include "core/runtime/failure.hpp"
#include "graph/origin.hpp"
#include "graph/placement.hpp"

namespace sycl::detail {

/// A queue's asynchronous errors, and what else its commands need after the queue itself is gone.
class queue_errors final : public sluice::graph::Mailbox, public std::enable_shared_from_this<queue_errors> {
 public:
  /// `graph` is only kept alive.
  queue_errors(std::shared_ptr<context_impl> context, async_handler handler,
               std::shared_ptr<sluice::graph::ArenaGraph> graph = nullptr);
  /// Logs what was never delivered.
  ~queue_errors() override;

  /// Null for a command that no queue submitted.
  static queue_errors* of(const sluice::graph::Command& command);

  const std::shared_ptr<context_impl>& context() const { return context_; }

  void post(const sluice::graph::FailureRef& failure, sluice::graph::Outcome outcome) override;
  void post(const sluice::graph::Mishap& mishap) override;
  /// Delivers it at once if the queue is gone.
  void report(std::exception_ptr error) override;

  /// Passes the errors to the queue's handler, else the context's, else reports them and terminates.
  void deliver();
  /// As deliver, from the queue's destructor: nothing escapes, and without a handler the errors are logged.
  void close();

  void depends_on(Mailbox& other) override;
  /// Delivers for this queue and for every queue that it has depended on, directly or not.
  void deliver_with_dependencies();

 private:
  struct entry {
    std::exception_ptr error;
    sluice::graph::FailureRef failure;
  };

  const async_handler& handler() const { return handler_ ? handler_ : context_->handler(); }
  std::vector<std::exception_ptr> take();
  void deliver_quietly();

  const std::shared_ptr<context_impl> context_;
  const async_handler handler_;
  const std::shared_ptr<sluice::graph::ArenaGraph> graph_;
  const std::uint64_t number_;

  std::atomic<bool> closed_{false};
  std::mutex mutex_;
  std::vector<entry> entries_;
  std::vector<std::weak_ptr<queue_errors>> upstream_;
};

}  // namespace sycl::detail
