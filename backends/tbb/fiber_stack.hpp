#pragma once

#include <cstddef>

namespace sluice::backend {

/// A stack of SLUICE_WORK_ITEM_STACK bytes above a wide gap. Pages take memory only once they are touched.
class FiberStack {
 public:
  /// Stacks of neighbouring `index` start in different cache sets. Throws Fault::out_of_memory.
  explicit FiberStack(std::size_t index);
  FiberStack(const FiberStack&) = delete;
  FiberStack& operator=(const FiberStack&) = delete;
  ~FiberStack();

  std::byte* bottom() const;
  std::byte* top() const { return top_; }
  std::size_t size() const { return static_cast<std::size_t>(top() - bottom()); }

 private:
  std::byte* mapping_;
  std::byte* top_;
  bool splits_mapping_;
};

}  // namespace sluice::backend
