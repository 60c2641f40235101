#pragma once

#include <cstddef>
#include <deque>
#include <exception>

#include "backends/tbb/fiber_stack.hpp"
#include "backends/tbb/fiber_switch.hpp"
#include "support/sanitizers.hpp"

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
  /// Null while the thread is on its own stack.
  const void* running_fiber() const { return current_ == &opener_ ? nullptr : current_; }
  /// Null likewise.
  const void* running_stack_top() const {
    return running_fiber() ? static_cast<const std::byte*>(current_->stack) + current_->stack_bytes : nullptr;
  }
  /// How often every member has had its turn since the ring was opened.
  std::size_t round() const { return round_; }

  /// Makes now the fibers that `open` would make.
  void reserve(std::size_t fibers);

  /// Makes the caller the first member, followed by one for each index of [begin, end).
  void open(Body& body, std::size_t begin, std::size_t end);

  /// Lets the other members run until each has yielded or ended. Call it last, so that it is a tail call.
  void yield() {
    // A group's stacks are too many for the first-level cache and TLB.
    const auto* upcoming = static_cast<const std::byte*>(current_->next->next->context);
    for (std::size_t line = 0; line < 4; ++line) __builtin_prefetch(upcoming + 64 * line);
    pass_on();
  }

  /// The same among the members whose indices have the caller's quotient by `team_size`. The rest wait on.
  void yield_in_team(std::size_t team_size);
  /// How often the ring has gone back to the start of a team.
  std::size_t team_round() const { return team_round_; }
  std::size_t running_index() const { return current_->index; }

  /// Called by the first member: runs the others to their ends. Returns the first exception from them.
  std::exception_ptr close();

 private:
  struct Member {
    FiberContext context = nullptr;
    Member* next = nullptr;
    Member* previous = nullptr;
    std::size_t index = 0;
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
  };

  void pass_on() {
    if (current_->next->index <= current_->index) ++round_;
    switch_to(*current_->next);
  }

  void switch_to(Member& to) {
    Member& from = *current_;
    current_ = &to;
    if (&to == &from) return;
    if (is_sanitized_) [[unlikely]]
      return switch_under_sanitizer(from, to);
    switch_fiber(from.context, to.context);
  }

  void switch_under_sanitizer(Member& from, Member& to);
  void arrive_under_sanitizer(void* fake_stack);
  static void fiber_main(void* ring);
  void leave();

  Member* current_ = nullptr;
  std::size_t round_ = 0;
  std::size_t team_round_ = 0;
  const bool is_sanitized_ = has_address_sanitizer();
  Body* body_ = nullptr;
  std::exception_ptr failure_;
  Member opener_;
  /// Where the last switch came from; kept only under AddressSanitizer, which is told of every stack.
  Member* left_ = nullptr;
  std::deque<Member> members_;
  std::deque<FiberStack> stacks_;
};

}  // namespace sluice::backend
