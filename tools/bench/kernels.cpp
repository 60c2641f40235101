// Kernels as people write them for GPUs: local memory, barriers, sub-groups, math and divergence. Standard
// SYCL 2020 on the default device.

#include <numeric>

#include "kernel_support.hpp"

// They index with ints, as such kernels do.
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result,
// bugprone-integer-division)
namespace {

using namespace bench;
using sycl::group_barrier;
using sycl::handler;
using sycl::local_accessor;
using sycl::nd_item;
using sycl::nd_range;

double tiled_matmul(sycl::queue& q) {
  constexpr int n = 512, tile = 16;
  Array<float> A(q, n * n, uniform), B(q, n * n, [](size_t i) { return uniform(i + 7); }), C(q, n * n);
  float *a = A.device, *b = B.device, *c = C.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      local_accessor<float, 2> ta({tile, tile}, h), tb({tile, tile}, h);
      h.parallel_for(nd_range<2>{{n, n}, {tile, tile}}, [=](nd_item<2> it) {
        int row = it.get_global_id(0), col = it.get_global_id(1), y = it.get_local_id(0),
            x = it.get_local_id(1);
        float sum = 0;
        for (int k0 = 0; k0 < n; k0 += tile) {
          ta[y][x] = a[row * n + k0 + x];
          tb[y][x] = b[(k0 + y) * n + col];
          group_barrier(it.get_group());
          for (int k = 0; k < tile; ++k) sum += ta[y][k] * tb[k][x];
          group_barrier(it.get_group());
        }
        c[row * n + col] = sum;
      });
    });
  });
  C.fetch();
  for (int i = 0; i < n * n; i += 997) {
    double want = 0;
    for (int k = 0; k < n; ++k) want += A.host[i / n * n + k] * B.host[k * n + i % n];
    check_near(C.host[i], want);
  }
  return ms;
}

double tree_reduction(sycl::queue& q) {
  constexpr size_t n = 1 << 22, width = 256;
  Array<unsigned> In(q, n, scramble), Out(q, n / width);
  unsigned *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      local_accessor<unsigned> part(width, h);
      h.parallel_for(nd_range<1>{n, width}, [=](nd_item<1> it) {
        unsigned l = it.get_local_id(0);
        part[l] = in[it.get_global_id(0)];
        for (unsigned half = it.get_local_range(0) / 2; half > 0; half /= 2) {
          group_barrier(it.get_group());
          if (l < half) part[l] += part[l + half];
        }
        if (l == 0) out[it.get_group(0)] = part[0];
      });
    });
  });
  Out.fetch();
  for (size_t g = 0; g < n / width; ++g)
    check(Out.host[g] == std::accumulate(In.host.begin() + g * width, In.host.begin() + (g + 1) * width, 0u));
  return ms;
}

double group_scan(sycl::queue& q) {
  constexpr size_t n = 1 << 22, width = 256;
  Array<unsigned> In(q, n, scramble), Out(q, n);
  unsigned *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.parallel_for(nd_range<1>{n, width}, [=](nd_item<1> it) {
      size_t i = it.get_global_id(0);
      out[i] = sycl::inclusive_scan_over_group(it.get_group(), in[i], sycl::plus<unsigned>());
    });
  });
  Out.fetch();
  for (size_t i = 0; i < n; ++i) check(Out.host[i] == In.host[i] + (i % width ? Out.host[i - 1] : 0));
  return ms;
}

// One sub-group a row, whatever its size.
double sub_group_softmax(sycl::queue& q) {
  constexpr size_t rows = 8192, cols = 256, width = 64;
  Array<float> In(q, rows * cols, [](size_t i) { return 8 * uniform(i); }), Out(q, rows * cols);
  float *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.parallel_for(nd_range<1>{rows, width}, [=](nd_item<1> it) {
      sycl::sub_group sg = it.get_sub_group();
      int lane = sg.get_local_linear_id(), lanes = sg.get_local_linear_range();
      for (size_t r = sg.get_group_linear_id(); r < width; r += sg.get_group_linear_range()) {
        size_t base = (it.get_group(0) * width + r) * cols;
        float top = -INFINITY, sum = 0;
        for (int c = lane; c < int(cols); c += lanes) top = sycl::max(top, in[base + c]);
        top = sycl::reduce_over_group(sg, top, sycl::maximum<float>());
        for (int c = lane; c < int(cols); c += lanes) sum += out[base + c] = sycl::exp(in[base + c] - top);
        sum = sycl::reduce_over_group(sg, sum, sycl::plus<float>());
        for (int c = lane; c < int(cols); c += lanes) out[base + c] /= sum;
      }
    });
  });
  Out.fetch();
  for (size_t r = 0; r < rows; r += 61) {
    double sum = 0;
    for (size_t c = 0; c < cols; ++c) sum += std::exp(In.host[r * cols + c]);
    for (size_t c = 0; c < cols; ++c)
      check_near(Out.host[r * cols + c] * sum, std::exp(In.host[r * cols + c]));
  }
  return ms;
}

