#pragma once

#include <functional>
#include <vector>

#include "graph/command.hpp"

/// The runtime as a whole: its start, what it still has to do, and its end.
namespace sluice {

/// Has start_runtime call `hook`, once. For the layers above, while the library is being loaded.
void call_at_start(void (*hook)());

/// Before the first platform or memory object is used. Cheap when repeated.
void start_runtime();

/// Has the process finish its work when it exits, before this backend's driver is torn down.
void drain_at_exit(backend::Kind kind);

/// A queue, as far as the runtime as a whole knows it.
class CommandSource {
 public:
  virtual void collect_unfinished(std::vector<graph::PassiveRef>& commands) = 0;
  virtual bool has_adopted_context() const = 0;

 protected:
  ~CommandSource() = default;
};

void add_queue(CommandSource& queue);
/// The queue's unfinished commands go on, and are still waited for at exit.
void remove_queue(CommandSource& queue);

/// Runs a job that may block, and that counts as unfinished work until it returns.
void run_in_background(std::function<void()> job);

// These two overlook the queues of adopted contexts: nothing unrelated may keep their commands, and with them
// their native objects, alive.

/// Whether any command of the process has yet to end.
bool has_unfinished_commands();
/// As run_in_background, once the commands that are unfinished now have ended, whatever their outcome.
void run_after_unfinished_commands(std::function<void()> job);

/// Announces the unfinished commands, their edges and their memory objects to an observer that missed them.
void replay_unfinished(graph::Observer& observer);

/// Waits for all work, ends the runtime's threads and lets go of TBB. The next submission starts them again.
void shut_down();

/// Tells the observer of a submission, before and after it.
class ObservedSubmission {
 public:
  explicit ObservedSubmission(graph::Submission kind) : observer_(graph::observer()), kind_(kind) {
    if (observer_) observer_->before_submission(kind_);
  }
  ObservedSubmission(const ObservedSubmission&) = delete;
  ObservedSubmission& operator=(const ObservedSubmission&) = delete;
  ~ObservedSubmission() {
    if (observer_) observer_->after_submission(kind_);
  }

 private:
  graph::Observer* observer_;
  graph::Submission kind_;
};

}  // namespace sluice
