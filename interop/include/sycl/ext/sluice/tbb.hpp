#pragma once

// Fits Sluice into an application's own use of TBB. Programs that include this link TBB themselves.

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/detail/embedding.hpp>
#include <sycl/sycl.hpp>

namespace sycl::ext::sluice {

namespace property::queue {

/// Runs a queue's kernels in an arena of the runtime's with these constraints and this priority. The
/// global_control limit still caps its concurrency.
class constraints : public sycl::detail::worker_constraints {
  using arena_priority = ::tbb::task_arena::priority;

 public:
  constraints(const ::tbb::task_arena::constraints& wanted, arena_priority urgency = arena_priority::normal) {
    max_concurrency = wanted.max_concurrency;
    numa_node = wanted.numa_id;
    copy_core_constraints(wanted, 0);
    if (urgency != arena_priority::normal)
      priority = urgency == arena_priority::low ? level::low : level::high;
  }
  explicit constraints(const worker_constraints& stored) : worker_constraints(stored) {}

 private:
  // Older releases of TBB have these two members only as a preview.
  template <typename Constraints>
  auto copy_core_constraints(const Constraints& wanted, int) -> decltype(void(wanted.core_type)) {
    core_type = wanted.core_type;
    threads_per_core = wanted.max_threads_per_core;
  }
  template <typename Constraints>
  void copy_core_constraints(const Constraints&, long) {}
};

/// Runs a queue's kernels in an arena of the application's. The arena must be alive while the queue is
/// constructed.
class arena : public sycl::detail::dedicated_arena {
 public:
  arena(::tbb::task_arena& dedicated) {
    enter = [&dedicated](const std::function<void()>& inside) { dedicated.execute(inside); };
  }
  explicit arena(dedicated_arena stored) : dedicated_arena(std::move(stored)) {}
};

}  // namespace property::queue

/// An event that the application completes. Copies are one gate; when the last is destroyed, it opens.
class gate {
 public:
  explicit gate(sycl::detail::source_location where = sycl::detail::source_location::current())
      : state_(std::make_shared<state>(sycl::detail::make_gate(where))) {}

  event get_event() const { return state_->completion; }

  /// From any thread, any number of times.
  void open() const { state_->open(); }

 private:
  struct state {
    explicit state(event made) : completion(std::move(made)) {}
    ~state() { open(); }

    void open() {
      if (!opened.exchange(true)) sycl::detail::open_gate(completion);
    }

    const event completion;
    std::atomic<bool> opened{false};
  };

  std::shared_ptr<state> state_;
};

/// A gate that is a node of the application's graph: it opens once all its predecessors have signalled it.
class gate_node : public gate, public ::tbb::flow::continue_node<::tbb::flow::continue_msg> {
 public:
  explicit gate_node(::tbb::flow::graph& graph, const gate& opened = gate())
      : gate(opened), continue_node(graph, [opened](const ::tbb::flow::continue_msg&) { opened.open(); }) {}
};

using ::tbb::flow::make_edge;

/// Sends `to` one message when all the events are complete, or at once if they are; no thread waits in
/// between. Its graph's wait_for_all waits for that. A continue_node counts the edge among its predecessors,
/// and may run as soon as it is made: make its other edges first. A node that rejects the message loses it.
inline void make_edge(const std::vector<event>& from, ::tbb::flow::receiver<::tbb::flow::continue_msg>& to) {
  using receiver = ::tbb::flow::receiver<::tbb::flow::continue_msg>;
  struct probe : receiver {
    using receiver::graph_reference;
    using receiver::is_continue_receiver;
  };
  // The application's TBB may be another release than the runtime's, so this sender is made of its own.
  struct completion final : ::tbb::flow::sender<::tbb::flow::continue_msg> {
    bool register_successor(receiver& successor) override {
      if ((successor.*&probe::is_continue_receiver)()) register_predecessor(successor, *this);
      return true;
    }
    bool remove_successor(receiver&) override { return false; }
  };

  const event all = sycl::detail::join_events(from);
  const auto sender = std::make_shared<completion>();
  ::tbb::flow::graph& graph = (to.*&probe::graph_reference)();
  ::tbb::flow::make_edge(*sender, to);
  graph.reserve_wait();
  sycl::detail::when_complete(all, [sender, &graph, &to] {
    to.try_put({});
    graph.release_wait();
  });
}

inline void make_edge(const event& from, ::tbb::flow::receiver<::tbb::flow::continue_msg>& to) {
  make_edge(std::vector<event>{from}, to);
}

/// A node for the application's flow graph. For each message it submits `command_group(handler, message)`,
/// and sends the message on once that command has ended; no thread waits in between. An error of the command
/// goes to the queue's handler as usual. An exception from submit cancels the graph, like any body's.
template <typename Message>
class submit_node : public ::tbb::flow::async_node<Message, Message> {
  using base = ::tbb::flow::async_node<Message, Message>;
  using location = sycl::detail::source_location;

 public:
  template <typename CommandGroup>
  submit_node(::tbb::flow::graph& graph, queue target, CommandGroup command_group,
              location where = location::current())
      : submit_node(graph, ::tbb::flow::unlimited, std::move(target), std::move(command_group), where) {}

  /// `concurrency` limits the submissions under way, not the commands: tbb::flow::serial keeps their order.
  template <typename CommandGroup>
  submit_node(::tbb::flow::graph& graph, std::size_t concurrency, queue target, CommandGroup command_group,
              location where = location::current())
      : base(
            graph, concurrency,
            [target, command_group, where](const Message& message,
                                           typename base::gateway_type& gateway) mutable {
              const event done = target.submit([&](handler& group) { command_group(group, message); }, where);
              gateway.reserve_wait();
              sycl::detail::when_complete(done, [&gateway, kept = std::optional<Message>(message)]() mutable {
                gateway.try_put(*kept);
                kept.reset();  // The graph may be gone straight after the release.
                gateway.release_wait();
              });
              sycl::detail::help_when_idle(done);
            }) {}
};

/// Waits for all submitted work, ends the runtime's threads and lets go of TBB's scheduler, so that
/// tbb::finalize can succeed. No other thread may use SYCL meanwhile. SYCL objects stay valid, and the next
/// command starts the runtime again.
inline void shutdown() { sycl::detail::shut_down(); }

}  // namespace sycl::ext::sluice
