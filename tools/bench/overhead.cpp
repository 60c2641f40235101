// Scheduler overhead and kernel throughput of a SYCL 2020 implementation. harness.hpp describes the command
// line and the output; the last four cases have a fixed size.

#include <memory>
#include <type_traits>
#include <utility>

#include "sycl_support.hpp"
#include "task_cases.hpp"

namespace bench {

// Some implementations lack handler::host_task; the other cases still build.
struct Nothing {
  void operator()() const {}
};
template <class H, class = void>
constexpr bool has_host_task = false;
template <class H>
constexpr bool has_host_task<H, std::void_t<decltype(std::declval<H&>().host_task(Nothing{}))>> = true;

template <class H = sycl::handler>
void host_step(sycl::queue& q, Cell& c, size_t i) {
  if constexpr (has_host_task<H>) {
    q.submit([&](H& h) {
      sycl::accessor<unsigned, 1, sycl::access_mode::read_write, sycl::target::host_task> a{c, h};
      h.host_task([=] { a[0] = step(a[0], i); });
    });
  } else {
    throw Unsupported{};
  }
}

template <class T>
auto device_array(sycl::queue& q, size_t n) {
  const sycl::device d = q.get_device();
  if (!d.has(sycl::aspect::usm_device_allocations)) throw Unsupported{};
  if (std::is_same_v<T, double> && !d.has(sycl::aspect::fp64)) throw Unsupported{};
  auto release = [q](T* p) { sycl::free(p, q); };
  std::unique_ptr<T, decltype(release)> p{sycl::malloc_device<T>(n, q), release};
  if (!p) throw std::bad_alloc{};
  q.memset(p.get(), 0, n * sizeof(T)).wait();
  return p;
}

template <class T>
std::vector<T> download(sycl::queue& q, const T* p, size_t n) {
  std::vector<T> v(n);
  q.memcpy(v.data(), p, n * sizeof(T)).wait();
  return v;
}

double chain(sycl::queue& q, size_t n) {
  return on_one_cell(q, n, [&](Cell& c, size_t i) { kernel_step(q, c, i); });
}

double round_trip(sycl::queue& q, size_t n) {
  return on_one_cell(q, n, [&](Cell& c, size_t i) { kernel_step(q, c, i).wait(); });
}

double host_task_chain(sycl::queue& q, size_t n) {
  return on_one_cell(q, n, [&](Cell& c, size_t i) { host_step(q, c, i); });
}

double kernel_host_ping_pong(sycl::queue& q, size_t n) {
  return on_one_cell(q, n, [&](Cell& c, size_t i) {
    if (i % 2)
      host_step(q, c, i);
    else
      kernel_step(q, c, i);
  });
}

// Per pair of one kernel and one host accessor.
double host_accessor(sycl::queue& q, size_t n) {
  unsigned expected = 0;
  return on_one_cell(q, n, [&](Cell& c, size_t i) {
    kernel_step(q, c, i);
    expected = step(expected, i);
    check(sycl::host_accessor{c}[0] == expected);
  });
}

double independent(sycl::queue& q, size_t n) {
  auto cells = make_cells(q, lanes);
  const Timer t;
  for (size_t i = 0; i < n; ++i) kernel_step(q, cells[i % lanes], i);
  q.wait();
  const double us = t.us_per(n);
  for (size_t k = 0; k < lanes; ++k) check(value_of(cells[k]) == after_steps(n, k, lanes));
  return us;
}

double wavefront(sycl::queue& q, size_t n) {
  auto cells = make_cells(q, Wavefront::cells, 1);
  const Timer t;
  for (size_t i = 0; i < n; ++i)
    q.submit([&](sycl::handler& h) {
      sycl::accessor up{cells[Wavefront::up(i)], h, sycl::read_only};
      sycl::accessor left{cells[Wavefront::left(i)], h, sycl::read_only};
      sycl::accessor own{cells[Wavefront::own(i)], h, sycl::write_only};
      h.single_task([=] { own[0] = step(up[0], i) + left[0]; });
    });
  q.wait();
  const double us = t.us_per(n);
  const auto ref = Wavefront::after(n);
  for (size_t k = 0; k < ref.size(); ++k) check(value_of(cells[k]) == ref[k]);
  return us;
}

// One writer, then 1000 readers, repeated. Readers record what they saw in
// USM, which adds no dependencies.
double readers(sycl::queue& q, size_t n) {
  constexpr size_t period = 1001;
  Cell c = make_cells(q, 1)[0];
  auto memory = device_array<unsigned>(q, n);
  unsigned* seen = memory.get();
  const Timer t;
  for (size_t i = 0; i < n; ++i) {
    if (i % period == 0)
      kernel_step(q, c, i);
    else
      q.submit([&](sycl::handler& h) {
        sycl::accessor a{c, h, sycl::read_only};
        h.single_task([=] { seen[i] = a[0]; });
      });
  }
  q.wait();
  const double us = t.us_per(n);
  const auto got = download(q, seen, n);
  unsigned expected = 0;
  for (size_t i = 0; i < n; ++i) {
    if (i % period == 0)
      expected = step(expected, i);
    else
      check(got[i] == expected);
  }
  return us;
}

double usm_in_order(sycl::queue& base, size_t n) {
  sycl::queue q{base.get_context(), base.get_device(), sycl::property::queue::in_order{}};
  auto memory = device_array<unsigned>(q, 1);
  unsigned* p = memory.get();
  const Timer t;
  for (size_t i = 0; i < n; ++i) q.single_task([=] { *p = step(*p, i); });
  q.wait();
  const double us = t.us_per(n);
  check(download(q, p, 1)[0] == after_steps(n));
  return us;
}

double usm_events(sycl::queue& q, size_t n) {
  auto memory = device_array<unsigned>(q, 1);
  unsigned* p = memory.get();
  sycl::event last;
  const Timer t;
  for (size_t i = 0; i < n; ++i)
    last = q.submit([&](sycl::handler& h) {
      h.depends_on(last);
      h.single_task([=] { *p = step(*p, i); });
    });
  last.wait();
  const double us = t.us_per(n);
  check(download(q, p, 1)[0] == after_steps(n));
  return us;
}

// Per buffer: create over host memory, run one kernel, destroy (write back).
double buffer_churn(sycl::queue& q, size_t n) {
  unsigned x = 0;
  const Timer t;
  for (size_t i = 0; i < n; ++i) {
    Cell c{&x, sycl::range<1>{1}};
    kernel_step(q, c, i);
  }
  const double us = t.us_per(n);
  check(x == after_steps(n));
  return us;
}

void fill_inputs(sycl::queue& q, double* b, double* c) {
  q.parallel_for(sycl::range<1>{Stream::length}, [=](sycl::id<1> i) {
     b[i[0]] = double(i[0] % 8);
     c[i[0]] = 2.0;
   }).wait();
}

double triad(sycl::queue& q) {
  constexpr size_t n = Stream::length;
  auto ma = device_array<double>(q, n), mb = device_array<double>(q, n), mc = device_array<double>(q, n);
  double *a = ma.get(), *b = mb.get(), *c = mc.get();
  fill_inputs(q, b, c);
  const double rate = median([&](size_t) {
    const Timer t;
    q.parallel_for(sycl::range<1>{n}, [=](sycl::id<1> i) { a[i[0]] = b[i[0]] + 3.0 * c[i[0]]; }).wait();
    return Stream::gigabytes_per_second(3, t);
  });
  Stream::check_triad(download(q, a, n).data());
  return rate;
}

double dot(sycl::queue& q) {
  constexpr size_t n = Stream::length;
  auto mb = device_array<double>(q, n), mc = device_array<double>(q, n), ms = device_array<double>(q, 1);
  double *b = mb.get(), *c = mc.get(), *sum = ms.get();
  fill_inputs(q, b, c);
  return median([&](size_t) {
    q.memset(sum, 0, sizeof(double)).wait();
    const Timer t;
    q.submit([&](sycl::handler& h) {
      h.parallel_for(sycl::range<1>{n}, sycl::reduction(sum, sycl::plus<double>{}),
                     [=](sycl::id<1> i, auto& s) { s += b[i[0]] * c[i[0]]; });
    });
    q.wait();
    const double rate = Stream::gigabytes_per_second(2, t);
    Stream::check_dot(download(q, sum, 1)[0]);
    return rate;
  });
}

double tiled_matmul(sycl::queue& q) {
  constexpr size_t n = Matmul::n, tile = Matmul::tile;
  Matmul matrices;
  const sycl::range<1> size{n * n};
  sycl::buffer<float> ba{matrices.a.data(), size}, bb{matrices.b.data(), size}, bc{size};
  const double rate = median([&](size_t) {
    const Timer t;
    q.submit([&](sycl::handler& h) {
       sycl::accessor a{ba, h, sycl::read_only};
       sycl::accessor b{bb, h, sycl::read_only};
       sycl::accessor c{bc, h, sycl::write_only, sycl::no_init};
       sycl::local_accessor<float> ta{sycl::range<1>{tile * tile}, h}, tb{sycl::range<1>{tile * tile}, h};
       h.parallel_for(sycl::nd_range<2>{{n, n}, {tile, tile}}, [=](sycl::nd_item<2> it) {
         const size_t row = it.get_global_id(0), col = it.get_global_id(1);
         const size_t y = it.get_local_id(0), x = it.get_local_id(1);
         float sum = 0;
         for (size_t base = 0; base < n; base += tile) {
           ta[y * tile + x] = a[row * n + base + x];
           tb[y * tile + x] = b[(base + y) * n + col];
           sycl::group_barrier(it.get_group());
           for (size_t k = 0; k < tile; ++k) sum += ta[y * tile + k] * tb[k * tile + x];
           sycl::group_barrier(it.get_group());
         }
         c[row * n + col] = sum;
       });
     }).wait();
    return Matmul::gigaflops(t);
  });
  sycl::host_accessor got{bc, sycl::read_only};
  for (size_t i = 0; i < n * n; ++i) check(got[i] == matrices.product[i]);
  return rate;
}

}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  const std::vector<Case> cases{
      {"chain", "us", repeated_on_queue<chain>},
      {"independent", "us", repeated_on_queue<independent>},
      {"wavefront", "us", repeated_on_queue<wavefront>},
      {"readers", "us", repeated_on_queue<readers>},
      {"usm_in_order", "us", repeated_on_queue<usm_in_order>},
      {"usm_events", "us", repeated_on_queue<usm_events>},
      {"round_trip", "us", repeated_on_queue<round_trip>},
      {"host_task_chain", "us", repeated_on_queue<host_task_chain>},
      {"kernel_host_ping_pong", "us", repeated_on_queue<kernel_host_ping_pong>, 512},
      {"host_accessor", "us", repeated_on_queue<host_accessor>},
      {"blocked_backlog", "us", repeated_on_queue<blocked_backlog>, 2048},
      {"buffer_churn", "us", repeated_on_queue<buffer_churn>, 2048},
      {"threads", "us", repeated_on_queue<threads<4>>},
      {"triad", "GB/s", on_queue<triad>},
      {"dot", "GB/s", on_queue<dot>},
      {"tiled_matmul", "GFLOP/s", on_queue<tiled_matmul>},
      {"cholesky", "ms", repeated<task_cholesky<SyclTasks, 1024, 32>>},
  };
  return run_cases(argc, argv, cases);
}