double transpose(sycl::queue& q) {
  constexpr int n = 2048, tile = 16;
  Array<unsigned> In(q, n * n, scramble), Out(q, n * n);
  unsigned *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      local_accessor<unsigned, 2> t({tile, tile + 1}, h);
      h.parallel_for(nd_range<2>{{n, n}, {tile, tile}}, [=](nd_item<2> it) {
        int y = it.get_local_id(0), x = it.get_local_id(1), y0 = it.get_group(0) * tile,
            x0 = it.get_group(1) * tile;
        t[y][x] = in[(y0 + y) * n + x0 + x];
        group_barrier(it.get_group());
        out[(x0 + y) * n + y0 + x] = t[x][y];
      });
    });
  });
  Out.fetch();
  for (int i = 0; i < n * n; i += 13) check(Out.host[i] == In.host[i % n * n + i / n]);
  return ms;
}

double tiled_nbody(sycl::queue& q) {
  constexpr int n = 4096, width = 128;
  Array<float> Position(q, 3 * n, uniform), Force(q, n);
  float *p = Position.device, *force = Force.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      local_accessor<sycl::float4> others(width, h);
      h.parallel_for(nd_range<1>{n, width}, [=](nd_item<1> it) {
        int i = it.get_global_id(0), l = it.get_local_id(0);
        float x = p[i], y = p[n + i], z = p[2 * n + i], sum = 0;
        for (int j0 = 0; j0 < n; j0 += width) {
          others[l] = sycl::float4{p[j0 + l], p[n + j0 + l], p[2 * n + j0 + l], 1.f};
          group_barrier(it.get_group());
          for (int j = 0; j < width; ++j) {
            sycl::float4 o = others[j];
            float dx = o.x() - x, dy = o.y() - y, dz = o.z() - z;
            float r = sycl::rsqrt(dx * dx + dy * dy + dz * dz + 0.1f);
            sum += o.w() * r * r * r * (dx * dx + dy * dy);
          }
          group_barrier(it.get_group());
        }
        force[i] = sum;
      });
    });
  });
  Force.fetch();
  const auto& s = Position.host;
  for (int i = 0; i < n; i += 97) {
    double want = 0;
    for (int j = 0; j < n; ++j) {
      double dx = s[j] - s[i], dy = s[n + j] - s[n + i], dz = s[2 * n + j] - s[2 * n + i];
      want += (dx * dx + dy * dy) / std::pow(dx * dx + dy * dy + dz * dz + 0.1, 1.5);
    }
    check_near(Force.host[i], want);
  }
  return ms;
}

double local_histogram(sycl::queue& q) {
  constexpr size_t n = 1 << 22, bins = 256, each = 32;
  Array<unsigned> In(q, n, scramble), Counts(q, bins);
  unsigned *in = In.device, *counts = Counts.device;
  using sycl::memory_order, sycl::memory_scope, sycl::access::address_space;
  using Near =
      sycl::atomic_ref<unsigned, memory_order::relaxed, memory_scope::work_group, address_space::local_space>;
  using Far =
      sycl::atomic_ref<unsigned, memory_order::relaxed, memory_scope::device, address_space::global_space>;
  double ms = timed(q, [&] {
    q.fill(counts, 0u, bins);
    q.submit([&](handler& h) {
      local_accessor<unsigned> near(bins, h);
      h.parallel_for(nd_range<1>{n / each, bins}, [=](nd_item<1> it) {
        size_t l = it.get_local_id(0);
        near[l] = 0;
        group_barrier(it.get_group());
        for (size_t k = 0; k < each; ++k) Near(near[in[(it.get_group(0) * each + k) * bins + l] % bins]) += 1;
        group_barrier(it.get_group());
        Far(counts[l]) += near[l];
      });
    });
  });
  std::vector<unsigned> want(bins);
  for (unsigned v : In.host) ++want[v % bins];
  check(Counts.fetch() == want);
  return ms;
}

double bitonic_sort(sycl::queue& q) {
  constexpr unsigned n = 1 << 19, width = 256;
  Array<unsigned> In(q, n, scramble), Out(q, n);
  unsigned *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      local_accessor<unsigned> keys(width, h);
      h.parallel_for(nd_range<1>{n, width}, [=](nd_item<1> it) {
        unsigned l = it.get_local_id(0), mine = in[it.get_global_id(0)];
        for (unsigned size = 2; size <= width; size *= 2)
          for (unsigned step = size / 2; step > 0; step /= 2) {
            keys[l] = mine;
            group_barrier(it.get_group());
            unsigned other = keys[l ^ step];
            mine = ((l & size) == 0) == ((l & step) == 0) ? sycl::min(mine, other) : sycl::max(mine, other);
            group_barrier(it.get_group());
          }
        out[it.get_global_id(0)] = mine;
      });
    });
  });
  for (auto at = In.host.begin(); at != In.host.end(); at += width) std::sort(at, at + width);
  check(Out.fetch() == In.host);
  return ms;
}

