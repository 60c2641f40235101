#include "backends/tbb/fiber_ring.hpp"

#include <utility>

namespace sluice::backend {

void FiberRing::switch_under_sanitizer(Member& from, Member& to) {
  void* fake_stack = nullptr;
  left_ = &from;
  __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
  switch_fiber(from.context, to.context);
  arrive_under_sanitizer(fake_stack);
}

void FiberRing::arrive_under_sanitizer(void* fake_stack) {
  __sanitizer_finish_switch_fiber(fake_stack, &left_->stack, &left_->stack_bytes);
}

void FiberRing::reserve(std::size_t fibers) {
  while (members_.size() < fibers) {
    const FiberStack& stack = stacks_.emplace_back(members_.size());
    members_.push_back(
        {make_fiber(stack, &fiber_main, this), nullptr, nullptr, 0, stack.bottom(), stack.size()});
  }
}

void FiberRing::open(Body& body, std::size_t begin, std::size_t end) {
  reserve(end - begin);
  Member* last = &opener_;
  auto member = members_.begin();
  for (std::size_t index = begin; index != end; ++index, ++member) {
    member->index = index;
    member->previous = last;
    last = last->next = &*member;
  }
  last->next = &opener_;
  opener_.index = begin - 1;
  opener_.previous = last;
  current_ = &opener_;
  body_ = &body;
}

void FiberRing::yield_in_team(std::size_t team_size) {
  const auto are_neighbours = [&](const Member* first, const Member* second) {
    return first->index < second->index && first->index / team_size == second->index / team_size;
  };
  if (are_neighbours(current_, current_->next)) return switch_to(*current_->next);
  Member* first = current_;
  while (are_neighbours(first->previous, first)) first = first->previous;
  ++team_round_;
  switch_to(*first);
}

std::exception_ptr FiberRing::close() {
  leave();
  current_ = nullptr;
  round_ = 0;
  return std::exchange(failure_, nullptr);
}

void FiberRing::fiber_main(void* erased) {
  FiberRing& ring = *static_cast<FiberRing*>(erased);
  if (ring.is_sanitized_) ring.arrive_under_sanitizer(nullptr);
  for (;;) {
    try {
      ring.body_->run_member(ring.current_->index);
    } catch (...) {
      if (!ring.failure_) ring.failure_ = std::current_exception();
    }
    ring.leave();
  }
}

/// Returns in the opener once the ring is empty, and in a fiber once it is part of a ring again.
void FiberRing::leave() {
  Member& from = *current_;
  if (from.next == &from) return switch_to(opener_);
  from.previous->next = from.next;
  from.next->previous = from.previous;
  pass_on();
}

}  // namespace sluice::backend
