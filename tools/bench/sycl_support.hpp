// What the SYCL benchmarks share. Standard SYCL 2020, so that they build on every implementation.
#pragma once

#include <sycl/sycl.hpp>

#include <future>

#include "harness.hpp"

namespace bench {

/// On the default device. Never destroyed, since not every implementation survives that at exit.
inline sycl::queue& default_queue() {
  static sycl::queue* const queue = [] {
    auto* made = new sycl::queue;
    std::fprintf(stderr, "device: %s\n", made->get_device().get_info<sycl::info::device::name>().c_str());
    return made;
  }();
  return *queue;
}

template <double (*Run)(sycl::queue&)>
double on_queue() {
  const double value = Run(default_queue());
  default_queue().wait_and_throw();
  return value;
}

template <double (*Run)(sycl::queue&, size_t)>
double median_on(sycl::queue& q) {
  return median([&](size_t n) { return Run(q, n); });
}

template <double (*Run)(sycl::queue&, size_t)>
constexpr auto repeated_on_queue = on_queue<median_on<Run>>;

using Cell = sycl::buffer<unsigned>;

/// One-element buffers, already allocated and set to `value` on the device.
inline std::vector<Cell> make_cells(sycl::queue& q, size_t count, unsigned value = 0) {
  std::vector<Cell> cells;
  for (size_t i = 0; i < count; ++i) {
    cells.emplace_back(sycl::range<1>{1});
    q.submit([&](sycl::handler& h) {
      sycl::accessor a{cells.back(), h, sycl::write_only, sycl::no_init};
      h.single_task([=] { a[0] = value; });
    });
  }
  q.wait();
  return cells;
}

/// Needs no C++ kernel, so it works on every device.
inline void zero(sycl::queue& q, Cell& c) {
  q.submit([&](sycl::handler& h) {
     h.fill(sycl::accessor{c, h, sycl::write_only, sycl::no_init}, 0u);
   }).wait();
}

inline unsigned value_of(Cell& c) { return sycl::host_accessor{c, sycl::read_only}[0]; }

inline sycl::event kernel_step(sycl::queue& q, Cell& c, size_t i) {
  return q.submit([&](sycl::handler& h) {
    sycl::accessor a{c, h, sycl::read_write};
    h.single_task([=] { a[0] = step(a[0], i); });
  });
}

/// Times body(cell, i) for i in [0, n); each call must apply step i to the cell.
template <class F>
double on_one_cell(sycl::queue& q, size_t n, F body) {
  Cell c = make_cells(q, 1)[0];
  const Timer t;
  for (size_t i = 0; i < n; ++i) body(c, i);
  q.wait();
  const double us = t.us_per(n);
  check(value_of(c) == after_steps(n));
  return us;
}

/// Calls body(k) for k in [0, count), each on a thread of its own.
template <class F>
void on_threads(size_t count, F body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (size_t k = 0; k < count; ++k) threads.push_back(std::async(std::launch::async, body, k));
  for (auto& thread : threads) thread.get();
}

/// Each of Count threads submits a chain on a buffer of its own.
template <size_t Count>
double threads(sycl::queue& q, size_t n) {
  auto cells = make_cells(q, Count);
  const Timer t;
  on_threads(Count, [&](size_t k) {
    for (size_t i = k; i < n; i += Count) kernel_step(q, cells[k], i);
  });
  q.wait();
  const double us = t.us_per(n);
  for (size_t k = 0; k < Count; ++k) check(value_of(cells[k]) == after_steps(n, k, Count));
  return us;
}

/// No command may start until the host accessor is gone.
inline double blocked_backlog(sycl::queue& q, size_t n) {
  Cell c = make_cells(q, 1, 7)[0];
  const Timer t;
  {
    sycl::host_accessor gate{c};
    for (size_t i = 0; i < n; ++i) kernel_step(q, c, i);
    gate[0] -= 7;
  }
  q.wait();
  const double us = t.us_per(n);
  check(value_of(c) == after_steps(n));
  return us;
}

/// Buffers and single tasks, as a runtime for task_cases.hpp.
template <class T>
class SyclTasks {
 public:
  using Data = sycl::buffer<T>;

  SyclTasks() {
    if (std::is_same_v<T, double> && !queue_.get_device().has(sycl::aspect::fp64)) throw Unsupported{};
  }

  Data make(size_t count) { return Data{sycl::range<1>{count}}; }

  template <class Body, class... In>
  void submit(Body body, Data& out, In&... in) {
    queue_.submit([&](sycl::handler& h) {
      launch(h, body, sycl::accessor{out, h, sycl::read_write}, sycl::accessor{in, h, sycl::read_only}...);
    });
  }

  template <class F>
  void run(F submit_all) {
    submit_all();
    queue_.wait_and_throw();
  }

  auto read(Data& data) { return sycl::host_accessor{data, sycl::read_only}; }

 private:
  template <class Body, class... Accessors>
  static void launch(sycl::handler& h, Body body, const Accessors&... accessors) {
    h.single_task([=] { body(accessors...); });
  }

  sycl::queue& queue_ = default_queue();
};

}  // namespace bench
