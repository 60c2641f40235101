#include "graph/wait.hpp"

#include <algorithm>

#include "graph/diagnosis.hpp"
#include "graph/executor.hpp"
#include "graph/lane.hpp"
#include "graph/waiter.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/thread_number.hpp"

namespace sluice::graph {
namespace {

constexpr std::chrono::seconds patience{5};

/// Granted accessors by the thread that made them. Threads may share a count: it only spares a search.
std::atomic<int>& granted_accessors(unsigned thread) {
  struct alignas(64) Count {
    std::atomic<int> value;
  };
  static Count counts[64];
  return counts[thread % std::size(counts)].value;
}

std::string publish(const Blockage& blockage) {
  if (Observer* watcher = observer()) {
    std::vector<CommandId> ids;
    ids.reserve(blockage.chain.size());
    for (const CommandRef& command : blockage.chain) ids.push_back(command->id());
    watcher->wait_blocked(ids);
  }
  return blockage.report();
}

void check_for_blockage(std::span<const PassiveRef> commands, const WaitRequest& request) {
  if (throws_on_block()) {
    const std::optional<Blockage> blockage = find_blockage(commands, std::nullopt);
    if (!blockage) return;
    if (request.kind != WaitKind::destructor) throw BlockedWait(publish(*blockage));
    return log::error("in a destructor, {}", publish(*blockage));
  }

  const unsigned self = thread_number();
  if (granted_accessors(self).load(std::memory_order_relaxed) == 0) return;
  std::optional<Blockage> blockage = find_blockage(commands, self);
  if (!blockage) return;
  // The accessor may have been handed to another thread, so this is not yet a deadlock.
  Waiter waiter(*blockage->chain.front(), Port::ended, nullptr);
  if (!waiter.sleep(patience)) {
    log::warning("after {} seconds, {}", patience.count(), publish(*blockage));
    waiter.sleep();
  }
}

class ObservedWait {
 public:
  ObservedWait(std::span<const PassiveRef> commands, const WaitRequest& request)
      : watcher_(observer()), kind_(request.kind) {
    if (!watcher_) return;
    if (kind_ != WaitKind::queue && !commands.empty()) command_ = commands.back()->id();
    watcher_->wait_began(kind_, command_, request.where);
  }
  ~ObservedWait() {
    if (watcher_) watcher_->wait_ended(kind_, command_);
  }

 private:
  Observer* watcher_;
  WaitKind kind_;
  CommandId command_{};
};

void help_until(Command& command, Port port, const Mailbox* queue) {
  if (command.reached(port)) return;
  Waiter waiter(command, port, queue);
  if (Executor* executor = command.executor()) executor->help(waiter);
  waiter.sleep();
}

}  // namespace

bool throws_on_block() {
  static const bool enabled = environment_flag("SYCL_THROW_ON_BLOCK");
  return enabled;
}

void wait_quietly(Command& command, Port port, const Mailbox* queue) {
  if (command.route() == Route::held && port == Port::begun) {
    for (const Predecessor& edge : command.predecessors()) {
      if (edge.command->route() == Route::device) wait_quietly(*edge.command);
    }
  }
  if (command.route() == Route::device && port == Port::ended) {
    help_until(command, Port::begun, queue);
    if (command.phase() == Phase::begun) command.lane()->wait(command);
  }
  help_until(command, port, queue);
}

void wait(std::span<const PassiveRef> commands, const WaitRequest& request) {
  const ObservedWait observed(commands, request);
  const auto reached = [&](const PassiveRef& command) { return command->reached(request.port); };
  // The newest first: by the time that it is done, most of the others are.
  auto next = std::find_if_not(commands.rbegin(), commands.rend(), reached);
  if (next == commands.rend()) return;
  check_for_blockage(commands, request);
  for (; next != commands.rend(); ++next) {
    if (!reached(*next)) wait_quietly(**next, request.port, request.queue);
  }
}

void wait(Command& command, const WaitRequest& request) {
  const PassiveRef only(command);
  wait({&only, 1}, request);
}

AccessorHold::AccessorHold() : holder_(thread_number()) {}

AccessorHold::~AccessorHold() {
  if (granted_) granted_accessors(holder_).fetch_sub(1, std::memory_order_relaxed);
}

void AccessorHold::run(backend::Stream*) {
  granted_ = true;
  granted_accessors(holder_).fetch_add(1, std::memory_order_relaxed);
}

}  // namespace sluice::graph
