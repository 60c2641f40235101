#pragma once

#include <chrono>
#include <vector>

#include "core/checker/cursor.hpp"
#include "core/checker/strand.hpp"

namespace sluice::check {

/// Has a submission wait for its command, so that a program's commands run in the same sequence on every run.
/// A command may be waiting for its submitter, though, so the wait ends when nothing moves any more.
class Pacer {
 public:
  /// Notes that the thread runs a command.
  class Running {
   public:
    Running(Pacer& pacer, const Cursor& cursor);
    Running(const Running&) = delete;
    ~Running();

   private:
    Pacer& pacer_;
    const Cursor& cursor_;
  };

  /// Returns when the command has ended, or counts as stalled. The caller does not hold the Lock.
  void wait_for(Strand& command);

 private:
  std::uint64_t progress() const;

  std::vector<const Cursor*> running_;
  std::uint64_t ended_ = 0;
  /// Halves whenever it runs out, so a program whose host tasks often block loses a second in all.
  std::chrono::milliseconds patience_{500};
};

}  // namespace sluice::check
