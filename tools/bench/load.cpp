// Sluice under load: many threads, long runs and deep backlogs. Run one case a process, since the
// memory cases read the process's own figures.

#include <fstream>
#include <thread>

#include "replay.hpp"
#include "source_step.hpp"

namespace bench {
namespace {

/// A size in /proc/self/status: "VmRSS:" is resident now, "VmHWM:" at the peak.
double process_bytes(const std::string& field) {
  std::ifstream status{"/proc/self/status"};
  double kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == field && status >> kibibytes) return kibibytes * 1024;
  throw Unsupported{};
}

constexpr size_t batch = 1000;

double peak_memory(sycl::queue& q) {
  on_one_cell(q, commands, [&](Cell& cell, size_t i) {
    kernel_step(q, cell, i);
    if ((i + 1) % batch == 0) q.wait();
  });
  return process_bytes("VmHWM:") / 1e6;
}

double backlog_memory(sycl::queue& q) {
  blocked_backlog(q, batch);
  const double before = process_bytes("VmRSS:");
  blocked_backlog(q, commands);
  return (process_bytes("VmHWM:") - before) / double(commands);
}

// Eight threads, each with a buffer that visits a second backend for 4 commands in every 1000. The result is
// how much the process grew after the first tenth of the run.
double soak(sycl::queue& q) {
  constexpr size_t thread_count = 8, abroad = 4;
  SourceStep second;
  auto cells = make_cells(q, thread_count);
  const size_t each = commands / thread_count;
  auto advance = [&](size_t first, size_t last) {
    on_threads(thread_count, [&](size_t k) {
      for (size_t i = first; i < last; ++i) {
        sycl::event done = i % batch < abroad ? second.submit(cells[k], i) : kernel_step(q, cells[k], i);
        if ((i + 1) % batch == 0) done.wait_and_throw();
      }
    });
    for (Cell& cell : cells) check(value_of(cell) == after_steps(last));
    const double megabytes = process_bytes("VmRSS:") / 1e6;
    std::fprintf(stderr, "after %zu commands: %.1f MB\n", last * thread_count, megabytes);
    return megabytes;
  };
  const double early = advance(0, each / 10);
  return advance(each / 10, each) - early;
}

// A time step of 50 small kernels and a read on the host.
double idle_step(sycl::queue& q, size_t steps) {
  constexpr size_t kernels = 50;
  Cell cells{256};
  zero(q, cells);
  const Timer timer;
  for (size_t step = 1; step <= steps; ++step) {
    for (size_t kernel = 0; kernel < kernels; ++kernel) {
      q.submit([&](sycl::handler& h) {
        sycl::accessor a{cells, h};
        h.parallel_for(cells.get_range(), [=](sycl::id<1> i) { ++a[i]; });
      });
    }
    check(value_of(cells) == step * kernels);
  }
  return timer.us_per(steps);
}

// The same while another thread spins on every core. A fair share of the cores would double the time.
double crowded_step(sycl::queue& q, size_t steps) {
  std::vector<std::jthread> crowd(cpu_count());
  for (std::jthread& thread : crowd) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  return idle_step(q, steps);
}

double replay(sycl::queue& q, size_t n) {
  return replay_chain(q, n, [&](Cell& cell, size_t i) { kernel_step(q, cell, i); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_cases(argc, argv,
                   {{"peak_memory", "MB", on_queue<peak_memory>, 10'000'000},
                    {"backlog_memory", "bytes", on_queue<backlog_memory>, 1'000'000},
                    {"backlog_100k", "us", repeated_on_queue<blocked_backlog>, 100'000},
                    {"backlog_1m", "us", repeated_on_queue<blocked_backlog>, 1'000'000},
                    {"submit_1_thread", "us", repeated_on_queue<threads<1>>, 400'000},
                    {"submit_8_threads", "us", repeated_on_queue<threads<8>>, 400'000},
                    {"idle_step", "us", repeated_on_queue<idle_step>, 400},
                    {"crowded_step", "us", repeated_on_queue<crowded_step>, 400},
                    {"replay", "us", repeated_on_queue<replay>},
                    {"soak", "MB", on_queue<soak>, 100'000'000}});
}
