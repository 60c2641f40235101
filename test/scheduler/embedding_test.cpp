// Sluice inside an application that uses TBB itself.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include <cfenv>
#include <set>

#include <sycl/ext/sluice/tbb.hpp>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

using Embedding = Watched;

/// Every way to wait, once.
void submit_and_wait(sycl::queue& queue) {
  int value = 0;
  {
    Ints buffer(&value, 1);
    increment(queue, buffer).wait();
    increment(queue, buffer);
    EXPECT_THAT(content(buffer), ElementsAre(2));
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(buffer, group, sycl::read_write_host_task);
      group.host_task([values] { ++values[0]; });
    });
    increment(queue, buffer);
    queue.wait();
    increment(queue, buffer);
  }
  EXPECT_EQ(value, 5);
}

void wait_inside_every_kind_of_task() {
  sycl::queue queue;
  std::mutex mutex;
  tbb::parallel_for(0, 32, [&](int) { submit_and_wait(queue); });
  tbb::parallel_for(0, 32, [&](int) { tbb::this_task_arena::isolate([&] { submit_and_wait(queue); }); });
  tbb::parallel_for(0, 32, [&](int) {
    const std::lock_guard lock(mutex);
    submit_and_wait(queue);
  });

  tbb::task_group group;
  for (int i = 0; i < 32; ++i) group.run([&] { submit_and_wait(queue); });
  group.wait();

  tbb::flow::graph graph;
  tbb::flow::function_node<int> node(graph, tbb::flow::unlimited, [&](int) { submit_and_wait(queue); });
  for (int i = 0; i < 32; ++i) node.try_put(i);
  graph.wait_for_all();
}

TEST_F(Embedding, WaitsInsideTasksNeverDeadlock) { wait_inside_every_kind_of_task(); }

TEST_F(Embedding, WaitsInsideTasksNeverDeadlockWithOneThread) {
  const auto limit = thread_limit(1);
  wait_inside_every_kind_of_task();
}

TEST_F(Embedding, WorkStartsThoughNoWorkerIsFreeAndNobodyWaits) {
  sycl::queue queue;
  const int threads = tbb::this_task_arena::max_concurrency();
  std::latch all_taken(threads);
  tbb::parallel_for(
      0, threads,
      [&](int) {
        all_taken.arrive_and_wait();
        std::promise<void> ran;
        const sycl::event done = queue.single_task([pointer = &ran] { pointer->set_value(); });
        ran.get_future().wait();
        done.wait();
      },
      tbb::simple_partitioner());
}

/// The most kernels of `queue` that were seen running at once, while several threads submit and wait.
int peak_concurrency(sycl::queue& queue) {
  std::atomic<int> running = 0;
  std::atomic<int> peak = 0;
  const auto kernel = [&](sycl::id<1>) {
    const int now = ++running;
    for (int seen = peak; seen < now && !peak.compare_exchange_weak(seen, now);) {
    }
    std::this_thread::yield();
    --running;
  };
  std::vector<std::jthread> clients;
  clients.reserve(4);
  for (int client = 0; client < 4; ++client) {
    clients.emplace_back([&] {
      for (int round = 0; round < 10; ++round) queue.parallel_for(16, kernel).wait();
    });
  }
  clients.clear();
  return peak;
}

TEST_F(Embedding, KernelsKeepToTheLimitInForceWhenTheirQueueWasMade) {
  sycl::queue limited = [] {
    const auto limit = thread_limit(1);
    return sycl::queue();
  }();
  EXPECT_EQ(peak_concurrency(limited), 1);
  sycl::queue unlimited;
  EXPECT_LE(peak_concurrency(unlimited), tbb::info::default_concurrency());
}

TEST_F(Embedding, AQueueTakesConstraints) {
  sycl::queue queue(ext::property::queue::constraints(tbb::task_arena::constraints().set_max_concurrency(1),
                                                      tbb::task_arena::priority::high));
  EXPECT_TRUE(queue.has_property<ext::property::queue::constraints>());
  EXPECT_EQ(peak_concurrency(queue), 1);
}

TEST_F(Embedding, AQueueRunsInAnArenaDedicatedToIt) {
  tbb::task_arena arena(5);
  sycl::queue queue(ext::property::queue::arena{arena});
  int concurrency = 0;
  queue.single_task([seen = &concurrency] { *seen = tbb::this_task_arena::max_concurrency(); }).wait();
  EXPECT_EQ(concurrency, 5);
}

TEST_F(Embedding, AWaiterDoesNotTakeOnAnUnrelatedKernel) {
  const auto limit = thread_limit(1);
  sycl::queue queue;
  std::latch waiter_is_back(1);
  std::latch kernel_runs(1);
  const sycl::event first = queue.single_task([] {});
  queue.single_task(first, [&] {
    kernel_runs.count_down();
    waiter_is_back.wait();
  });
  queue
      .submit([&](sycl::handler& group) {
        group.depends_on(first);
        group.host_task([&] { kernel_runs.wait(); });
      })
      .wait();
  waiter_is_back.count_down();
  queue.wait();
}

