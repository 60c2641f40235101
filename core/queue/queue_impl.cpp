#include "core/queue/queue_impl.hpp"

#include <algorithm>

#include <sycl/detail/embedding.hpp>
#include <sycl/queue.hpp>

#include "core/runtime/errors.hpp"
#include "core/runtime/exit.hpp"
#include "core/runtime/runtime.hpp"
#include "support/thread_number.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;
using graph::EdgeReason;

namespace {

namespace oneapi_property = ext::oneapi::property::queue;
namespace intel_property = ext::intel::property::queue;

template <typename... Exclusive>
void refuse_together(const property_list& properties, std::string_view what) {
  if ((int{properties.has_property<Exclusive>()} + ...) > 1)
    fail(errc::invalid, "a queue takes only one of {}", what);
}

void check_queue_properties(const property_list& properties) {
  refuse_together<oneapi_property::priority_low, oneapi_property::priority_normal,
                  oneapi_property::priority_high>(properties, "the priorities");
  refuse_together<oneapi_property::discard_events, property::queue::enable_profiling>(
      properties, "discard_events and enable_profiling");
  refuse_together<intel_property::immediate_command_list, intel_property::no_immediate_command_list>(
      properties, "immediate_command_list and no_immediate_command_list");
}

template <typename Priority>
Priority priority_in(const property_list& properties, Priority otherwise) {
  if (properties.has_property<oneapi_property::priority_low>()) return Priority::low;
  return properties.has_property<oneapi_property::priority_high>() ? Priority::high : otherwise;
}

sluice::backend::StreamHints hints_in(const property_list& properties) {
  return {priority_in(properties, sluice::backend::StreamHints::Priority::normal),
          properties.has_property<intel_property::no_immediate_command_list>()};
}

graph::Placement placement_of(const device_impl& device, const property_list& properties) {
  graph::Placement placement;
  if (properties.has_property<worker_constraints>()) {
    const auto wanted = properties.get_property<worker_constraints>();
    placement = {wanted.max_concurrency, wanted.numa_node, wanted.core_type, wanted.threads_per_core,
                 static_cast<graph::Placement::Priority>(wanted.priority)};
  }
  placement.priority = priority_in(properties, placement.priority);
  if (const auto& part = device.part()) {
    placement.owner = &device;
    if (part->numa_node >= 0) placement.numa_node = part->numa_node;
    const auto units = static_cast<int>(part->compute_units);
    placement.concurrency = placement.concurrency > 0 ? std::min(placement.concurrency, units) : units;
  }
  return placement;
}

void keep_queue_order(graph::Command& earlier, graph::Command& later) {
  later.depend_on(earlier, {.cause = EdgeReason::Cause::queue_order},
                  graph::OnFailure::skip_unless_acknowledged);
}

}  // namespace

queue_impl::queue_impl(std::shared_ptr<context_impl> context, device_impl& device, async_handler handler,
                       property_list properties, std::unique_ptr<sluice::backend::Stream> adopted)
    : device_(device),
      properties_(std::move(properties)),
      in_order_(properties_.has_property<property::queue::in_order>()),
      profiling_(properties_.has_property<property::queue::enable_profiling>()),
      discards_events_(properties_.has_property<oneapi_property::discard_events>()) {
  check_queue_properties(properties_);
  if (!context->contains(device))
    fail(errc::invalid, "{} is not in the context given for a queue", device.label());
  const bool dedicated = properties_.has_property<dedicated_arena>();
  const bool constrained = properties_.has_property<worker_constraints>();
  if (dedicated && constrained) fail(errc::invalid, "a queue takes an arena or constraints, not both");
  if ((dedicated || constrained) && !device.is_tbb()) {
    fail(errc::invalid, "only a queue on the TBB device can be placed on TBB's workers, not one on {}",
         device.label());
  }

  std::shared_ptr<graph::ArenaGraph> arena_graph;
  if (dedicated) {
    arena_graph = graph::graph_in(properties_.get_property<dedicated_arena>().enter);
  } else if (device.is_tbb()) {
    arena_graph = graph::graph_for(placement_of(device, properties_));
  } else {
    if (sluice::was_started_before_fork()) {
      fail(errc::runtime,
           "{} cannot be used in a child of fork, which lacks its driver's threads: use the TBB device, or "
           "fork before the first use of SYCL",
           device.label());
    }
    using policy = graph::LaneSet::Policy;
    using timing = sluice::backend::StreamTiming;
    site_ = context->site_of(device);
    context->native()->expect_work_on(device.native());
    // Among several GPUs, a rank may make a default queue before it picks its own.
    if (context->devices().size() == 1) {
      context->build_ahead_on(device);
      site();
    }
    lanes_ = adopted ? std::make_shared<graph::LaneSet>(context->native(), std::move(adopted))
                     : std::make_shared<graph::LaneSet>(
                           context->native(), device.native(), in_order_ ? policy::single : policy::spread,
                           profiling_ ? timing::on : timing::off, hints_in(properties_));
  }
  graph_ = arena_graph.get();
  errors_ = std::make_shared<queue_errors>(std::move(context), std::move(handler), std::move(arena_graph));
  sluice::drain_at_exit(device.kind());
}