template <class T>
T call_price(T spot, T strike, T years) {
  T spread = T(0.3) * sycl::sqrt(years), d = (sycl::log(spot / strike) + T(0.065) * years) / spread;
  auto normal = [](T v) { return T(0.5) + T(0.5) * sycl::erf(v * T(0.70710678)); };
  return spot * normal(d) - strike * sycl::exp(T(-0.02) * years) * normal(d - spread);
}

double option_prices(sycl::queue& q) {
  constexpr size_t n = 1 << 21;
  Array<float> In(q, 3 * n, [](size_t i) { return 1 + 9 * uniform(i); }), Out(q, n);
  float *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.parallel_for(n, [=](sycl::id<1> i) { out[i] = call_price(in[i], in[n + i], in[2 * n + i]); });
  });
  Out.fetch();
  for (size_t i = 0; i < n; i += 101)
    check_near(Out.host[i], call_price<double>(In.host[i], In.host[n + i], In.host[2 * n + i]));
  return ms;
}

int escape_time(float cx, float cy) {
  int steps = 0;
  for (float x = 0, y = 0; steps < 200 && x * x + y * y < 4; ++steps) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return steps;
}

double mandelbrot(sycl::queue& q) {
  constexpr int n = 768;
  Array<int> Out(q, n * n);
  int* out = Out.device;
  double ms = timed(q, [&] {
    q.parallel_for(sycl::range<2>{n, n}, [=](sycl::item<2> it) {
      out[it.get_linear_id()] = escape_time(int(it[1]) * 3.f / n - 2, int(it[0]) * 3.f / n - 1.5f);
    });
  });
  Out.fetch();
  int differing = 0;  // rounding may move points on the boundary
  for (int i = 0; i < n * n; i += 7)
    differing += Out.host[i] != escape_time(i % n * 3.f / n - 2, i / n * 3.f / n - 1.5f);
  check(differing < n * n / 7 / 100);
  return ms;
}

// No barrier: an nd_range with int indices and a guard, as ported from CUDA.
double guarded_stencil(sycl::queue& q) {
  constexpr int n = 500, padded = 512, sweeps = 20;
  Array<float> In(q, n * n, uniform), Out(q, n * n);
  float *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    for (int sweep = 0; sweep < sweeps; ++sweep)
      q.parallel_for(nd_range<2>{{padded, padded}, {8, 32}}, [=](nd_item<2> it) {
        int y = it.get_global_id(0), x = it.get_global_id(1), i = y * n + x;
        if (y < 1 || x < 1 || y >= n - 1 || x >= n - 1) return;
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
      });
  });
  Out.fetch();
  const auto& s = In.host;
  for (int y = 1; y < n - 1; ++y)
    for (int i = y * n + 1; i < y * n + n - 1; ++i)
      check_near(Out.host[i], (s[i - 1] + s[i + 1] + s[i - n] + s[i + n]) / 4);
  return ms;
}

double hierarchical_blur(sycl::queue& q) {
  constexpr size_t n = 1 << 22, width = 256;
  Array<float> In(q, n, uniform), Out(q, n);
  float *in = In.device, *out = Out.device;
  double ms = timed(q, [&] {
    q.submit([&](handler& h) {
      h.parallel_for_work_group(sycl::range<1>{n / width}, sycl::range<1>{width}, [=](sycl::group<1> g) {
        float tile[width];
        g.parallel_for_work_item(
            [&](sycl::h_item<1> it) { tile[it.get_local_id(0)] = in[it.get_global_id(0)]; });
        g.parallel_for_work_item([&](sycl::h_item<1> it) {
          size_t l = it.get_local_id(0);
          out[it.get_global_id(0)] = tile[l] + tile[(l + 1) % width];
        });
      });
    });
  });
  Out.fetch();
  for (size_t i = 0; i < n; i += 5)
    check_near(Out.host[i], In.host[i] + In.host[i / width * width + (i + 1) % width]);
  return ms;
}

}  // namespace
// NOLINTEND(bugprone-narrowing-conversions, bugprone-implicit-widening-of-multiplication-result,
// bugprone-integer-division)

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {{"tiled_matmul", "ms", in_order<tiled_matmul>},
                    {"tree_reduction", "ms", in_order<tree_reduction>},
                    {"group_scan", "ms", in_order<group_scan>},
                    {"sub_group_softmax", "ms", in_order<sub_group_softmax>},
                    {"transpose", "ms", in_order<transpose>},
                    {"tiled_nbody", "ms", in_order<tiled_nbody>},
                    {"local_histogram", "ms", in_order<local_histogram>},
                    {"bitonic_sort", "ms", in_order<bitonic_sort>},
                    {"option_prices", "ms", in_order<option_prices>},
                    {"mandelbrot", "ms", in_order<mandelbrot>},
                    {"guarded_stencil", "ms", in_order<guarded_stencil>},
                    {"hierarchical_blur", "ms", in_order<hierarchical_blur>}});
}
