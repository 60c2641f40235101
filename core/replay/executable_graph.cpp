#include "core/replay/executable_graph.hpp"

#include <set>

#include "core/runtime/errors.hpp"
#include "core/runtime/runtime.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

executable_graph::executable_graph(std::shared_ptr<context_impl> context, device_impl& device,
                                   std::vector<ordered_step> steps)
    : context_(std::move(context)), device_(device), steps_(std::move(steps)) {
  std::set<std::weak_ptr<memory_object>, std::owner_less<>> seen;
  for (const ordered_step& each : steps_) {
    for (std::size_t i = 0; each.action && i < each.action->objects().size(); ++i) {
      const std::weak_ptr<memory_object>& object = each.action->objects()[i];
      if (seen.insert(object).second) objects_.push_back({object, each.action->object_labels()[i]});
    }
  }
  const auto pinned = pin_objects();
  stages_ = stage::split(steps_);
}

std::vector<std::shared_ptr<memory_object>> executable_graph::pin_objects() const {
  std::vector<std::shared_ptr<memory_object>> pinned;
  pinned.reserve(objects_.size());
  for (const used_object& each : objects_) {
    pinned.push_back(each.object.lock());
    if (!pinned.back()) fail(errc::invalid, "the graph uses {}, which has been destroyed", each.label);
  }
  return pinned;
}

void executable_graph::check_queue(const queue_impl& queue) const {
  if (&queue.device() != &device_) {
    fail(errc::invalid, "the graph is for {}, and the queue is on {}", device_.label(),
         queue.device().label());
  }
  if (queue.context() != context_) fail(errc::invalid, "the graph and the queue are of different contexts");
}

graph::CommandRef executable_graph::replay(queue_impl& queue, std::span<const graph::CommandRef> dependencies,
                                           graph::SourceLocation where) {
  check_queue(queue);
  const auto pinned = pin_objects();
  // Nothing may be refused once the first stage is in.
  for (std::size_t later = 1; later < stages_.size(); ++later) {
    translating_errors([&] { sluice::memory::Record::check_fit(stages_[later]->requirements()); });
  }
  boost::container::small_vector<graph::CommandRef, 4> commands;
  graph::NodeRef replaced;
  const sluice::ObservedSubmission observed(graph::SubmissionKind::command_group);
  // Arming may run the application's code, so it waits until the lock is released.
  sluice::memory::Submission submission(queue.origin(), where);
  const std::lock_guard lock(mutex_);

  // Under the checker each step is a stage. Those of the device take turns, the same way on every run.
  sluice::Checker* const checker = sluice::checker();
  const auto turn = checker ? checker->take_turn() : sluice::Checker::Turn();
  graph::Command* last_on_device = nullptr;

  const auto submit = [&](graph::CommandRef command,
                          std::span<const sluice::memory::Requirement> requirements,
                          std::span<const graph::CommandRef> after) {
    if (checker) {
      sluice::Checker::Order order = queue.order_of(requirements, after);
      order.follows = previous_.get();
      if (stages_.size() != 1 && commands.size() != stages_.size())
        order.queue_order = sluice::Checker::QueueOrder::none;
      checker->submitted(*command, order);
    }
    translating_errors([&] { queue.enter(*command, requirements, after, submission, previous_.get()); });
    if (checker && command->kind() != graph::CommandKind::host_task) {
      if (last_on_device) command->listen_to(*last_on_device, graph::Port::ended);
      last_on_device = command.get();
    }
    commands.push_back(std::move(command));
  };
  for (const std::unique_ptr<stage>& each : stages_) {
    boost::container::small_vector<graph::CommandRef, 4> after(dependencies.begin(), dependencies.end());
    for (const std::size_t earlier : each->after()) after.push_back(commands[earlier]);
    submit(each->command_for(queue, where, shared_from_this()), each->requirements(),
           {after.data(), after.size()});
  }
  if (stages_.size() != 1) {
    // Not a view of `commands`, which grows.
    const std::vector<graph::CommandRef> stages(commands.begin(), commands.end());
    submit(queue.create(graph::CommandKind::empty, where), {},
           stages.empty() ? dependencies : std::span(stages));
  }
  replaced = std::exchange(previous_, graph::NodeRef(*commands.back()));
  return commands.back();
}

}  // namespace sycl::detail
