#include <sycl/detail/embedding.hpp>

#include "core/queue/queue_impl.hpp"
#include "core/runtime/runtime.hpp"
#include "core/storage/memory_object.hpp"
#include "graph/helper.hpp"

namespace sycl::detail {

namespace graph = sluice::graph;

namespace {

class notification final : public graph::Work {
 public:
  explicit notification(std::function<void()> notify) : notify_(std::move(notify)) {}
  void run(sluice::backend::Stream*) override {
    if (sluice::Checker* checker = sluice::checker()) checker->synchronize();
    notify_();
  }

 private:
  std::function<void()> notify_;
};

struct gate_work final : graph::Work {
  void run(sluice::backend::Stream*) override {}
  void describe(graph::Description& description) const override { description.name = "gate"; }
};

}  // namespace

event make_gate(source_location where) {
  sluice::start_runtime();
  graph::CommandRef command = graph::Command::create(graph::CommandKind::empty, to_graph(where), nullptr);
  command->emplace_work<gate_work>();
  command->hold();
  sluice::check_submission(*command, {});
  command->announce();
  command->arm();
  return event_of(std::move(command));
}

void open_gate(const event& gate) { command_of(gate)->release_hold(); }

event join_events(const std::vector<event>& events) {
  std::vector<graph::CommandRef> commands;
  for (const event& each : events) {
    if (command_of(each)) check_not_recorded(*commands.emplace_back(*command_of(each)));
  }
  graph::CommandRef all = graph::Command::create(graph::CommandKind::empty, {}, nullptr);
  sluice::check_submission(*all, {.dependencies = commands});
  for (const graph::CommandRef& command : commands) all->listen_to(*command, graph::Port::ended);
  all->arm();
  return event_of(std::move(all));
}

void when_complete(const event& awaited, std::function<void()> notify) {
  graph::Command* command = command_of(awaited);
  if (!command) return notification(std::move(notify)).run(nullptr);
  check_not_recorded(*command);
  const graph::CommandRef listener = graph::Command::create(graph::CommandKind::empty, {}, nullptr);
  listener->emplace_work<notification>(std::move(notify));
  sluice::check_submission(*listener, {.follows = command});
  listener->listen_to(*command, graph::Port::ended);
  listener->arm();
}

void help_when_idle(const event& awaited) {
  graph::Command* command = command_of(awaited);
  if (command && command->graph()) graph::Helper::enqueue_for(*command);
}

void shut_down() { sluice::shut_down(); }

}  // namespace sycl::detail
