#pragma once

#include <cstddef>
#include <cstdint>

#include <sycl/id.hpp>

// What the headers say to sluice-c++'s vectorizer, in the device pass for the TBB device. None of these
// functions exists at run time. Axis 0 varies fastest. Outside a loop over work-items, a thread counts as
// one.

#if defined(__SLUICE_VECTOR_CODE__)
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
/// Calls `body(kernel, context)` for each work-item of a box, whose extents are from 1 to 65,536. Neither
/// object may change meanwhile.
void __sluice_work_items(void (*body)(const void*, const void*), const void* kernel, const void* context,
                         std::size_t size_0, std::size_t size_1, std::size_t size_2, std::size_t origin_0,
                         std::size_t origin_1, std::size_t origin_2);
[[gnu::const]] std::size_t __sluice_local_id(int axis);
[[gnu::const]] std::size_t __sluice_local_size(int axis);
/// The box's origin plus the local id.
[[gnu::const]] std::size_t __sluice_global_id(int axis);
[[gnu::const]] std::byte* __sluice_local_memory();

/// The work-item's place in its vector. The lanes that hold work-items come first, with consecutive ids.
[[gnu::const]] std::uint32_t __sluice_lane();
[[gnu::const]] std::uint32_t __sluice_active_lanes();
/// Beside a loop over work-items, it gives the number that the loop has.
[[gnu::const]] std::uint32_t __sluice_lanes();
/// Calling it makes each sub-group a vector.
[[gnu::const]] std::uint32_t __sluice_sub_group_size();

/// Between two barriers, vectors run in the order of their ids.
void __sluice_barrier();
void __sluice_sub_group_barrier();
[[gnu::const]] std::uint32_t __sluice_shuffle_32(std::uint32_t value, std::uint32_t lane);
[[gnu::const]] std::uint64_t __sluice_shuffle_64(std::uint64_t value, std::uint32_t lane);

[[gnu::const]] float __sluice_rsqrt(float x);
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace sycl::detail {

/// The lanes of a vector call `function` one after another, so it may update what they share.
template <typename Function>
void in_turn(const Function& function) {
  function();
}

#if defined(__SLUICE_VECTOR_CODE__)

inline constexpr std::uint32_t most_lanes = 32;
inline constexpr std::size_t longest_row = 1 << 16;

/// The id or range that a builtin gives by axis.
template <typename Index, typename Builtin>
Index on_axes(Builtin builtin) noexcept {
  Index index;
  index[Index::dimensions - 1] = builtin(0);
  if constexpr (Index::dimensions > 1) index[Index::dimensions - 2] = builtin(1);
  if constexpr (Index::dimensions > 2) index[0] = builtin(2);
  return index;
}

template <int Axis, typename Index>
std::size_t on_axis(const Index& index, std::size_t otherwise) noexcept {
  if constexpr (Axis < Index::dimensions) {
    return index[Index::dimensions - 1 - Axis];
  } else {
    return otherwise;
  }
}

template <typename Kernel, typename Visit>
void run_work_item(const void* kernel, const void* visit) {
  (*static_cast<const Visit*>(visit))(*static_cast<const Kernel*>(kernel));
}

/// Calls `visit(kernel)` for each work-item. `visit` should capture by value.
template <int Dimensions, typename Kernel, typename Visit>
void for_each_work_item(const range<Dimensions>& size, const id<Dimensions>& origin, const Kernel& kernel,
                        const Visit& visit) {
  __sluice_work_items(&run_work_item<Kernel, Visit>, __builtin_addressof(kernel), &visit, on_axis<0>(size, 1),
                      on_axis<1>(size, 1), on_axis<2>(size, 1), on_axis<0>(origin, 0), on_axis<1>(origin, 0),
                      on_axis<2>(origin, 0));
}

#endif

}  // namespace sycl::detail
