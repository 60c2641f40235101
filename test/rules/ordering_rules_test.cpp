#include <algorithm>
#include <stdexcept>

#include "rules.hpp"

namespace rules {
namespace {

class OrderingRules : public Fixture {
 protected:
  static bool is_complete(const sycl::event& event) {
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  }

  /// Gives any command that is wrongly ready the chance to run: later work, on every kind of thread, has.
  void let_ready_commands_run() {
    sycl::queue other{queue.get_context(), queue.get_device()};
    for (int round = 0; round < 20; ++round) {
      other.single_task([] {});
      other.submit([](sycl::handler& h) { h.host_task([] {}); });
      other.wait();
    }
  }

  /// Sets the cell once the gate has opened.
  sycl::event set_after_gate(sycl::buffer<int>& target, int value) {
    return queue.submit([&](sycl::handler& h) {
      sycl::accessor a{target, h, sycl::write_only_host_task};
      h.host_task([this, a, value] {
        gate.wait();
        a[0] = value;
      });
    });
  }

  sycl::buffer<int> cell{sycl::range<1>{1}};
};

TEST_F(OrderingRules, AnAsynchronousErrorGoesOnceToTheQueuesHandlerOrElseTheContexts) {
  int by_context = 0, by_queue = 0;
  auto counting = [](int& count) {
    return sycl::async_handler{[&count](sycl::exception_list errors) { count += int(errors.size()); }};
  };
  auto fail_on = [](sycl::queue q) {
    q.submit([](sycl::handler& h) { h.host_task([] { throw std::runtime_error{"planned"}; }); });
    q.wait_and_throw();
    q.throw_asynchronous();
  };
  const sycl::context context{queue.get_device(), counting(by_context)};

  fail_on(sycl::queue{context, queue.get_device(), counting(by_queue)});
  EXPECT_EQ(std::pair(by_queue, by_context), std::pair(1, 0));
  fail_on(sycl::queue{context, queue.get_device()});
  EXPECT_EQ(std::pair(by_queue, by_context), std::pair(1, 1));
}

TEST_F(OrderingRules, AnEmptyKernelRunsNothingAndKeepsItsDependencies) {
  int* const ran = sycl::malloc_shared<int>(1, queue);
  *ran = 0;
  sycl::buffer<int> nothing{sycl::range<1>{0}};
  std::vector<sycl::event> chain{set_after_gate(cell, 1)};
  chain.push_back(queue.submit([&](sycl::handler& h) {
    h.depends_on(chain.back());
    sycl::accessor a{nothing, h, sycl::read_write};
    h.parallel_for(nothing.get_range(), [=](sycl::id<1>) { *ran = 1 + int(a.size()); });
  }));
  chain.push_back(queue.parallel_for(sycl::range<2>{5, 0}, chain.back(), [=](sycl::id<2>) { *ran = 1; }));
  chain.push_back(
      queue.parallel_for(sycl::nd_range<1>{0, 1}, chain.back(), [=](sycl::nd_item<1>) { *ran = 1; }));
  chain.push_back(queue.single_task(chain.back(), [] {}));

  let_ready_commands_run();
  EXPECT_TRUE(std::ranges::none_of(chain, is_complete));
  gate.count_down();
  chain.back().wait();
  EXPECT_TRUE(std::ranges::all_of(chain, is_complete));
  EXPECT_EQ(*ran, 0);
  sycl::free(ran, queue);
}

TEST_F(OrderingRules, AnEventIsCompleteOnlyAfterItsCommand) {
  std::latch started{1};
  const sycl::event task = queue.submit([&](sycl::handler& h) {
    h.host_task([&] {
      started.count_down();
      gate.wait();
    });
  });
  sycl::event kernel = queue.single_task(task, [] {});
  started.wait();
  let_ready_commands_run();
  EXPECT_FALSE(is_complete(task));
  EXPECT_FALSE(is_complete(kernel));

  gate.count_down();
  kernel.wait();
  EXPECT_TRUE(is_complete(task));
  EXPECT_TRUE(is_complete(kernel));
  EXPECT_TRUE(is_complete(sycl::event{}));
}

TEST_F(OrderingRules, EventsOrderCommandsAcrossContexts) {
  constexpr std::size_t contexts = 3, n = 1 << 15;
  std::vector<std::pair<sycl::queue, int*>> places;
  while (places.size() < contexts) {
    const sycl::queue q = in_new_context();
    places.emplace_back(q, sycl::malloc_device<int>(n, q));
  }
  std::vector<int> host(contexts * n, 0);
  for (int round = 1; round <= 10; ++round) {
    std::vector<sycl::event> events;
    for (auto& [q, memory] : places) {
      const sycl::event made =
          q.parallel_for(sycl::range<1>{n}, [round, p = memory](sycl::id<1> i) { p[i] = round; });
      events.push_back(q.copy(memory, &host[events.size() * n], n, made));
    }
    std::size_t finished = 0;
    events.push_back(queue.submit([&](sycl::handler& h) {
      h.depends_on(events);
      h.host_task([&] { finished = std::ranges::count(host, round); });
    }));
    events.push_back(queue.single_task(events, [] {}));
    sycl::event::wait(events);
    EXPECT_EQ(finished, host.size());
  }
  for (auto& [q, memory] : places) sycl::free(memory, q);
}

TEST_F(OrderingRules, AnInOrderQueueOrdersHostTasksAndUsmCommands) {
  constexpr int n = 4096, rounds = 40;
  sycl::queue ordered{sycl::property::queue::in_order{}};
  int* const memory = sycl::malloc_device<int>(n, ordered);
  std::vector<int> stage(n, -1);
  int wrong = 0;
  for (int round = 0; round < rounds; ++round) {
    ordered.submit([&](sycl::handler& h) {
      h.host_task([&, round] {
        gate.wait();
        std::ranges::fill(stage, round);
      });
    });
    ordered.memcpy(memory, stage.data(), n * sizeof(int));
    ordered.fill(memory, 500, n / 2);
    ordered.parallel_for(sycl::range<1>{n}, [=](sycl::id<1> i) { memory[i] += 7; });
    ordered.copy(memory, stage.data(), n);
    ordered.submit([&](sycl::handler& h) {
      h.host_task([&, round] {
        for (int i = 0; i < n; ++i) wrong += stage[i] != (i < n / 2 ? 507 : round + 7);
      });
    });
  }
  let_ready_commands_run();
  gate.count_down();
  ordered.wait();
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(stage.back(), rounds - 1 + 7);
  sycl::free(memory, ordered);
}

TEST_F(OrderingRules, ALongChainNeedsNoDeepStackToRunOrToDie) {
  constexpr int links = 100000;
  int count = -1;
  {
    sycl::buffer<int> counter{&count, sycl::range<1>{1}};
    set_after_gate(counter, 0);
    for (int i = 0; i < links; ++i) add(queue, counter, 1);
    gate.count_down();
  }
  EXPECT_EQ(count, links);
}

TEST_F(OrderingRules, SubmitNeverWaitsForAHostTask) {
  const sycl::event held = set_after_gate(cell, 20);
  add(queue, cell, 3);
  queue.single_task(held, [] {});
  gate.count_down();
  EXPECT_EQ(contents(cell), std::vector{23});
}

}  // namespace
}  // namespace rules
