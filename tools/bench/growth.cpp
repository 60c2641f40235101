// Whether a command costs more when there is more of something. Each case gives the cost of one command among
// ten times N of that thing, over its cost among N: about 1 if the whole is linear, and 10 if it is
// quadratic.

#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/ext/sluice/tbb.hpp>

#include <ctime>
#include <deque>

#include "sycl_support.hpp"

namespace bench {
namespace {

/// The calling thread's own time, which leaves out how the commands' threads were scheduled.
struct CpuTimer {
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return double(time.tv_sec) * 1e6 + double(time.tv_nsec) * 1e-3;
  }
  double start = now();
  double us_per(size_t n) const { return (now() - start) / double(n); }
};

template <double (*Cost)(size_t)>
double growth() {
  Cost(commands);
  std::vector<double> ratios(repeats);
  for (double& ratio : ratios) {
    const double few = Cost(commands);
    ratio = Cost(10 * commands) / few;
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];
}

sycl::queue& host_queue() {
  static sycl::queue queue{[](const sycl::device& device) {
    return device.get_backend() == sycl::backend::ext_sluice_tbb ? 1 : -1;
  }};
  return queue;
}

constexpr size_t tile = 64;
constexpr size_t device_bytes = size_t{4} << 20;

// Twice as many buffers as the device holds.
double evictions(size_t n) {
  const std::vector<sycl::device> devices = sycl::device::get_devices();
  const auto discrete = std::find_if(devices.begin(), devices.end(), [](const sycl::device& device) {
    return device.get_backend() == sycl::backend::opencl;
  });
  if (discrete == devices.end()) throw Unsupported{};
  static sycl::queue q{*discrete};
  std::deque<Cell> buffers;
  const CpuTimer timer;
  for (size_t i = 0; i < n; ++i) {
    Cell& buffer = buffers.emplace_back(2 * device_bytes / sizeof(unsigned) / n);
    q.submit([&](sycl::handler& h) {
      h.fill(sycl::accessor{buffer, h, sycl::write_only, sycl::no_init}, unsigned(i));
    });
  }
  const double us = timer.us_per(n);
  check(value_of(buffers[1]) == 1 && value_of(buffers.back()) == n - 1);
  q.wait_and_throw();
  return us;
}

double idle_queues(size_t n) {
  sycl::queue& q = host_queue();
  std::vector<sycl::queue> queues;
  for (size_t i = 0; i < n; ++i) queues.emplace_back(q.get_device()).single_task([] {}).wait();
  const CpuTimer timer;
  for (size_t i = 0; i < n; ++i) sycl::free(sycl::malloc_shared<int>(1, q), q);
  return timer.us_per(n);
}

// Every other tile, so that the written bytes are no one range either.
void write_tiles(Cell& buffer, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    Cell part{buffer, 2 * i * tile, tile};
    host_queue().submit([&](sycl::handler& h) {
      sycl::accessor a{part, h, sycl::write_only};
      h.single_task([=] { a[0] = 1; });
    });
  }
}

void read_whole(Cell& buffer, std::vector<unsigned>& seen, const sycl::event& after = {}) {
  for (unsigned& each : seen) {
    host_queue().submit([&](sycl::handler& h) {
      sycl::accessor a{buffer, h, sycl::read_only};
      h.depends_on(after);
      h.single_task([a, out = &each] { *out = a[0]; });
    });
  }
}

double finished_sub_buffers(size_t n) {
  Cell buffer{2 * n * tile};
  std::vector<unsigned> seen(n);
  const CpuTimer writing;
  write_tiles(buffer, n);
  const double us = writing.us_per(n);
  host_queue().wait();
  const CpuTimer reading;
  read_whole(buffer, seen);
  const double more = reading.us_per(n);
  host_queue().wait();
  check(seen == std::vector<unsigned>(n, 1));
  return us + more;
}

double readers_before_tiles(size_t n) {
  Cell buffer{2 * n * tile};
  zero(host_queue(), buffer);
  std::vector<unsigned> seen(n, 1);
  const sycl::ext::sluice::gate gate;
  const CpuTimer timer;
  read_whole(buffer, seen, gate.get_event());
  write_tiles(buffer, n);
  const double us = timer.us_per(n);
  gate.open();
  host_queue().wait();
  check(seen == std::vector<unsigned>(n, 0) && value_of(buffer) == 1);
  return us;
}

double accessors_in_a_group(size_t n) {
  std::vector<Cell> cells = make_cells(host_queue(), n, 1);
  size_t sum = 0;
  const CpuTimer timer;
  const sycl::event done = host_queue().submit([&](sycl::handler& h) {
    std::vector<sycl::accessor<unsigned>> all;
    all.reserve(n);
    for (Cell& cell : cells) all.emplace_back(cell, h);
    h.host_task([all = std::move(all), &sum] {
      for (const auto& each : all) sum += each[0];
    });
  });
  const double us = timer.us_per(n);
  done.wait();
  check(sum == n);
  return us;
}

// Recording and finalizing steps of a host task and a kernel, which all read one input.
double recorded_nodes(size_t n) {
  sycl::queue q{host_queue().get_device(), sycl::property::queue::in_order{}};
  std::vector<Cell> cells = make_cells(q, 2, 1);
  size_t host_tasks = 0;
  const CpuTimer timer;
  sycl::ext::oneapi::experimental::command_graph graph{q};
  graph.begin_recording(q);
  for (size_t i = 0; i < n; ++i) {
    q.submit([&](sycl::handler& h) { h.host_task([&host_tasks] { ++host_tasks; }); });
    q.submit([&](sycl::handler& h) {
      sycl::accessor input{cells[0], h, sycl::read_only};
      sycl::accessor sum{cells[1], h};
      h.single_task([=] { sum[0] += input[0]; });
    });
  }
  graph.end_recording();
  const auto steps = graph.finalize();
  const double us = timer.us_per(n);
  q.ext_oneapi_graph(steps).wait();
  check(host_tasks == n && value_of(cells[1]) == n + 1);
  return us;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  setenv("SLUICE_OPENCL_DISCRETE", "1", 1);
  setenv("SLUICE_DEVICE_MEMORY", std::to_string(device_bytes).c_str(), 1);
  return run_cases(argc, argv,
                   {{"evictions", "times", growth<evictions>, 600},
                    {"idle_queues", "times", growth<idle_queues>, 1000},
                    {"finished_sub_buffers", "times", growth<finished_sub_buffers>, 1000},
                    {"readers_before_tiles", "times", growth<readers_before_tiles>, 1000},
                    {"accessors_in_a_group", "times", growth<accessors_in_a_group>, 1000},
                    {"recorded_nodes", "times", growth<recorded_nodes>, 1000}});
}
