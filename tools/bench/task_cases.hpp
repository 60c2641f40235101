// Task graphs written once for every runtime that orders tasks by the data that they use.
//
// A runtime is a class template Tasks<T> with these members:
//   Data                                  an array of T; a cheap handle
//   Data make(size_t count)
//   void submit(body, Data out, Data in...)   calls body(out, in...), whose arguments can be indexed
//   void run(f)                           calls f, which submits, and waits for all that it submitted
//   auto read(Data)                       something to index on the host, after run
#pragma once

#include <cmath>

#include "workloads.hpp"

namespace bench {

template <class Tasks, class T>
auto filled_cells(Tasks& tasks, size_t count, T value) {
  std::vector<typename Tasks::Data> cells;
  cells.reserve(count);
  for (size_t i = 0; i < count; ++i) cells.push_back(tasks.make(1));
  tasks.run([&] {
    for (auto& cell : cells) tasks.submit([=](const auto& a) { a[0] = value; }, cell);
  });
  return cells;
}

template <template <class> class Tasks, size_t Lanes>
double task_chains(size_t n) {
  Tasks<unsigned> tasks;
  auto cells = filled_cells(tasks, Lanes, 0u);
  const Timer timer;
  tasks.run([&] {
    for (size_t i = 0; i < n; ++i)
      tasks.submit([=](const auto& a) { a[0] = step(a[0], i); }, cells[i % Lanes]);
  });
  const double us = timer.us_per(n);
  for (size_t k = 0; k < Lanes; ++k) check(tasks.read(cells[k])[0] == after_steps(n, k, Lanes));
  return us;
}

template <template <class> class Tasks>
double task_wavefront(size_t n) {
  Tasks<unsigned> tasks;
  auto cells = filled_cells(tasks, Wavefront::cells, 1u);
  const Timer timer;
  tasks.run([&] {
    for (size_t i = 0; i < n; ++i)
      tasks.submit(
          [=](const auto& own, const auto& up, const auto& left) { own[0] = step(up[0], i) + left[0]; },
          cells[Wavefront::own(i)], cells[Wavefront::up(i)], cells[Wavefront::left(i)]);
  });
  const double us = timer.us_per(n);
  const auto expected = Wavefront::after(n);
  for (size_t k = 0; k < cells.size(); ++k) check(tasks.read(cells[k])[0] == expected[k]);
  return us;
}

/// The three tile operations of a Cholesky factorization, on tiles of T x T.
template <size_t T>
struct Tile {
  struct Factor {
    template <class A>
    void operator()(const A& a) const {
      for (size_t r = 0; r < T; ++r)
        for (size_t c = 0; c <= r; ++c) {
          double x = a[r * T + c];
          for (size_t m = 0; m < c; ++m) x -= a[r * T + m] * a[c * T + m];
          a[r * T + c] = r == c ? std::sqrt(x) : x / a[c * T + c];
        }
    }
  };
  struct Solve {
    template <class A, class In>
    void operator()(const A& a, const In& diagonal) const {
      for (size_t r = 0; r < T; ++r)
        for (size_t c = 0; c < T; ++c) {
          double x = a[r * T + c];
          for (size_t m = 0; m < c; ++m) x -= a[r * T + m] * diagonal[c * T + m];
          a[r * T + c] = x / diagonal[c * T + c];
        }
    }
  };
  struct Update {
    template <class A, class In>
    void operator()(const A& a, const In& u, const In& v) const {
      for (size_t r = 0; r < T; ++r)
        for (size_t c = 0; c < T; ++c) {
          double x = a[r * T + c];
          for (size_t m = 0; m < T; ++m) x -= u[r * T + m] * v[c * T + m];
          a[r * T + c] = x;
        }
    }
  };
};

/// Milliseconds for a tiled Cholesky of order N. The matrix is A(i,j) = s(i) s(j) (min(i,j) + 1), whose
/// factor is L(i,j) = s(i) for j <= i.
template <template <class> class Tasks, size_t N, size_t T>
double task_cholesky(size_t) {
  constexpr size_t tiles = N / T;
  auto s = [](size_t i) { return double(1 + i % 3); };
  Tasks<double> tasks;
  std::vector<typename Tasks<double>::Data> lower;
  auto at = [&](size_t i, size_t j) -> auto& { return lower[i * (i + 1) / 2 + j]; };
  while (lower.size() < tiles * (tiles + 1) / 2) lower.push_back(tasks.make(T * T));
  tasks.run([&] {
    for (size_t i = 0; i < tiles; ++i)
      for (size_t j = 0; j <= i; ++j)
        tasks.submit(
            [=](const auto& a) {
              for (size_t e = 0; e < T * T; ++e) {
                const size_t r = i * T + e / T, c = j * T + e % T;
                a[e] = s(r) * s(c) * double((r < c ? r : c) + 1);
              }
            },
            at(i, j));
  });

  const Timer timer;
  tasks.run([&] {
    for (size_t k = 0; k < tiles; ++k) {
      tasks.submit(typename Tile<T>::Factor{}, at(k, k));
      for (size_t i = k + 1; i < tiles; ++i) tasks.submit(typename Tile<T>::Solve{}, at(i, k), at(k, k));
      for (size_t i = k + 1; i < tiles; ++i)
        for (size_t j = k + 1; j <= i; ++j)
          tasks.submit(typename Tile<T>::Update{}, at(i, j), at(i, k), at(j, k));
    }
  });
  const double ms = timer.seconds() * 1e3;

  for (size_t i = 0; i < tiles; ++i)
    for (size_t j = 0; j <= i; ++j) {
      const auto a = tasks.read(at(i, j));
      for (size_t e = 0; e < T * T; ++e)
        if (j < i || e % T <= e / T) check(std::abs(a[e] - s(i * T + e / T)) < 1e-6);
    }
  return ms;
}

/// A cell of the stencil: a chain of dependent operations, which no compiler shortens or vectorizes.
struct StencilTask {
  size_t iterations;

