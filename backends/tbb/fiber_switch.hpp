#pragma once

#include "backends/tbb/fiber_stack.hpp"

namespace sluice::backend {

/// Where a suspended fiber, or a thread's own stack, goes on.
using FiberContext = void*;

/// Suspends the caller into `from` and resumes `to`. Fibers share their thread's floating-point modes.
void switch_fiber(FiberContext& from, FiberContext to) noexcept asm("sluice_switch_fiber")
    __attribute__((visibility("hidden")));

/// A fiber that calls `body(argument)`, which must not return, when it is first resumed.
FiberContext make_fiber(const FiberStack& stack, void (*body)(void*), void* argument);

}  // namespace sluice::backend
