#include "backends/tbb/fiber_switch.hpp"

#include <boost/context/detail/fcontext.hpp>
#include <new>

namespace sluice::backend {

#if defined(__x86_64__)

// Boost.Context's switch also saves and loads the floating-point control words, which takes half of a
// barrier's time. This one keeps just the registers that a call preserves. It ends in a jump: the next
// work-item waits at another barrier than the last one called from, so a return would be mispredicted.
asm(R"(
  .pushsection .text
  .globl sluice_switch_fiber, sluice_start_fiber
  .hidden sluice_switch_fiber, sluice_start_fiber
  .type sluice_switch_fiber, @function
  .p2align 6
sluice_switch_fiber:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  pop %rcx
  jmp *%rcx
  .size sluice_switch_fiber, . - sluice_switch_fiber

  .type sluice_start_fiber, @function
sluice_start_fiber:
  .cfi_startproc
  .cfi_undefined rip
  mov %r14, %rdi
  call *%r15
  ud2
  .cfi_endproc
  .size sluice_start_fiber, . - sluice_start_fiber
  .popsection
)");

[[gnu::visibility("hidden")]] void start_fiber() asm("sluice_start_fiber");

FiberContext make_fiber(const FiberStack& stack, void (*body)(void*), void* argument) {
  struct Suspended {
    void (*r15)(void*);
    void* r14;
    void* other_registers[4];
    void (*resume)();
  };
  return new (stack.top() - sizeof(Suspended)) Suspended{body, argument, {}, &start_fiber};
}

#else

using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

namespace {

struct Task {
  void (*body)(void*);
  void* argument;
};

void note_suspended(transfer_t resumer) { *static_cast<FiberContext*>(resumer.data) = resumer.fctx; }

void start_fiber(transfer_t creator) {
  const Task task = *static_cast<Task*>(creator.data);
  note_suspended(jump_fcontext(creator.fctx, nullptr));
  task.body(task.argument);
}

}  // namespace

void switch_fiber(FiberContext& from, FiberContext to) noexcept { note_suspended(jump_fcontext(to, &from)); }

FiberContext make_fiber(const FiberStack& stack, void (*body)(void*), void* argument) {
  Task task{body, argument};
  return jump_fcontext(make_fcontext(stack.top(), stack.size(), &start_fiber), &task).fctx;
}

#endif

}  // namespace sluice::backend