  template <class A, class In>
  void operator()(const A& next, const In& left, const In& own, const In& right) const {
    unsigned x = step(left[0], own[0]) + 7u * right[0];
    for (size_t i = 0; i < iterations; ++i) x = (x ^ (x >> 15)) * 0x2c1b3c6du + 1u;
    next[0] = x;
  }
};

struct StencilPoint {
  double task_us, efficiency;
};

/// A ring of two cells per CPU, each step of each cell a task, against the same work in a loop.
template <template <class> class Tasks>
StencilPoint stencil_point(size_t iterations) {
  const size_t cpus = cpu_count(), width = std::max<size_t>(4, 2 * cpus);
  const size_t steps = std::clamp<size_t>((commands << 10) / iterations / width, 16, 512);
  auto sweep = [&](auto& cells, auto apply) {
    for (size_t t = 0; t < steps; ++t) {
      const size_t from = t % 2 * width, to = width - from;
      for (size_t x = 0; x < width; ++x)
        apply(cells[to + x], cells[from + (x + width - 1) % width], cells[from + x],
              cells[from + (x + 1) % width]);
    }
  };
  const StencilTask task{iterations};

  std::vector<unsigned> expected(2 * width, 1);
  const Timer serial;
  sweep(expected, [&](auto&... cell) { task(&cell...); });
  const double task_us = serial.us_per(steps * width);

  const double parallel_us = median([&](size_t) {
    Tasks<unsigned> tasks;
    auto cells = filled_cells(tasks, 2 * width, 1u);
    const Timer timer;
    tasks.run([&] { sweep(cells, [&](auto&... cell) { tasks.submit(task, cell...); }); });
    const double us = timer.us_per(steps * width);
    for (size_t k = 0; k < cells.size(); ++k) check(tasks.read(cells[k])[0] == expected[k]);
    return us;
  });
  return {task_us, task_us / (double(cpus) * parallel_us)};
}

/// The shortest task, in microseconds, at which the stencil keeps half of the CPUs' peak. Prints the sweep.
template <template <class> class Tasks>
double smallest_task() {
  StencilPoint below{};
  for (size_t iterations = 16; iterations <= size_t{1} << 20; iterations *= 2) {
    const StencilPoint point = stencil_point<Tasks>(iterations);
    std::fprintf(stderr, "tasks of %.2f us: efficiency %.2f\n", point.task_us, point.efficiency);
    if (point.efficiency >= 0.5) {
      if (below.task_us == 0) return point.task_us;
      const double part = (0.5 - below.efficiency) / (point.efficiency - below.efficiency);
      return below.task_us * std::pow(point.task_us / below.task_us, part);
    }
    below = point;
  }
  throw std::runtime_error("no task size reaches half of the peak; are other programs using the CPUs?");
}

template <template <class> class Tasks>
std::vector<Case> task_cases() {
  return {
      {"chain", "us", repeated<task_chains<Tasks, 1>>},
      {"independent", "us", repeated<task_chains<Tasks, lanes>>},
      {"wavefront", "us", repeated<task_wavefront<Tasks>>},
      {"cholesky", "ms", repeated<task_cholesky<Tasks, 1024, 32>>},
      {"cholesky_64", "ms", repeated<task_cholesky<Tasks, 3072, 64>>},
      {"smallest_task", "us", smallest_task<Tasks>},
  };
}

}  // namespace bench
