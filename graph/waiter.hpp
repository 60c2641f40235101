#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "graph/command.hpp"
#include "support/guest.hpp"

namespace sluice::graph {

/// One thread's wait for one port of a command, by way of a node that listens to it. It must not be
/// destroyed until sleep has returned true.
class Waiter final : public Guest {
 public:
  /// Ends a visit to an arena, from any thread.
  class Exit {
   public:
    virtual void take() = 0;

   protected:
    ~Exit() = default;
  };

  /// Any command that reports to `queue` counts as part of what is awaited.
  Waiter(Command& command, Port port, const Mailbox* queue);

  bool done() const { return state_.load(std::memory_order_acquire) == State::done; }
  bool wants_to_leave() const override { return done(); }

  bool awaits_queue() const { return queue_ != nullptr; }
  /// Whether a ready command is known to stand between this thread and the end of its wait.
  bool needs(Command& ready) const;

  /// Has `exit` taken once, when the wait is over or on leave(), whichever comes first.
  void leave_by(Exit& exit);
  void leave();

  /// False if the time ran out.
  bool sleep(std::optional<std::chrono::seconds> limit = std::nullopt);

 private:
  enum class State : std::uint32_t { awake, asleep, done };
  class Alarm;

  void wake();

  CommandRef listener_;
  const Mailbox* queue_;
  std::atomic<State> state_{State::awake};
  /// Null before a visit; `no_exit` once it is too late for one.
  std::atomic<Exit*> exit_{nullptr};
};

}  // namespace sluice::graph
