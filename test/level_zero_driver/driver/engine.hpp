#pragma once

#include <deque>
#include <thread>

#include "events.hpp"

namespace test_driver {

struct Command {
  /// Starts only when all earlier commands of its engine are complete.
  bool follows_all = false;
  std::vector<std::shared_ptr<Event>> waits;
  /// Runs without the driver's lock. Empty for barriers and their kin, which complete as they start.
  std::function<void()> work;
  std::shared_ptr<Flag> signal;
  std::shared_ptr<Flag> reset;
  /// Every object that the command names, those above included.
  std::vector<std::shared_ptr<Object>> uses;
};

/// Runs the commands of a queue or of an immediate list, on a thread of its own. The specification promises
/// only that commands start in order, so of those that have started the engine completes the newest first.
class Engine {
 public:
  explicit Engine(Device& device) : device_(device), thread_([this] { run(); }) {}
  /// Needs an idle engine, and the driver's lock not to be held.
  ~Engine();

  /// Takes all of the commands or, if one breaks a rule, none.
  void submit(std::vector<Command> commands);
  bool idle() const { return unfinished_ == 0; }

 private:
  void run();
  bool can_start_next() const;
  void complete(const Command& command);

  Device& device_;
  std::deque<Command> waiting_;
  std::vector<Command> started_;
  std::size_t unfinished_ = 0;
  bool stopping_ = false;
  std::condition_variable_any wake_;
  std::thread thread_;
};

}  // namespace test_driver
