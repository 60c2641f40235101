#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <deque>
#include <exception>

#include "backends/tbb/fiber_stack.hpp"

namespace sluice::backend {

/// The work-items of one work-group, taking turns on one thread. The member that opens the ring stays on the
/// thread's own stack; the others get fibers, which are kept for the next group.
class FiberRing {
 public:
  class Body {
   public:
    virtual void run_member(std::size_t index) = 0;

   protected:
    ~Body() = default;
  };

  bool is_open() const { return current_ != nullptr; }
  /// How often every member has had its turn since the ring was opened.
  std::size_t round() const { return round_; }

  /// Makes the caller the first member, followed by one for each index of [begin, end).
  void open(Body& body, std::size_t begin, std::size_t end);

  /// Lets the other members run until each has yielded or ended, and returns what the resumed caller must
  /// store before anything else: `*(void**)data = fctx`. Leaving that to the caller makes the switch a tail
  /// call, so that no return follows it that the processor would mispredict.
  boost::context::detail::transfer_t yield() {
    Member& from = *current_;
    previous_ = &from;
    return switch_to(*from.next);
  }

  /// Called by the first member: runs the others to their ends. Returns the first exception from them.
  std::exception_ptr close();

 private:
  struct Member {
    boost::context::detail::fcontext_t context = nullptr;
    Member* next = nullptr;
    std::size_t index = 0;
  };

  boost::context::detail::transfer_t switch_to(Member& to) {
    Member& from = *current_;
    round_ += to.index <= from.index ? 1 : 0;
    if (&to == &from) return {nullptr, &from.context};
    current_ = &to;
    return boost::context::detail::jump_fcontext(to.context, &from.context);
  }

  static void fiber_main(boost::context::detail::transfer_t first);
  void leave();

  Member* current_ = nullptr;
  Member* previous_ = nullptr;
  std::size_t round_ = 0;
  Body* body_ = nullptr;
  std::exception_ptr failure_;
  Member opener_;
  std::deque<Member> members_;
  std::deque<FiberStack> stacks_;
};

}  // namespace sluice::backend
