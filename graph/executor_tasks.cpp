// What a thread does in an executor's arena: run a chain, linger for more, or watch those who linger.
#include <algorithm>
#include <cfenv>

#include "graph/cascade.hpp"
#include "graph/executor.hpp"
#include "graph/waiter.hpp"

namespace sluice::graph {
namespace {

/// About what it costs to get a task to another core.
constexpr Timestamp brief_command_ns = 2000;
/// A worker that has not looked at its handoff for this long is keeping commands from other workers.
constexpr Timestamp stall_ns = 4 * Handoff::look_interval_ns;
// The application's own tasks may be waiting for a worker that lingers.
constexpr int most_quiet_looks = 3;
constexpr int most_looks_in_vain = 16;
constexpr Timestamp longest_stay_ns = 1'000'000;

/// The shift whose queue this thread is working through.
struct Service {
  const Executor* executor;
  Handoff& handoff;
  Handoff::Shift shift;
};
thread_local const Service* current_service = nullptr;

/// Returns how many commands it ran.
std::size_t follow_chain(Command& first) {
  std::size_t commands = 0;
  for (Command* command = &first; command; command = Cascade::run(*command)) ++commands;
  return commands;
}

bool are_brief(std::size_t commands, Timestamp start) { return now() - start < commands * brief_command_ns; }

}  // namespace

/// Tells a thread that spins whether the executor's tasks need it.
class Executor::Demand {
 public:
  explicit Demand(const Executor& executor) : executor_(executor) {}

  /// True if there are more tasks than workers, or a task that was queued at the last call still is.
  bool is_pressing() {
    const std::uint64_t started = executor_.started_.load(std::memory_order_relaxed);
    const std::uint64_t finished = executor_.finished_.load(std::memory_order_acquire);
    const std::uint64_t earlier = std::exchange(spawned_, executor_.spawned_.load(std::memory_order_relaxed));
    const auto slots = static_cast<std::uint64_t>(executor_.slots_.load(std::memory_order_relaxed));
    return started < earlier || (started != spawned_ && spawned_ - finished >= slots);
  }

