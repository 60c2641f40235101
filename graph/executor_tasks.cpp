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
  return std::span(handoffs_).first(std::clamp<std::size_t>(slots / 2, 1, most_handoffs));
}

Handoff& Executor::handoff_of(unsigned submitter) {
  const std::span<Handoff> in_use = handoffs();
  return in_use[submitter % static_cast<unsigned>(in_use.size())];
}

void Executor::pass_on(Command& command) {
  if (current_service && current_service->executor == this) {
    CommandList one;
    one.push_back(command);
    return spawn(current_service->handoff.serve(current_service->shift, std::move(one)));
  }
  spawn_by_age(command);
}

void Executor::run_task(Command& first) {
  started_.fetch_add(1);
  // A kernel that waits can bring its thread here, and what it waits for must not queue behind it.
  const Service* const outer = std::exchange(current_service, nullptr);
  if (auto* waiter = static_cast<Waiter*>(Guest::current())) {
    run_as_guest(first, *waiter);
  } else {
    // With one slot, the submitter may need this CPU.
    const bool may_linger = slots_.load(std::memory_order_relaxed) > 1;
    for (Stint last = run_chain(first); may_linger && last.brief;) last = linger(last);
  }
  current_service = outer;
  fesetmode(FE_DFL_MODE);  // TBB undoes its own change of mode, but would not notice a kernel's.
  finished_.fetch_add(1, std::memory_order_release);
}

void Executor::run_as_guest(Command& first, Waiter& waiter) {
  for (Command* command = &first; command; command = Cascade::run(*command)) {
    if (!waiter.done() && waiter.needs(*command)) continue;
    // Somebody else's kernel may take any time, so a waiter gives its slot to the stand-in instead.
    waiter.leave();
    return spawn(*command);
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
  spawn(handoff.serve(shift, std::move(found)));
  post_lookout();

  const Service service{this, handoff, shift};
  current_service = &service;
  Stint stint{.submitter = first->submitter()};
  const Timestamp start = now();
  for (; first; first = handoff.next(shift)) stint.commands += follow_chain(*first);
  stint.brief = are_brief(stint.commands, start);
  current_service = nullptr;
  return stint;
}

// One shift at a handoff. The result is brief if another shift is worth while.
Executor::Stint Executor::linger(const Stint& last) {
  Demand demand(*this);
  Handoff& handoff = handoff_of(last.submitter);
  const std::optional<Handoff::Shift> shift = demand.is_pressing() ? std::nullopt : handoff.open();
  if (!shift) return {};

  CommandList left;
  bool in_flood = last.commands > 1;
  for (int in_vain = 0, quiet = 0; in_vain < most_looks_in_vain && quiet < most_quiet_looks;) {
    CommandList found = handoff.look();
    in_flood = in_flood || found.has_several();
    if (found.empty()) {
      ++in_vain;
      quiet = handoff.saw_take_back() ? 0 : quiet + 1;
    } else if (in_flood) {
      const Stint served = serve(handoff, *shift, std::move(found));
      if (!handoff.lasts(*shift)) return served;
      if (!served.brief) break;
      in_vain = quiet = 0;
    } else {
      // A command that comes alone is not worth a lookout.
      left.append(std::move(found));
      break;
    }
    if (!handoff.lasts(*shift) || demand.is_pressing()) break;
  }

  left.append(handoff.close(*shift));
  Command* oldest = left.pop_front();
  spawn(std::move(left));
  return oldest ? run_chain(*oldest) : Stint{};
}

// Spreads the commands of each worker that has not looked since `seen`.
void Executor::relieve_stalled(Looks& seen) {
  auto* before = seen.data();
  for (Handoff& handoff : handoffs()) {
    const std::uint32_t looks = handoff.looks();
    if (std::exchange(*before++, looks) == looks) spawn(handoff.relieve());
  }
}

void Executor::look_out() {
  Looks seen{};
  std::ranges::transform(handoffs(), seen.begin(), &Handoff::looks);
  Demand demand(*this);
  while (std::ranges::any_of(handoffs(), &Handoff::is_served) && !demand.is_pressing()) {
    for (const Timestamp due = now() + stall_ns; now() < due;) cpu_pause();
    relieve_stalled(seen);
  }
  dismiss_lookout();
}

// A worker that starts to serve either sees that the lookout is gone, or is seen here.
void Executor::dismiss_lookout() {
  lookout_posted_.store(false);
  for (Handoff& handoff : handoffs()) spawn(handoff.relieve());
}

}  // namespace sluice::graph