sluice::memory::Site* queue_impl::site() const {
  // Opens the device now, before a submission holds any lock.
  if (site_) translating_errors([&] { site_->budget(); });
  return site_.get();
}

queue_impl::~queue_impl() {
  orphan_commands();
  errors_->close();
  for (std::atomic<shard*>& each : shards_) delete each.load();
}

queue_impl::shard& queue_impl::own_shard() {
  std::atomic<shard*>& slot = shards_[in_order_ ? 0 : sluice::thread_number() % shards_.size()];
  shard* existing = slot.load(std::memory_order_acquire);
  return existing ? *existing : open_shard(slot);
}

[[gnu::noinline]] queue_impl::shard& queue_impl::open_shard(std::atomic<shard*>& slot) {
  auto made = std::make_unique<shard>();
  made->origin = new graph::Origin(errors_);
  const std::lock_guard lock(barrier_mutex_);
  made->last = barrier_;
  shard* existing = nullptr;
  return slot.compare_exchange_strong(existing, made.get()) ? *made.release() : *existing;
}

[[gnu::flatten]] graph::CommandRef queue_impl::create(graph::CommandKind kind, graph::SourceLocation where) {
  graph::CommandRef command = graph::Command::create(kind, where, own_shard().origin.get());
  if (profiling_) command->enable_profiling();
  return command;
}

void queue_impl::route(graph::Command& command, graph::Traffic traffic) {
  // A checked command must start though every worker may be waiting in submit.
  if (graph_) return sluice::checker() ? command.run_on_pool() : command.run_on(*graph_);
  command.run_on(lanes_, traffic);
}

[[gnu::flatten]] void queue_impl::submit(graph::Command& command,
                                         std::span<const sluice::memory::Requirement> requirements,
                                         std::span<const graph::CommandRef> dependencies) {
  const sluice::ObservedSubmission observed(graph::SubmissionKind::command_group);
  sluice::memory::Submission submission(command.origin(), command.where());
  const auto turn = sluice::check_submission(command, order_of(requirements, dependencies));
  enter(command, requirements, dependencies, submission);
}

void queue_impl::enter(graph::Command& command, std::span<const sluice::memory::Requirement> requirements,
                       std::span<const graph::CommandRef> dependencies,
                       sluice::memory::Submission& submission, graph::Command* follows) {
  shard& own = own_shard();
  // Held around the records too: an in-order queue's order and theirs must agree.
  std::unique_lock lock(own.lock);
  connect(own, command, requirements, dependencies, submission, follows);
  lock.unlock();
  note_submission();
}

void queue_impl::connect(shard& own, graph::Command& command,
                         std::span<const sluice::memory::Requirement> requirements,
                         std::span<const graph::CommandRef> dependencies,
                         sluice::memory::Submission& submission, graph::Command* follows) {
  sluice::memory::Record::submit(command, requirements, submission);

  for (const graph::CommandRef& dependency : dependencies) {
    command.depend_on(*dependency, {.cause = EdgeReason::Cause::event}, graph::OnFailure::skip);
  }
  if (follows) command.depend_on(*follows, {.cause = EdgeReason::Cause::queue_order}, graph::OnFailure::run);
  if (own.last) keep_queue_order(*own.last, command);
  if (in_order_) submission.replace(own.last, graph::CommandRef(command));
  // A transfer on another lane can be seen to end, or to fail, later than the command that needed it.
  for (const graph::NodeRef& entered : submission.entered()) {
    if (entered.get() != &command && entered->route() == graph::Route::device)
      own.pending.add(*entered, submission.dropped());
  }
  own.pending.add(command, submission.dropped());
}

