// The program that the tests watch. Its first argument names a scenario.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

namespace {

namespace sluice = sycl::ext::sluice;
using Cells = sycl::buffer<int>;

std::string argument;

sycl::queue opencl_queue() {
  return sycl::queue(
      [](const sycl::device& device) { return device.get_backend() == sycl::backend::opencl ? 1 : -1; });
}

class increment;

sycl::event step(sycl::queue& queue, Cells& cells) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor cell(cells, group, sycl::read_write);
    group.single_task<increment>([=] { ++cell[0]; });
  });
}

void chain_of(int length) {
  sycl::queue queue;
  int count = 0;
  Cells cells(&count, 1);
  sluice::set_name(cells, "cells");
  for (int done = 1; done <= length; ++done) {
    step(queue, cells);
    if (done % 1000 == 0) queue.wait();
  }
}

void chain() { chain_of(std::stoi(argument)); }

void named() {
  sycl::queue queue;
  Cells cells(4);
  sluice::set_name(cells, argument);
  sycl::host_accessor(cells, sycl::write_only)[0] = 0;
  step(queue, cells).wait();
}

void three_causes() {
  sycl::queue queue, in_order(sycl::property::queue::in_order{});
  int count = 0;
  Cells cells(&count, 1);
  sluice::set_name(cells, "cells");
  const sycl::host_accessor gate(cells);
  const sycl::event first = step(queue, cells);
  in_order.single_task<class after_event>(first, [] {});
  in_order.single_task<class after_queue>([] {});
  std::puts(sluice::dump_graph(argument).c_str());
}

void fill_then_three_host_accessors() {
  sycl::queue queue = opencl_queue();
  std::vector<int> host(1024);
  Cells cells(host.data(), host.size(), {sycl::property::buffer::use_host_ptr{}});
  queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(cells, group, sycl::write_only), 7); });
  for (int round = 0; round < 3; ++round) std::printf("%d", sycl::host_accessor(cells)[0]);
}

/// Moves 100..115 into device USM and 8..15 to a buffer and on to there, then fetches eight cells filled
/// with 9.
void transfers() {
  sycl::queue queue = opencl_queue();
  std::vector<int> first(16), second(16);
  std::iota(first.begin(), first.end(), 0);
  std::iota(second.begin(), second.end(), 100);
  Cells cells(first.data(), first.size());
  queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(cells, group, sycl::range(8)), 9); })
      .wait();
  int* usm = sycl::malloc_device<int>(second.size(), queue);
  queue.copy(second.data(), usm, second.size()).wait();
  queue
      .submit([&](sycl::handler& group) {
        group.copy(sycl::accessor(cells, group, sycl::range(8), sycl::id(8), sycl::read_only), usm);
      })
      .wait();
  sycl::free(usm, queue);
}

/// Threads come and go, each with its own buffer, around a fork whose child leaves at once.
void threads() {
  for (int round = 0; round < 10; ++round) {
    std::thread one(chain_of, 100), other(chain_of, 100);
    one.join();
    other.join();
  }
  if (fork() == 0) _exit(0);
  wait(nullptr);
}

/// Three kernels run; then, with a fourth held behind a host accessor, the signal goes to this process, or if
/// it is negative to its parent.
void die() {
  sycl::queue queue;
  int count = 0;
  Cells cells(&count, 1);
  sluice::set_name(cells, "cells");
  for (int done = 0; done < 3; ++done) step(queue, cells).wait();
  const sycl::host_accessor held(cells);
  step(queue, cells);
  const int signal = std::stoi(argument);
  kill(signal < 0 ? getppid() : getpid(), std::abs(signal));
  if (signal != -SIGKILL) pause();
  _exit(0);
}

void die_after_device_work() {
  sycl::queue queue = opencl_queue();
  std::vector<int> host(1024);
  Cells cells(host.data(), host.size());
  queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(cells, group), 7); });
  const sycl::host_accessor held(cells);
  sluice::dump_graph();
  raise(SIGKILL);
}

void replay() {
  sycl::queue queue;
  int count = 0;
  Cells cells(&count, 1);
  sycl::ext::oneapi::experimental::command_graph graph{
      queue.get_context(),
      queue.get_device(),
      {sycl::ext::oneapi::experimental::property::graph::assume_buffer_outlives_graph{}}};
  graph.begin_recording(queue);
  for (int done = 0; done < 3; ++done) step(queue, cells);
  graph.end_recording();
  const auto steps = graph.finalize();
  for (int done = 0; done < 2; ++done) queue.ext_oneapi_graph(steps);
  queue.wait();
}

template <typename Body>
void for_all(sycl::queue& queue, Body body) {
  queue.parallel_for(4, [=](sycl::id<1> index) { body(index[0]); }).wait();
}

/// Prints the lines that its kernels must have.
void wrapped() {
  sycl::queue queue;
  for_all(queue, [](std::size_t) {}), std::printf("%d ", __LINE__);
  for_all(queue, [](std::size_t) {}), std::printf("%d ", __LINE__);
  queue.single_task([] {}).wait(), std::printf("%d ", __LINE__);
}

void from_source() {
  namespace extension = sycl::ext::oneapi::experimental;
  extension::build(extension::create_kernel_bundle_from_source(
      opencl_queue().get_context(), extension::source_language::opencl, "kernel void nothing() {}"));
}

struct SubmitsAtExit {
  bool armed = false;
  ~SubmitsAtExit() {
    if (armed) chain_of(2);
  }
} submits_at_exit;

void static_object() {
  submits_at_exit.armed = true;
  chain_of(1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> scenarios{
      {"chain", chain},
      {"named", named},
      {"three-causes", three_causes},
      {"transfers", transfers},
      {"threads", threads},
      {"fill-then-three-host-accessors", fill_then_three_host_accessors},
      {"die", die},
      {"replay", replay},
      {"wrapped", wrapped},
      {"from-source", from_source},
      {"die-after-device-work", die_after_device_work},
      {"static-object", static_object}};
  if (argc > 2) argument = argv[2];
  scenarios.at(argv[1])();
}
