#pragma once

#include "graph/command_list.hpp"

namespace sluice::graph {

/// The commands that one thread has made ready and not yet passed on. Working through them in a loop is
/// what keeps the stack flat, however long a chain is.
class Cascade {
 public:
  enum class MayBlock : bool { no, yes };

  explicit Cascade(MayBlock may_block = MayBlock::no) : may_block_(may_block) {}
  Cascade(const Cascade&) = delete;
  Cascade& operator=(const Cascade&) = delete;

  /// Runs a ready worker or own_thread command on this thread. Returns a successor that became ready and
  /// belongs on the same kind of thread, for the caller to run next, or null.
  static Command* run(Command& command) noexcept;

  /// Sends one signal along an edge.
  void signal(Command& successor);

  /// Passes on every ready command, and those that this makes ready.
  void drain() noexcept;

  bool empty() const { return ready_.empty(); }
  /// Whether this thread may block without holding up any other command.
  bool free_to_block() const { return may_block_ == MayBlock::yes && empty(); }

  /// From a node whose last signal has come.
  static void note_ready(Command& command);

 private:
  void dispatch(Command& command);
  void issue(Command& command);
  bool keep(Command& command);

  MayBlock may_block_;
  CommandList ready_;
  Route own_route_ = Route::in_place;
  Executor* own_executor_ = nullptr;
  Command* kept_ = nullptr;
};

}  // namespace sluice::graph
