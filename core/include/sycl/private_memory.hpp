#pragma once

#include <cstddef>
#include <new>

#include <sycl/group.hpp>
#include <sycl/h_item.hpp>

namespace sycl {

/// One `T` for each work-item of a hierarchical kernel.
template <typename T, int Dimensions = 1>
class private_memory {
 public:
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;

#if defined(__SLUICE_OFFLOAD__)
  private_memory(const group<Dimensions>& g) : arena_(*g.arena_), restore_(arena_.next) {
    __sluice_uses_private_memory();
    const std::size_t begin = (arena_.next + alignof(T) - 1) / alignof(T) * alignof(T);
    arena_.next = begin + g.get_local_linear_range() * sizeof(element);
    if (alignof(T) > detail::least_local_alignment) arena_.next += alignof(T);
    if (arena_.next > arena_.end) __builtin_trap();
    elements_ = detail::local_memory_at<element>(begin);
    for (std::size_t i = 0; i < g.get_local_linear_range(); ++i) new (elements_ + i) element;
  }
  ~private_memory() { arena_.next = restore_; }
#else
  private_memory(const group<Dimensions>& g) : elements_(new element[g.get_local_linear_range()]) {}
  ~private_memory() { delete[] elements_; }
#endif

  T& operator()(const h_item<Dimensions>& work_item) {
    return elements_[work_item.get_physical_local().get_linear_id()].value;
  }

 private:
  struct element {
    T value;
  };

#if defined(__SLUICE_OFFLOAD__)
  detail::private_arena& arena_;
  std::size_t restore_;
#endif
  element* elements_;
};

}  // namespace sycl
