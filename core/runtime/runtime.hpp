#pragma once

#include <functional>
#include <vector>

#include "graph/command.hpp"

/// The runtime as a whole: its start, what it still has to do, and its end.
namespace sluice {

/// Has start_runtime call `hook`, once. For the layers above, while the library is being loaded.
void call_at_start(void (*hook)());
/// The same for each shut_down, once no command is unfinished.
void call_at_shutdown(void (*hook)());

/// Before the first platform or memory object is used. Cheap when repeated.
void start_runtime();

/// Whether this process is a child of fork, and the runtime was started in one of its ancestors.
bool was_started_before_fork();

/// A queue, as far as the runtime as a whole knows it. An idle one is in no list, and so costs others
/// nothing.
class CommandSource {
 public:
  virtual void collect_unfinished(std::vector<graph::NodeRef>& commands) = 0;
  virtual bool has_adopted_context() const = 0;

 protected:
  ~CommandSource() = default;

  /// Once collect_unfinished would find the command, and outside the locks that that takes.
  void note_submission() {
    if (!listed_.load()) enlist();
  }
  /// For the destructor: the unfinished commands go on, and are still waited for at exit.
  void orphan_commands();

 private:
  friend struct Outstanding;

  void enlist();

  std::atomic<bool> listed_{false};
};

/// Runs a job that may block, once `earlier` have ended. It counts as unfinished work until it returns.
void run_in_background(std::function<void()> job, const std::vector<graph::NodeRef>& earlier = {});

// These two overlook the queues of adopted contexts: nothing unrelated may keep their commands, and with them
// their native objects, alive.

/// Whether any command of the process has yet to end.
bool has_unfinished_commands();
/// As run_in_background, once the commands that are unfinished now have ended, whatever their outcome.
void run_after_unfinished_commands(std::function<void()> job);

/// The unfinished commands of the process, less some that others of them wait for.
std::vector<graph::NodeRef> unfinished_commands();

/// Announces the unfinished commands, their edges and their memory objects to an observer that missed them.
void replay_unfinished(graph::Observer& observer);

/// Waits for all work, ends the runtime's threads and lets go of TBB. The next submission starts them again.
void shut_down();

/// Tells the observer of a submission, before and after it.
class ObservedSubmission {
 public:
  explicit ObservedSubmission(graph::SubmissionKind kind) : observer_(graph::observer()), kind_(kind) {
    if (observer_) observer_->before_submission(kind_);
  }
  ObservedSubmission(const ObservedSubmission&) = delete;
  ObservedSubmission& operator=(const ObservedSubmission&) = delete;
  ~ObservedSubmission() {
    if (observer_) observer_->after_submission(kind_);
  }

 private:
  graph::Observer* observer_;
  graph::SubmissionKind kind_;
};

}  // namespace sluice
