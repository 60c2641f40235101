#pragma once

#include <cstddef>

#include <sycl/id.hpp>

// A function that holds a kernel's loops. g++ at -O2 vectorizes only loops that need no remainder and no
// run-time check; these options lift that for kernels alone, and change the meaning of no code.
#if defined(__clang__) || !defined(__OPTIMIZE__) || defined(__OPTIMIZE_SIZE__) || __GNUC__ < 12
#define SLUICE_KERNEL_LOOPS(...) __attribute__((flatten))
#else
#define SLUICE_KERNEL_LOOPS(...)                                                               \
  __attribute__((flatten, optimize("tree-vectorize", "vect-cost-model=dynamic", "split-loops", \
                                   "unswitch-loops", __VA_ARGS__)))
#endif

// Says that the iterations of the next loop are independent. clang checks that at run time instead.
#if defined(__clang__)
#define SLUICE_INDEPENDENT_ITERATIONS
#else
#define SLUICE_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace sycl::detail {

/// Moves `index` to the start of the next row of `extent`.
template <int Dimensions>
constexpr void next_row(id<Dimensions>& index, const range<Dimensions>& extent) noexcept {
  index[Dimensions - 1] = 0;
  if constexpr (Dimensions == 2) ++index[0];
  if constexpr (Dimensions == 3) {
    if (++index[1] == extent[1]) {
      index[1] = 0;
      ++index[0];
    }
  }
}

template <int Dimensions>
constexpr void next_index(id<Dimensions>& index, const range<Dimensions>& extent) noexcept {
  if (++index[Dimensions - 1] == extent[Dimensions - 1]) next_row(index, extent);
}

/// Calls `visit(index, lane)` for the linear positions [begin, end) of `extent`, in order, until it returns
/// false. The inner loop runs along a row. With `Lanes` above one it takes at most that many steps, which
/// `lane` counts. `Independent` promises that no call reads or writes what another writes.
template <bool Independent, std::size_t Lanes = 1, int Dimensions, typename Visit>
void walk_indices(const range<Dimensions>& extent, std::size_t begin, std::size_t end, const Visit& visit) {
  constexpr int last = Dimensions - 1;
  id<Dimensions> start = begin == 0 ? id<Dimensions>() : delinearize(begin, extent);
  for (std::size_t left = end - begin; left != 0;) {
    std::size_t count = extent[last] - start[last];
    if (count > left) count = left;
    if (Lanes > 1 && count > Lanes) count = Lanes;
    const auto step = [&](std::size_t k) {
      id<Dimensions> index = start;
      index[last] += k;
      return visit(index, Lanes > 1 ? k : 0);
    };
    if constexpr (Independent) {
      SLUICE_INDEPENDENT_ITERATIONS
      for (std::size_t k = 0; k < count; ++k) {
        if (!step(k)) return;
      }
    } else {
      for (std::size_t k = 0; k < count; ++k) {
        if (!step(k)) return;
      }
    }
    left -= count;
    start[last] += count;
    if (start[last] == extent[last]) next_row(start, extent);
  }
}

/// From a builtin that takes the driver's axes, of which 0 varies fastest.
template <int Dimensions>
id<Dimensions> from_axes(std::size_t (*read)(int axis)) noexcept {
  id<Dimensions> index;
  index[Dimensions - 1] = read(0);
  if constexpr (Dimensions > 1) index[Dimensions - 2] = read(1);
  if constexpr (Dimensions > 2) index[0] = read(2);
  return index;
}

/// The first `Dimensions` of `values`, as a range or an id.
template <typename Index>
constexpr Index index_from(const std::size_t (&values)[3]) noexcept {
  Index index;
  index[0] = values[0];
  if constexpr (Index::dimensions > 1) index[1] = values[1];
  if constexpr (Index::dimensions > 2) index[2] = values[2];
  return index;
}

}  // namespace sycl::detail
