// Order between a queue's commands and what the application enqueues on its native queue by itself.

#include <algorithm>

#include "core/queue/queue_impl.hpp"
#include "graph/wait.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

namespace {

/// Ends after what the application has enqueued on the native queue by itself.
struct native_fence final : graph::Work {
  void run(sluice::backend::Stream* stream) override { stream->note_native_work(); }
  void describe(graph::Description& description) const override { description.name = "native work"; }
};

graph::CommandRef announce_fence(queue_impl& queue, graph::SourceLocation where) {
  graph::CommandRef fence = queue.create(graph::CommandKind::empty, where);
  fence->emplace_work<native_fence>();
  queue.route(*fence, graph::Traffic::native);
  fence->announce();
  return fence;
}

/// Whether a command waits for no code of the application's and for no other device. The search looks at so
/// many commands at most, and then says no.
bool waits_only_for_runtime(graph::Command& command, const sluice::backend::Context& context, int& budget) {
  return std::ranges::all_of(command.predecessors(), [&](const graph::Predecessor& edge) {
    graph::Command& before = *edge.command;
    if (before.ended()) return true;
    const bool is_here = before.route() == graph::Route::device && before.launch().context == &context;
    const bool manages_memory = before.kind() == graph::CommandKind::alloca_ ||
                                before.kind() == graph::CommandKind::linked_alloca ||
                                before.kind() == graph::CommandKind::release;
    if (!is_here && !manages_memory && before.route() != graph::Route::in_place) return false;
    --budget;
    return budget > 0 && waits_only_for_runtime(before, context, budget);
  });
}

}  // namespace

void queue_impl::route_marker(graph::Command& command) {
  if (!lanes_) return;
  // There it follows the application's own work too.
  if (lanes_->home_is_shared() && !command.work()) command.emplace_work<native_fence>();
  route(command, lanes_->home_is_shared() ? graph::Traffic::native : graph::Traffic::compute);
}

void queue_impl::give_native_queue() {
  lanes_->share_home();
  // A host task or a native command is ordered as it is, and later commands wait for it.
  if (graph::Command::current()) return;
  native_queue_given_.store(true, std::memory_order_relaxed);

  std::vector<graph::NodeRef> earlier;
  collect_unfinished(earlier);
  const std::shared_ptr<graph::Lane> home = lanes_->home();
  std::erase_if(earlier, [&](const graph::NodeRef& command) {
    // The caller may be the one to destroy a host accessor.
    return command->is_held_up() || (command->reached(graph::Port::begun) && command->lane() == home.get());
  });
  if (earlier.empty()) return;

  const graph::CommandRef fence = announce_fence(*this, {});
  for (const graph::NodeRef& command : earlier)
    fence->depend_on(*command, {.cause = graph::EdgeReason::Cause::queue_order}, graph::OnFailure::run);
  fence->arm();
  {
    sluice::memory::PendingSet::Dropped dropped;
    shard& own = own_shard();
    const std::lock_guard lock(own.lock);
    own.pending.add(*fence, dropped);
  }
  note_submission();
  graph::wait_quietly(*fence, graph::Port::begun);
}

void queue_impl::await_issue(graph::Command& command) const {
  if (command.route() != graph::Route::device || command.recorded() || graph::Command::current()) return;
  int budget = 64;
  if ((in_order_ || command.launch().traffic == graph::Traffic::native) &&
      waits_only_for_runtime(command, lanes_->context(), budget))
    graph::wait_quietly(command, graph::Port::begun);
}

void queue_impl::wait_for_native_work(graph::SourceLocation where) {
  const graph::CommandRef fence = announce_fence(*this, where);
  fence->arm();
  graph::wait_quietly(*fence);
}

}  // namespace sycl::detail