 private:
  const Executor& executor_;
  std::uint64_t spawned_ = 0;
};

// Half of the workers at most may linger.
std::span<Handoff> Executor::handoffs() {
  const auto slots = static_cast<std::size_t>(slots_.load(std::memory_order_relaxed));
  return std::span(handoffs_).first(std::clamp<std::size_t>(slots / 2, 1, most_submitters));
}

Handoff& Executor::handoff_of(unsigned submitter) {
  const std::span<Handoff> in_use = handoffs();
  return in_use[submitter % static_cast<unsigned>(in_use.size())];
}

void Executor::pass_on(Command& command) {
  if (current_service && current_service->executor == this) {
    CommandList one;
    one.push_back(command);
    return spawn(current_service->handoff.keep(current_service->shift, std::move(one)));
  }
  // A thread that waits for one command goes on with those that it has released, not with older ones.
  const auto* waiter = static_cast<const Waiter*>(Guest::current());
  if (waiter && !waiter->awaits_queue()) return spawn(&command);
  OldestFirst& heap = released_[command.submitter() % most_submitters];
  heap.push(command);
  spawn(&heap);
}

void Executor::run_task(Task task) {
  started_.fetch_add(1);
  auto* const* heap = std::get_if<OldestFirst*>(&task);
  Command& first = heap ? (*heap)->pop() : *std::get<Command*>(task);
  if (auto* waiter = static_cast<Waiter*>(Guest::current())) {
    run_as_guest(first, *waiter);
  } else if (Stint last = run_chain(first); last.brief && slots_.load(std::memory_order_relaxed) > 1) {
    // With one slot, the submitter would need this CPU.
    const Timestamp deadline = now() + longest_stay_ns;
    while (last.brief && now() < deadline) last = linger(last, deadline);
  }
  fesetmode(FE_DFL_MODE);  // TBB undoes its own change of mode, but would not notice a kernel's.
  finished_.fetch_add(1, std::memory_order_release);
}

void Executor::run_as_guest(Command& first, Waiter& waiter) {
  for (Command* command = &first; command; command = Cascade::run(*command)) {
    if (!waiter.done() && waiter.needs(*command)) continue;
    // Somebody else's kernel may take any time, so a waiter gives its slot to the stand-in instead.
    waiter.leave();
    return spawn(command);
  }
}

Executor::Stint Executor::run_chain(Command& first) {
  Stint stint{.submitter = first.submitter()};
  const Timestamp start = now();
  stint.commands = follow_chain(first);
  stint.brief = are_brief(stint.commands, start);
  return stint;
}

Executor::Stint Executor::serve(Handoff& handoff, Handoff::Shift shift, CommandList found) {
  // While this thread holds a command, the executor cannot be stopped under it.
  Command* first = found.pop_front();
  spawn(handoff.keep(shift, std::move(found)));
  post_lookout();

  const Service service{this, handoff, shift};
  const Service* const outer = std::exchange(current_service, &service);
  Stint stint{.submitter = first->submitter()};
  const Timestamp start = now();
  for (; first; first = handoff.next(shift)) stint.commands += follow_chain(*first);
  stint.brief = are_brief(stint.commands, start);
  current_service = outer;
  return stint;
}

// Empty if nothing came in time, or the worker is needed elsewhere.
CommandList Executor::await_offers(Handoff& handoff, Handoff::Shift shift, Demand& demand) {
  for (int looks = 0, quiet = 0; looks < most_looks_in_vain && quiet < most_quiet_looks; ++looks) {
    CommandList found = handoff.look();
    if (!found.empty() || !handoff.lasts(shift) || demand.is_pressing()) return found;
    quiet = handoff.saw_take_back() ? 0 : quiet + 1;
  }
  return {};
}

// One shift at a handoff, and then the oldest of the commands that are left, if any.
Executor::Stint Executor::linger(const Stint& last, Timestamp deadline) {
  Demand demand(*this);
  Handoff& handoff = handoff_of(last.submitter);
  const std::optional<Handoff::Shift> shift = demand.is_pressing() ? std::nullopt : handoff.open();
  if (!shift) return {};

  CommandList found = await_offers(handoff, *shift, demand);
  // A command that comes alone is not worth a lookout.
  const bool is_flood = last.commands > 1 || found.has_several();
  while (is_flood && !found.empty()) {
    const Stint served = serve(handoff, *shift, std::exchange(found, {}));
    if (!served.brief || !handoff.lasts(*shift) || demand.is_pressing() || now() > deadline) break;
    found = await_offers(handoff, *shift, demand);
  }

  found.append(handoff.close(*shift));
  Command* oldest = found.pop_front();
  spawn(std::move(found));
  return oldest ? run_chain(*oldest) : Stint{};
}

bool Executor::has_servers() { return std::ranges::any_of(handoffs(), &Handoff::is_served); }

// Makes tasks of the commands of each worker that has not looked since `seen`. True if there were any.
bool Executor::relieve_stalled(Looks& seen) {
  CommandList stalled;
  auto* before = seen.data();
  for (Handoff& handoff : handoffs()) {
    const std::uint32_t looks = handoff.looks();
    if (std::exchange(*before++, looks) == looks) stalled.append(handoff.relieve());
  }
  if (stalled.empty()) return false;
  spawn(std::move(stalled));
  return true;
}

void Executor::look_out() {
  Looks seen{};
  std::ranges::transform(handoffs(), seen.begin(), &Handoff::looks);
  Demand demand(*this);
  const Timestamp deadline = now() + longest_stay_ns;
  while (has_servers() && !demand.is_pressing() && now() < deadline) {
    for (const Timestamp due = now() + stall_ns; now() < due;) cpu_pause();
    relieve_stalled(seen);
  }
}

// A worker that starts to serve either sees that the lookout is gone, or is seen here.
void Executor::dismiss_lookout() {
  lookout_posted_.store(false);
  for (Handoff& handoff : handoffs()) spawn(handoff.relieve());
}

}  // namespace sluice::graph