void cancel_and_throw_around_first_use() {
  std::optional<sycl::queue> queue;
  Ints buffer(1024);
  tbb::task_group group;
  group.run([&] {
    queue.emplace();
    fill(*queue, buffer, 0);
    group.cancel();
    increment(*queue, buffer).wait();
    increment(*queue, buffer);
  });
  group.wait();
  EXPECT_THROW(tbb::parallel_for(0, 1,
                                 [&](int) {
                                   increment(*queue, buffer);
                                   throw std::logic_error("the application's");
                                 }),
               std::logic_error);
  EXPECT_THAT(content(buffer), Each(3));
  exit_with_verdict();
}

TEST_F(Embedding, TheApplicationsCancellationAndExceptionsDoNotReachCommands) {
  EXPECT_EXIT(cancel_and_throw_around_first_use(), testing::ExitedWithCode(0), "");
}

TEST_F(Embedding, AKernelsExceptionDoesNotReachTheApplicationsTasks) {
  Errors errors;
  sycl::queue queue(errors.handler());
  std::atomic<int> finished = 0;
  tbb::parallel_for(0, 8, [&](int) {
    queue.parallel_for(1024, [](sycl::id<1>) { throw std::runtime_error("the kernel's"); }).wait();
    ++finished;
  });
  queue.throw_asynchronous();
  EXPECT_EQ(finished, 8);
  EXPECT_EQ(errors.messages, std::vector<std::string>(8, "the kernel's"));
}

TEST_F(Embedding, ACommandsFloatingPointModeDoesNotReachTheNextOfItsChain) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::vector<int> modes;
  const auto note_and_change = [seen = &modes] {
    seen->push_back(std::fegetround());
    std::fesetround(FE_DOWNWARD);
  };
  const ext::gate all_submitted;
  queue.single_task(all_submitted.get_event(), note_and_change);
  queue.single_task(note_and_change);
  host_task(queue, note_and_change);
  host_task(queue, note_and_change);
  all_submitted.open();
  queue.wait();
  EXPECT_EQ(modes, std::vector<int>(4, FE_TONEAREST));
}

void round_upward_around_first_use() {
  std::fesetround(FE_UPWARD);
  sycl::queue queue;
  std::vector<int> modes(66);
  int* const mode = modes.data();
  queue.parallel_for(64, [=](sycl::id<1> i) { mode[i] = std::fegetround(); }).wait();
  queue.single_task([=] { std::fesetround(FE_DOWNWARD); }).wait();
  queue.single_task([=] { mode[64] = std::fegetround(); }).wait();
  queue.submit([&](sycl::handler& group) { group.host_task([] { std::fesetround(FE_DOWNWARD); }); }).wait();
  queue.submit([&](sycl::handler& group) { group.host_task([=] { mode[65] = std::fegetround(); }); }).wait();
  EXPECT_THAT(modes, Each(FE_TONEAREST));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  exit_with_verdict();
}

TEST_F(Embedding, FloatingPointModesStayOnTheirOwnSide) {
  EXPECT_EXIT(round_upward_around_first_use(), testing::ExitedWithCode(0), "");
}

TEST_F(Embedding, HostTasksMayBlockOnEachOtherWithoutStoppingKernels) {
  constexpr int tasks = 40;
  sycl::queue queue;
  std::latch everybody(tasks + 1);
  for (int i = 0; i < tasks; ++i) {
    queue.submit([&](sycl::handler& group) { group.host_task([&] { everybody.arrive_and_wait(); }); });
  }
  queue.single_task([&] { everybody.count_down(); });
  queue.wait();
}

TEST_F(Embedding, AGateHoldsCommandsUntilItOpensOrDies) {
  sycl::queue queue;
  std::optional<ext::gate> dropped(std::in_place);
  const ext::gate opened;
  const sycl::event first = queue.single_task(opened.get_event(), [] {});
  const sycl::event second = queue.single_task(dropped->get_event(), [] {});
  EXPECT_FALSE(complete(first));
  opened.open();
  opened.open();
  first.wait();
  EXPECT_FALSE(complete(second));
  dropped.reset();
  second.wait();
}

TEST_F(Embedding, ASubmitNodeSendsEachMessageOnAfterItsCommandAndBlocksNoThread) {
  const auto limit = thread_limit(1);
  sycl::queue queue;
  std::vector<int> squares(16);
  std::set<int> arrived;
  const ext::gate all_submitted;
  std::atomic<std::size_t> submitted = 0;

  tbb::flow::graph graph;
  ext::submit_node<int> square(graph, queue, [&](sycl::handler& group, int i) {
    group.depends_on(all_submitted.get_event());
    group.single_task([i, out = squares.data()] { out[i] = i * i; });
    if (++submitted == squares.size()) all_submitted.open();
  });
  tbb::flow::function_node<int> collect(graph, tbb::flow::serial, [&](int i) {
    EXPECT_EQ(squares[i], i * i);
    arrived.insert(i);
  });
  tbb::flow::make_edge(square, collect);
  for (int i = 0; i < 16; ++i) square.try_put(i);
  graph.wait_for_all();
  EXPECT_EQ(arrived.size(), 16U);
}

