// The cases of peers/cuda.cpp and peers/opencl.cpp, through Sluice. ONEAPI_DEVICE_SELECTOR picks the device.

#include "replay.hpp"
#include "source_step.hpp"

namespace bench {
namespace {

SourceStep& device() {
  static SourceStep instance;
  return instance;
}

template <bool WaitForEach>
double kernel_chain(size_t n) {
  SourceStep& steps = device();
  Cell cell{sycl::range<1>{1}};
  zero(steps.queue, cell);
  const Timer timer;
  for (size_t i = 0; i < n; ++i) {
    sycl::event done = steps.submit(cell, i);
    if (WaitForEach) done.wait();
  }
  steps.queue.wait_and_throw();
  const double us = timer.us_per(n);
  check(value_of(cell) == after_steps(n));
  return us;
}

double in_order_chain(size_t n) {
  SourceStep& steps = device();
  sycl::queue queue{steps.queue.get_context(), steps.queue.get_device(), sycl::property::queue::in_order()};
  auto* cell = sycl::malloc_device<unsigned>(1, queue);
  queue.fill(cell, 0U, 1).wait();
  const Timer timer;
  for (size_t i = 0; i < n; ++i) steps.submit(queue, cell, i);
  queue.wait_and_throw();
  const double us = timer.us_per(n);
  unsigned value = 0;
  queue.copy(cell, &value, 1).wait();
  sycl::free(cell, queue);
  check(value == after_steps(n));
  return us;
}

// As a solver reads its residual after each step.
double submit_and_read(size_t n) {
  SourceStep& steps = device();
  Cell cell{sycl::range<1>{1}};
  zero(steps.queue, cell);
  unsigned value = 0;
  const Timer timer;
  for (size_t i = 0; i < n; ++i) {
    steps.submit(cell, i);
    value = value_of(cell);
  }
  const double us = timer.us_per(n);
  check(value == after_steps(n));
  return us;
}

double replay(size_t n) {
  return replay_chain(device().queue, n, [](Cell& cell, size_t i) { device().submit(cell, i); });
}

// From the buffer's construction to the end of the first kernel on it, which needs all of the data.
double upload(size_t) {
  SourceStep& steps = device();
  Upload source;
  const Timer timer;
  Cell buffer{source.data.data(), sycl::range<1>{Upload::count}};
  steps.submit(buffer, 0).wait_and_throw();
  const double rate = Upload::gigabytes_per_second(timer);

  std::vector<unsigned> arrived(Upload::count);
  steps.queue
      .submit([&](sycl::handler& h) { h.copy(sycl::accessor{buffer, h, sycl::read_only}, arrived.data()); })
      .wait_and_throw();
  check(arrived[0] == step(step(0, 0), 0));
  for (size_t i = 1; i < Upload::count; ++i) check(arrived[i] == step(unsigned(i), i));
  buffer.set_write_back(false);
  return rate;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_cases(argc, argv,
                   {{"kernel_chain", "us", repeated<kernel_chain<false>>},
                    {"submit_and_wait", "us", repeated<kernel_chain<true>>},
                    {"in_order_chain", "us", repeated<in_order_chain>},
                    {"submit_and_read", "us", repeated<submit_and_read>},
                    {"replay", "us", repeated<replay>},
                    {"upload", "GB/s", repeated<upload>}});
}
