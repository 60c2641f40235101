#include "backends/tbb/fiber_ring.hpp"

#include <utility>

namespace sluice::backend {

using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

namespace {

void accept(transfer_t transfer) { *static_cast<void**>(transfer.data) = transfer.fctx; }

}  // namespace

void FiberRing::open(Body& body, std::size_t begin, std::size_t end) {
  while (members_.size() < end - begin) {
    const FiberStack& stack = stacks_.emplace_back(members_.size());
    members_.emplace_back().context =
        jump_fcontext(make_fcontext(stack.top(), stack.size(), &fiber_main), this).fctx;
  }
  Member* last = &opener_;
  auto member = members_.begin();
  for (std::size_t index = begin; index != end; ++index, ++member) {
    member->index = index;
    last = last->next = &*member;
  }
  last->next = &opener_;
  opener_.index = begin - 1;
  previous_ = last;
  current_ = &opener_;
  body_ = &body;
}

std::exception_ptr FiberRing::close() {
  leave();
  current_ = nullptr;
  round_ = 0;
  return std::exchange(failure_, nullptr);
}

void FiberRing::fiber_main(transfer_t first) {
  FiberRing& ring = *static_cast<FiberRing*>(first.data);
  accept(jump_fcontext(first.fctx, nullptr));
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
  previous_->next = from.next;
  accept(switch_to(from.next == &from ? opener_ : *from.next));
}

}  // namespace sluice::backend
