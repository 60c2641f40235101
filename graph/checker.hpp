#pragma once

#include <atomic>
#include <span>

#include "graph/reference.hpp"
#include "graph/work.hpp"

namespace sluice::graph {

/// What commands tell the checker of a program built with -fsanitize=sycl. Unlike an observer it follows
/// threads: it stands between a command and its work, and hears on whose behalf a thread goes on.
class Checker {
 public:
  /// What the checker keeps with a command or a queue.
  class Notes {
   public:
    virtual ~Notes() = default;
  };

  /// Runs the command's work, and rethrows.
  virtual void run(Command& command, backend::Stream* stream) = 0;
  /// Calls Worklist::destroy: the destructors of a closure are part of its command.
  virtual void destroy(Command& command, Work& work) = 0;
  /// Before any thread can see that it has ended.
  virtual void ended(Command& command) = 0;
  /// The calling thread lets go of a held command.
  virtual void released(Command& command) = 0;
  /// The calling thread has seen that the command has ended or, if it is held, begun.
  virtual void waited_for(Command& command) = 0;
  /// Before the object's host memory is freed.
  virtual void memory_destroyed(MemoryId memory) = 0;

 protected:
  ~Checker() = default;
};

namespace detail {
extern std::atomic<Checker*> installed_checker;
}

/// Null unless the checker's library has been loaded.
inline Checker* checker() { return detail::installed_checker.load(std::memory_order_acquire); }

}  // namespace sluice::graph
