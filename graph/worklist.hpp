#pragma once

#include "graph/command.hpp"

namespace sluice::graph {

/// A thread that runs commands. It keeps the first successor that it can run, so that a chain stays
/// on one core and costs no task.
class Runner {
 public:
  virtual bool keeps(const Command& ready) = 0;

 protected:
  ~Runner() = default;

  /// Runs a ready command on this thread. Returns the successor that it has kept, or null.
  Command* run(Command& command) noexcept;
  void run_chain(Command& first) {
    for (Command* command = &first; command;) command = run(*command);
  }
};

/// The commands that the calling thread has made ready, or has seen a device finish. The destructor sends
/// them on their routes in a loop, which keeps the stack flat however long a chain is. Worklists nest.
class Worklist {
 public:
  enum class MayBlock : bool { no, yes };

  explicit Worklist(MayBlock may_block = MayBlock::no) : may_block_(may_block) {}
  Worklist(const Worklist&) = delete;
  Worklist& operator=(const Worklist&) = delete;
  ~Worklist();

  /// To the thread's innermost worklist.
  static void add(Command& command);
  static bool is_empty() { return innermost_->commands_.empty(); }
  /// Whether this thread may block without holding up any other command.
  static bool is_free_to_block() { return innermost_->may_block_ == MayBlock::yes && is_empty(); }

  /// Runs the destructors of what a command has captured.
  static void destroy(Work& work, Command& owner);
  static bool is_destroying_work();
  /// Before the thread waits: passes on all that it holds, and ends the commands whose work it is destroying.
  static void flush();

 private:
  friend class Runner;

  void drain() noexcept;
  void route(Command& command);
  void issue(Command& command);

  static inline thread_local Worklist* innermost_ = nullptr;

  Worklist* const outer_ = std::exchange(innermost_, this);
  const MayBlock may_block_;
  CommandList commands_;
  Runner* runner_ = nullptr;
  Command* kept_ = nullptr;
  Command* ending_ = nullptr;
};

/// How many commands have ended on the pool: host tasks, mostly, which may have submitted more.
std::uint64_t pool_commands_ended();

}  // namespace sluice::graph