void queue_impl::submit_barrier(graph::Command& command,
                                std::span<const sluice::memory::Requirement> requirements,
                                std::span<const graph::CommandRef> dependencies, barrier_scope scope) {
  if (in_order_) return submit(command, requirements, dependencies);
  const sluice::ObservedSubmission observed(graph::SubmissionKind::command_group);
  sluice::memory::Submission submission(command.origin(), command.where());
  shard& own = own_shard();
  {
    using order = sluice::Checker::QueueOrder;
    sluice::Checker::Order asked = order_of(requirements, dependencies);
    asked.queue_order = scope == barrier_scope::nothing_more ? order::leads : order::barrier;
    const auto turn = sluice::check_submission(command, asked);
    const std::lock_guard one_at_a_time(barrier_mutex_);
    // All at once: a command that got in between could be both before the barrier and, by its data, after it.
    boost::container::small_vector<shard*, 4> open;
    boost::container::small_vector<std::unique_lock<tbb::spin_mutex>, 4> locks;
    for (const std::atomic<shard*>& slot : shards_) {
      if (shard* each = slot.load()) locks.emplace_back(open.emplace_back(each)->lock);
    }
    connect(own, command, requirements, dependencies, submission, nullptr);
    for (shard* each : open) {
      submission.replace(each->last, graph::CommandRef(command));
      if (scope == barrier_scope::nothing_more || each->pending.empty()) continue;
      for (auto next = each->pending.end(); next != each->pending.begin(); --next) {
        const graph::NodeRef& earlier = *std::prev(next);
        if (earlier.get() == each->behind_barrier.get()) break;
        keep_queue_order(*earlier, command);
      }
      if (each->behind_barrier) submission.dropped().push_back(std::move(each->behind_barrier));
      each->behind_barrier = *std::prev(each->pending.end());
    }
    submission.replace(barrier_, graph::CommandRef(command));
  }
  note_submission();
}

void queue_impl::collect_unfinished(std::vector<graph::NodeRef>& commands) {
  for (std::atomic<shard*>& slot : shards_) {
    shard* each = slot.load();
    if (!each) continue;
    sluice::memory::PendingSet::Dropped dropped;
    const std::lock_guard lock(each->lock);
    each->pending.sweep(dropped);
    commands.insert(commands.end(), each->pending.begin(), each->pending.end());
  }
}

bool queue_impl::begin_recording(std::weak_ptr<recorder> graph) {
  const std::lock_guard lock(recording_mutex_);
  if (!recording_.expired()) return false;
  recording_ = std::move(graph);
  may_be_recording_.store(true, std::memory_order_release);
  return true;
}

void queue_impl::end_recording() {
  const std::lock_guard lock(recording_mutex_);
  recording_.reset();
  may_be_recording_.store(false, std::memory_order_release);
}

bool queue_impl::is_empty() {
  std::vector<graph::NodeRef> commands;
  collect_unfinished(commands);
  if (!std::all_of(commands.rbegin(), commands.rend(), [](const auto& command) { return command->poll(); }))
    return false;
  if (sluice::Checker* checker = sluice::checker()) checker->waited_for_queue(checker_notes_);
  return true;
}

void queue_impl::wait(graph::SourceLocation where) {
  if (recording()) fail(errc::invalid, "a queue cannot be waited for while it is recording to a graph");
  std::vector<graph::NodeRef> commands;
  collect_unfinished(commands);
  wait_or_throw(commands, {.kind = graph::WaitKind::queue, .where = where});
  if (sluice::Checker* checker = sluice::checker()) checker->waited_for_queue(checker_notes_);
  if (lanes_ && lanes_->home_is_shared()) wait_for_native_work(where);
  if (commands.empty()) return;
  std::vector<graph::NodeRef> submitted_since;
  collect_unfinished(submitted_since);  // Lets go of those that were waited for.
}

}  // namespace sycl::detail
