#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

/// Blocks for a launch that names no work-group size. Needs no driver.
namespace sluice::backend::cuda {

using Extents = std::array<std::size_t, 3>;

/// The largest divisor of `extent` up to `limit`; whole warps where that is possible.
inline std::size_t best_divisor(std::size_t extent, std::size_t limit) {
  constexpr std::size_t warp = 32;
  if (extent <= limit) return extent;
  const std::size_t step = extent % warp == 0 && limit >= warp ? warp : 1;
  std::size_t divisor = limit / step * step;
  while (extent % divisor != 0) divisor -= step;
  return divisor;
}

/// A block that divides `global`, and keeps the grid within `max_grid` if its divisors allow.
inline Extents choose_block(const Extents& global, std::size_t max_threads, const Extents& max_block,
                            const Extents& max_grid) {
  constexpr std::size_t preferred_threads = 256;
  Extents block{1, 1, 1};
  // Grids are short along y and z, so those axes first get what they cannot do without.
  for (const int axis : {2, 1}) {
    const std::size_t limit = std::min(max_block[axis], max_threads / (block[1] * block[2]));
    std::size_t needed = (global[axis] - 1) / max_grid[axis] + 1;
    while (needed <= limit && global[axis] % needed != 0) ++needed;
    if (needed <= limit) block[axis] = needed;
  }
  for (const int axis : {0, 1, 2}) {
    const std::size_t room = std::min(preferred_threads, max_threads) / (block[0] * block[1] * block[2]);
    if (room < 2) break;
    block[axis] *= best_divisor(global[axis] / block[axis], std::min(room, max_block[axis] / block[axis]));
  }
  return block;
}

}  // namespace sluice::backend::cuda
