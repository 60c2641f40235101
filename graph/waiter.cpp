#include "graph/waiter.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

namespace sluice::graph {
namespace {

struct NoExit final : Waiter::Exit {
  void take() override {}
};
constinit NoExit no_exit;

}  // namespace

class Waiter::Alarm final : public Work {
 public:
  explicit Alarm(Waiter& waiter) : waiter_(waiter) {}
  void run(backend::Stream*) override { waiter_.wake(); }

 private:
  Waiter& waiter_;
};

Waiter::Waiter(Command& command, Port port, const Mailbox* queue)
    : listener_(Command::create(CommandKind::empty, {}, nullptr)), queue_(queue) {
  listener_->emplace_work<Alarm>(*this);
  listener_->listen_to(command, port);
  listener_->arm();
}

bool Waiter::needs(Command& ready) const {
  if (queue_ && ready.origin() && &ready.origin()->mailbox() == queue_) return true;
  return ready.leads_to(*listener_);
}

void Waiter::leave_by(Exit& exit) {
  Exit* none = nullptr;
  if (!exit_.compare_exchange_strong(none, &exit, std::memory_order_acq_rel)) exit.take();
}

void Waiter::leave() {
  if (Exit* exit = exit_.exchange(&no_exit, std::memory_order_acq_rel)) exit->take();
}

// A bare futex, because the waiter may be gone the moment that it is done: waking a dead address is
// harmless, which a condition variable or atomic::notify does not promise.
void Waiter::wake() {
  Exit* exit = exit_.exchange(&no_exit, std::memory_order_acq_rel);
  void* word = &state_;
  if (state_.exchange(State::done, std::memory_order_acq_rel) == State::asleep) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
  }
  if (exit) exit->take();
}

bool Waiter::sleep(std::optional<std::chrono::seconds> limit) {
  constexpr Timestamp look_out_ns = 20'000;
  if (done()) return true;
  for (const Timestamp end = now() + look_out_ns; !done() && now() < end;) std::this_thread::yield();

  timespec deadline{};
  if (limit) {
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += limit->count();
  }
  State awake = State::awake;
  state_.compare_exchange_strong(awake, State::asleep, std::memory_order_acq_rel);
  while (!done()) {
    const long result = syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, State::asleep,
                                limit ? &deadline : nullptr, nullptr, FUTEX_BITSET_MATCH_ANY);
    if (result != 0 && errno == ETIMEDOUT) return done();
  }
  return true;
}

}  // namespace sluice::graph
