// The graph stays in proportion to the program, and orders it as before, when there is much of one thing.
#include <deque>

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "graph/observer.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

class Growth : public Watched, private sluice::graph::Observer {
 protected:
  static constexpr std::size_t count = 100;
  static constexpr std::size_t tile = 64;

  ~Growth() override { sluice::graph::set_observer(nullptr); }

  void observe() { sluice::graph::set_observer(this); }

  void write_tiles(Ints& buffer) {
    for (std::size_t i = 0; i < count; ++i) {
      Ints part(buffer, i * tile, tile);
      increment(queue, part);
    }
  }
  sycl::event add_up(Ints& buffer, int& sum, const sycl::event& after = {}) {
    return queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(buffer, group, sycl::read_only);
      group.depends_on(after);
      group.single_task([values, sum = &sum] {
        for (std::size_t i = 0; i < count; ++i) *sum += values[i * tile];
      });
    });
  }

  sycl::queue queue;
  std::vector<int> home = std::vector<int>(count * tile, 1);
  std::atomic<std::size_t> edges = 0;
  std::atomic<std::size_t> kernels = 0;

 private:
  void command_created(sluice::graph::CommandId, const sluice::graph::CommandFacts& facts) override {
    if (facts.kind == sluice::graph::CommandKind::kernel) ++kernels;
  }
  void edge_created(sluice::graph::CommandId, sluice::graph::CommandId,
                    const sluice::graph::EdgeReason&) override {
    ++edges;
  }
};

TEST_F(Growth, TileWritersFollowPendingReadersThroughOneNode) {
  observe();
  std::vector<int> sums(count);
  {
    Ints buffer(home);
    const ext::gate gate;
    for (int& sum : sums) add_up(buffer, sum, gate.get_event());
    write_tiles(buffer);
  }
  EXPECT_THAT(sums, Each(count));
  EXPECT_THAT(home, Each(2));
  EXPECT_LT(edges, 10 * count);
}

TEST_F(Growth, ForgettingFinishedSubBuffersKeepsTheUnfinishedOnes) {
  Ints buffer(home);
  write_tiles(buffer);
  queue.wait();
  Ints one(buffer, 50 * tile, tile);
  Ints another(buffer, 51 * tile, tile);
  int sum = 0;
  {
    const sycl::host_accessor held(one);
    add_up(buffer, sum);
    EXPECT_THAT(content(another), Each(2)) << "a tile beside the held one is free";
    held[0] += 1000;
  }
  write_tiles(buffer);
  queue.wait();
  EXPECT_EQ(sum, 2 * count + 1000);
}

TEST_F(Growth, EachOfManyAccessorsInAGroupIsFoundAgain) {
  std::deque<Ints> buffers;
  for (std::size_t i = 0; i < count; ++i) fill(queue, buffers.emplace_back(1), static_cast<int>(i));
  const sycl::accessor<int> required(buffers.back());
  const sycl::accessor<int> forgotten(buffers.front());
  const auto submit = [&](const sycl::accessor<int>& used) {
    queue.submit([&](sycl::handler& group) {
      for (Ints& buffer : buffers) sycl::accessor(buffer, group, sycl::read_only);
      group.require(required);
      group.single_task([used] { ++used[0]; });
    });
  };
  submit(required);
  EXPECT_THAT(content(buffers.back()), ElementsAre(count));
  refusal(sycl::errc::kernel_argument, [&] { submit(forgotten); });
}

// Each kernel follows a host task, the kernel before it and the first kernel.
TEST_F(Growth, AReplayHasOneStageForTheKernelsBetweenTwoHostTasks) {
  Ints input(1);
  Ints total(1);
  fill(queue, total, 0).wait();
  sycl::queue in_order{sycl::property::queue::in_order()};
  sycl::ext::oneapi::experimental::command_graph graph(in_order);
  std::vector<int> seen;
  graph.begin_recording(in_order);
  fill(in_order, input, 1);
  for (std::size_t step = 0; step < count; ++step) {
    host_task(in_order, [&] { seen.push_back(0); });
    for (int kernel = 0; kernel < 3; ++kernel) {
      in_order.submit([&](sycl::handler& group) {
        const sycl::accessor one(input, group, sycl::read_only);
        const sycl::accessor sum(total, group);
        group.single_task([=, log = &seen] { log->back() = sum[0] += one[0]; });
      });
    }
  }
  graph.end_recording();
  observe();
  in_order.ext_oneapi_graph(graph.finalize()).wait();
  EXPECT_EQ(kernels, count + 1);
  ASSERT_EQ(seen.size(), count);
  for (std::size_t step = 0; step < count; ++step) EXPECT_EQ(seen[step], 3 * (step + 1));
  ext::shutdown();
}

}  // namespace
}  // namespace scheduler_test