// Which thread takes a kernel is a race, so this goes on until the waiting thread has won once.
TEST_F(Embedding, AThreadThatWaitsForItsGraphRunsKernelsOfASubmitNode) {
  if (tbb::info::default_concurrency() < 2) GTEST_SKIP() << "needs two CPUs";
  sycl::queue queue;
  std::atomic<bool> ran_here = false;
  std::atomic<int> arrived = 0;
  tbb::flow::graph graph;
  ext::submit_node<int> note(graph, queue, [&, waiter = gettid()](sycl::handler& group, int) {
    group.single_task([waiter, here = &ran_here] {
      if (gettid() == waiter) *here = true;
    });
  });
  tbb::flow::function_node<int> count(graph, tbb::flow::unlimited, [&](int) { ++arrived; });
  tbb::flow::make_edge(note, count);
  int sent = 0;
  for (; !ran_here; ++sent) {
    note.try_put(sent);
    graph.wait_for_all();
  }
  EXPECT_EQ(arrived, sent);
}

TEST_F(Embedding, EdgesLeadFromANodeToAGateAndFromEventsToANode) {
  const auto limit = thread_limit(1);
  sycl::queue queue;
  sycl::queue on_device = queue_on(ModelDevice::make(ModelDevice::Kind::discrete));
  Ints buffer(1);
  int value = 0;
  std::vector<int> seen;

  using tbb::flow::continue_msg;
  tbb::flow::graph graph;
  tbb::flow::continue_node<continue_msg> produce(graph, [&](continue_msg) { value = 20; });
  tbb::flow::continue_node<continue_msg> consume(graph, [&](continue_msg) { seen.push_back(value); });
  ext::gate_node produced(graph);
  tbb::flow::make_edge(produce, produced);
  const sycl::event doubled = queue.single_task(produced.get_event(), [&] { value *= 2; });
  const sycl::event raised = queue.submit([&](sycl::handler& group) {
    group.depends_on(doubled);
    group.host_task([&] { value += 2; });
  });
  ext::make_edge(doubled, consume);
  ext::make_edge({raised, fill(on_device, buffer, 1), sycl::event()}, consume);
  produce.try_put({});
  graph.wait_for_all();
  EXPECT_THAT(seen, ElementsAre(42));
}

TEST_F(Embedding, AnEdgeFromACompleteOrFailedEventSignalsAtOnce) {
  Errors errors;
  sycl::queue queue(errors.handler());
  const sycl::event failed = queue.single_task([] { throw std::runtime_error("the kernel's"); });
  queue.wait_and_throw();
  tbb::flow::graph graph;
  tbb::flow::queue_node<tbb::flow::continue_msg> messages(graph);
  ext::make_edge(failed, messages);
  ext::make_edge(sycl::event(), messages);
  int count = 0;
  for (tbb::flow::continue_msg message; messages.try_get(message);) ++count;
  graph.wait_for_all();
  EXPECT_EQ(count, 2);
}

void shut_down_and_finalize() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  sycl::queue queue;
  Ints buffer(4096);
  fill(queue, buffer, 1);
  queue.submit([](sycl::handler& group) { group.host_task([] {}); });
  const sycl::event last = increment(queue, buffer);
  ext::shutdown();
  EXPECT_TRUE(complete(last));
  EXPECT_TRUE(tbb::finalize(scheduler, std::nothrow));
  increment(queue, buffer);
  EXPECT_THAT(content(buffer), Each(3));
  exit_with_verdict();
}

TEST_F(Embedding, ShutdownLetsTbbFinalizeAndTheRuntimeStartAgain) {
  EXPECT_EXIT(shut_down_and_finalize(), testing::ExitedWithCode(0), "");
}

void exit_with_work_in_flight() {
  static sycl::queue queue;
  static Ints buffer(1);
  static Ints never_released(1);
  static const auto* const leaked = new sycl::host_accessor(never_released);
  increment(queue, never_released);
  fill(queue, buffer, 0);
  for (int i = 0; i < 5000; ++i) increment(queue, buffer);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group, sycl::read_only_host_task);
    group.host_task([values] { std::fprintf(stderr, "counted to %d\n", values[0]); });
  });
  std::exit(leaked->empty() ? 1 : 0);
}

TEST_F(Embedding, ExitFinishesTheWorkThatCanRun) {
  EXPECT_EXIT(exit_with_work_in_flight(), testing::ExitedWithCode(0), "counted to 5000");
}

TEST_F(Embedding, AnIdleRuntimeComesToRest) {
  sycl::queue queue;
  submit_and_wait(queue);
  await_rest();
}

}  // namespace
}  // namespace scheduler_test
