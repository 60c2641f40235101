#include "graph/wait.hpp"

#include <algorithm>
#include <future>

#include "graph/diagnosis.hpp"
#include "graph/helper.hpp"
#include "graph/lane.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/sanitizers.hpp"
#include "support/spin.hpp"
#include "support/thread_number.hpp"

namespace sluice::graph {
namespace {

constexpr std::chrono::seconds patience_with_own_accessor{5};
/// What is awaited often ends sooner than a thread is woken.
constexpr Timestamp spin_before_sleep_ns = 20'000;

/// Wakes a thread, by way of a node that listens to a port.
class Alarm final : public Work {
 public:
  static std::future<void> set(Command& command, Port port) {
    const CommandRef listener = Command::create(CommandKind::empty, {}, nullptr);
    std::future<void> rung = listener->emplace_work<Alarm>().ring_.get_future();
    listener->listen_to(command, port);
    listener->arm();
    return rung;
  }
  void run(backend::Stream*) override { ring_.set_value(); }

 private:
  std::promise<void> ring_;
};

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

void check_for_blockage(std::span<const NodeRef> commands, const WaitRequest& request) {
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
  const std::future<void> released = Alarm::set(*blockage->chain.front(), Port::ended);
  if (released.wait_for(patience_with_own_accessor) == std::future_status::timeout)
    log::warning("after {} seconds, {}", patience_with_own_accessor.count(), publish(*blockage));
}

class ObservedWait {
 public:
  ObservedWait(std::span<const NodeRef> commands, const WaitRequest& request)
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

bool spin_for(Command& command, Port port) {
  constexpr std::uint64_t flood_of_host_tasks = 64;
  const Timestamp start = now();
  const std::uint64_t ended = pool_commands_ended();
  const bool reached = Spin::until([&] { return command.reached(port); }, spin_before_sleep_ns);
  if (pool_commands_ended() - ended < flood_of_host_tasks) Spin::note_loss(now() - start);
  return reached;
}

void sleep_until(Command& command, Port port, Helper& helper) {
  if (command.reached(port) || spin_for(command, port)) return;
  const std::future<void> reached = Alarm::set(command, port);
  std::chrono::milliseconds nap{1};
  while (reached.wait_for(nap) == std::future_status::timeout) {
    const bool on_its_own = helper.is_on_its_own();
    if (on_its_own) helper.do_everything();
    nap = std::chrono::milliseconds(on_its_own ? 1 : 100);
  }
}

/// Where it can, the thread waits on a device itself, which spares a thread of the pool.
void block_until(Command& command, Port port, Helper& helper) {
  if (command.route() == Route::held && port == Port::begun) {
    for (const Predecessor& edge : command.predecessors()) {
      if (edge.command->route() == Route::device) block_until(*edge.command, Port::ended, helper);
    }
  }
  if (command.route() == Route::device && port == Port::ended) {
    sleep_until(command, Port::begun, helper);
    if (command.phase() == Phase::begun) command.lane()->wait(command.launch().ticket);
  }
  sleep_until(command, port, helper);
}

/// If they have not all reached the port, makes sure that this thread is not itself in their way.
bool have_reached(std::span<const NodeRef> commands, Port port) {
  const auto reached = [&](const NodeRef& command) { return command->reached(port); };
  if (std::all_of(commands.rbegin(), commands.rend(), reached)) return true;
  Worklist::flush();
  return false;
}

void help_and_block(std::span<const NodeRef> commands, Port port) {
  Helper helper(commands, port);
  helper.help();
  // The newest first: by the time that it is done, most of the others are.
  for (auto it = commands.rbegin(); it != commands.rend(); ++it) {
    if (!(*it)->reached(port)) block_until(**it, port, helper);
  }
}

}  // namespace

bool throws_on_block() {
  static const bool enabled = environment_flag("SYCL_THROW_ON_BLOCK");
  return enabled;
}

void wait_quietly(Command& command, Port port) {
  const NodeRef only(command);
  if (!have_reached({&only, 1}, port)) help_and_block({&only, 1}, port);
  announce_handover();
}

void wait(std::span<const NodeRef> commands, const WaitRequest& request) {
  const ObservedWait observed(commands, request);
  if (!have_reached(commands, request.port)) {
    check_for_blockage(commands, request);
    help_and_block(commands, request.port);
  }
  announce_handover();
  if (Checker* checking = checker()) {
    for (const NodeRef& command : commands) checking->waited_for(*command);
  }
}

void wait(Command& command, const WaitRequest& request) {
  const NodeRef only(command);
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
