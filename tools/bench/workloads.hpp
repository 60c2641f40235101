// The shapes and right answers of the cases that several programs implement.
#pragma once

#include "harness.hpp"

namespace bench {

/// `independent` spreads its commands over this many cells.
constexpr size_t lanes = 64;

/// Repeated sweeps over 16 x 16 tiles that start at 1; row 0 and column 0 are a fixed border.
struct Wavefront {
  static constexpr size_t side = 16, pitch = side + 1, cells = pitch * pitch;

  static size_t own(size_t i) { return (i / side % side + 1) * pitch + i % side + 1; }
  static size_t up(size_t i) { return own(i) - pitch; }
  static size_t left(size_t i) { return own(i) - 1; }

  static std::vector<unsigned> after(size_t n) {
    std::vector<unsigned> values(cells, 1);
    for (size_t i = 0; i < n; ++i) values[own(i)] = step(values[up(i)], i) + values[left(i)];
    return values;
  }
};

/// `triad` and `dot` run over b[i] = i % 8 and c[i] = 2.
struct Stream {
  static constexpr size_t length = size_t{1} << 24;

  static double gigabytes_per_second(size_t arrays, const Timer& timer) {
    return 1e-9 * double(arrays * length * sizeof(double)) / timer.seconds();
  }
  static void check_triad(const double* a) {
    for (size_t i = 0; i < length; ++i) check(a[i] == double(i % 8 + 6));
  }
  static void check_dot(double sum) { check(sum == 7.0 * length); }
};

struct Matmul {
  static constexpr size_t n = 512, tile = 16;
  std::vector<float> a, b, product;

  Matmul() : a(n * n), b(n * n), product(n * n) {
    for (size_t i = 0; i < n * n; ++i) {
      a[i] = float(i % 7);
      b[i] = float(i % 5);
    }
    for (size_t i = 0; i < n; ++i)
      for (size_t k = 0; k < n; ++k)
        for (size_t j = 0; j < n; ++j) product[i * n + j] += a[i * n + k] * b[k * n + j];
  }

  static double gigaflops(const Timer& timer) { return 2e-9 * n * n * n / timer.seconds(); }
};

/// `upload` sends 256 MiB of pageable memory to a device. Each repeat takes new memory, as an application
/// would, so that nothing page-locked for the last one helps.
struct Upload {
  static constexpr size_t count = size_t{1} << 26, bytes = count * sizeof(unsigned);
  std::vector<unsigned> data;

  Upload() : data(count) {
    for (size_t i = 0; i < count; ++i) data[i] = step(unsigned(i), i);
  }

  static double gigabytes_per_second(const Timer& timer) { return 1e-9 * bytes / timer.seconds(); }
};

/// `replay` runs a recorded chain of this many steps again and again.
struct Replay {
  static constexpr size_t length = 256;

  static size_t rounds(size_t n) { return (n + length - 1) / length; }
  static unsigned after(size_t rounds) {
    unsigned x = 0;
    for (size_t i = 0; i < rounds * length; ++i) x = step(x, i % length);
    return x;
  }
};

/// step() as a device kernel, `step_cell(unsigned* cell, unsigned i)`.
constexpr const char* step_opencl_c =
    "kernel void step_cell(global unsigned* cell, unsigned i) { *cell = *cell * 31u + i + 1u; }";
constexpr const char* step_ptx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .entry step_cell(.param .u64 cell, .param .u32 i) {
  .reg .u64 address;
  .reg .u32 x, increment;
  ld.param.u64 address, [cell];
  ld.param.u32 increment, [i];
  add.u32 increment, increment, 1;
  ld.u32 x, [address];
  mad.lo.u32 x, x, 31, increment;
  st.u32 [address], x;
  ret;
}
)";

}  // namespace bench
