#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace sluice::backend {

/// Follows a launch, which then runs on the calling thread alone, with its work-groups in order.
class KernelWatcher {
 public:
  enum class Barrier { work_group, sub_group };

  /// Before the first work-item and after the last. Reductions reach their variables outside of the two.
  virtual void work_items_begin() = 0;
  virtual void work_items_end() = 0;
  /// A work-item is about to begin on a fiber, whose frames lie below `top`.
  virtual void fiber_begins(const void* top) = 0;
  /// Calls `suspend(state)`, in which the other work-items take their turns.
  virtual void pass(Barrier barrier, void (*suspend)(void* state), void* state) = 0;
  /// The runtime lends work-items this memory, for a collective.
  virtual void lend(std::span<const std::byte> memory) = 0;

 protected:
  ~KernelWatcher() = default;
};

}  // namespace sluice::backend
