// Which commands the memory records emit.
#include <fmt/core.h>

#include <deque>

#include "graph/observer.hpp"
#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

namespace graph = sluice::graph;

class Records : public Watched, private graph::Observer {
 protected:
  Records() {
    const sycl::queue starts_the_runtime;
    graph::set_observer(this);
  }
  ~Records() override { graph::set_observer(nullptr); }

  /// The commands since the last call.
  std::vector<std::string> emitted() {
    const std::lock_guard lock(mutex_);
    return std::exchange(commands_, {});
  }

  ModelDevice& discrete = ModelDevice::make(ModelDevice::Kind::discrete);
  ModelDevice& sharing = ModelDevice::make(ModelDevice::Kind::sharing_host_memory);
  std::vector<int> home = std::vector<int>(256, 1);

 private:
  void command_created(graph::CommandId, const graph::CommandFacts& facts) override {
    using enum graph::CommandKind;
    std::string text(name_of(facts.kind));
    if (facts.kind == alloca_ || facts.kind == release) text += facts.device ? " device" : " host";
    if (facts.kind == map || facts.kind == unmap) text += fmt::format(" {}", facts.bytes);
    if (facts.kind == copy && facts.access)
      text = fmt::format("{} {}", facts.to ? "upload" : "download", facts.bytes);
    const std::lock_guard lock(mutex_);
    commands_.push_back(text);
  }

  std::mutex mutex_;
  std::vector<std::string> commands_;
};

template <class... Arguments>
sycl::event use(sycl::queue& queue, Ints& buffer, Arguments... arguments) {
  return queue.submit([&](sycl::handler& group) { sycl::accessor(buffer, group, arguments...); });
}

// The fixture's observer must outlive every command, so each test's buffers block as they die.

TEST_F(Records, ShareOneHostAllocationAmongAllTbbContexts) {
  sycl::queue first;
  sycl::queue second(sycl::context(first.get_device()), first.get_device());
  {
    Ints buffer(home);
    increment(first, buffer);
    increment(second, buffer);
    EXPECT_EQ(&sycl::host_accessor(buffer)[0], home.data());
  }
  EXPECT_THAT(emitted(), ElementsAre("alloca host", "kernel", "kernel", "empty", "release host"));
  EXPECT_THAT(home, Each(3));
}

TEST_F(Records, MapOnceForAnyNumberOfHostAccessors) {
  sycl::queue queue = queue_on(sharing);
  Ints buffer(home, sycl::property::buffer::use_host_ptr());
  fill(queue, buffer, 7);
  EXPECT_THAT(emitted(), ElementsAre("alloca host", "linked alloca", "unmap 1024", "fill"));
  EXPECT_THAT(content(buffer), Each(7));
  sycl::host_accessor(buffer, sycl::read_write)[0] = 8;
  EXPECT_EQ(content(buffer)[0], 8);
  EXPECT_THAT(emitted(), ElementsAre("map 1024", "empty", "empty", "empty"));
}

TEST_F(Records, SwitchOnlyTheRegionOfALinkedPairThatIsUsed) {
  sycl::queue queue = queue_on(sharing);
  Ints buffer(home);
  Ints front(buffer, 0, 64);
  Ints back(buffer, 64, 192);
  fill(queue, buffer, 2);
  emitted();
  const sycl::host_accessor held(front);
  fill(queue, back, 3).wait();
  EXPECT_THAT(emitted(), ElementsAre("map 256", "empty", "fill"));
}

TEST_F(Records, LetKernelsReadBesideReadingHostAccessors) {
  for (ModelDevice* model : {&sharing, &discrete}) {
    sycl::queue queue = queue_on(*model);
    std::vector<int> result(256);
    Ints source(home);
    Ints target(result);
    fill(queue, source, 4);
    const sycl::host_accessor first(source, sycl::read_only);
    const sycl::host_accessor second(source, sycl::read_only);
    copy(queue, source, target).wait();
    EXPECT_THAT(content(target), Each(4));
  }
}

TEST_F(Records, KeepDataThatIsOnlyReadValidEverywhere) {
  sycl::queue first = queue_on(discrete);
  sycl::queue second = queue_on(discrete);
  Ints buffer(home);
  for (int round = 0; round < 2; ++round) {
    use(first, buffer, sycl::read_only);
    use(second, buffer, sycl::read_only);
    content(buffer);
  }
  EXPECT_THAT(emitted(), ElementsAre("alloca device", "alloca host", "upload 1024", "empty", "alloca device",
                                     "upload 1024", "empty", "empty", "empty", "empty", "empty"));
}

TEST_F(Records, CopyOnlyStaleRegions) {
  sycl::queue queue = queue_on(discrete);
  Ints buffer(home);
  use(queue, buffer, sycl::read_only);
  sycl::host_accessor(buffer, 10, 100)[0] = 5;
  emitted();
  use(queue, buffer, sycl::read_only);
  EXPECT_THAT(emitted(), ElementsAre("upload 40", "empty"));
}

TEST_F(Records, MoveAColumnWithoutItsRows) {
  sycl::queue queue = queue_on(discrete);
  sycl::buffer<int, 2> grid(home.data(), {16, 16});
  queue.submit([&](sycl::handler& group) { group.fill(sycl::accessor(grid, group), 6); });
  emitted();
  queue.wait();
  const int before = discrete.operations;
  const sycl::host_accessor column(grid, {16, 1}, {0, 3}, sycl::read_only);
  EXPECT_THAT(emitted(), ElementsAre("alloca host", "download 64", "empty"));
  EXPECT_EQ(discrete.operations, before + 1);
  EXPECT_THAT(std::vector(column.begin(), column.end()), Each(6));
}

TEST_F(Records, SkipTheTransferForTheRangeOfNoInitAlone) {
  sycl::queue queue = queue_on(discrete);
  Ints buffer(home);
  use(queue, buffer, sycl::range(64), sycl::id(64), sycl::no_init);
  EXPECT_THAT(emitted(), ElementsAre("alloca device", "empty"));
  use(queue, buffer, sycl::read_only);
  EXPECT_THAT(emitted(), ElementsAre("alloca host", "upload 768", "empty"));
}

TEST_F(Records, PassDataBetweenContextsThroughTheApplicationsMemory) {
  sycl::queue first = queue_on(discrete);
  sycl::queue second = queue_on(discrete);
  Ints buffer(home, sycl::property::buffer::use_host_ptr());
  fill(first, buffer, 9);
  emitted();
  use(second, buffer, sycl::read_only).wait();
  EXPECT_THAT(emitted(),
              ElementsAre("alloca device", "alloca host", "download 1024", "upload 1024", "empty"));
  EXPECT_THAT(home, Each(9));

  fill(second, buffer, 10);
  second.submit([&](sycl::handler& group) { group.update_host(sycl::accessor(buffer, group)); }).wait();
  EXPECT_THAT(home, Each(10));
}

TEST_F(Records, WriteBackBeforeTheyRelease) {
  sycl::queue queue = queue_on(discrete);
  {
    Ints buffer(home);
    fill(queue, buffer, 11);
    emitted();
  }
  EXPECT_THAT(emitted(),
              ElementsAre("alloca host", "download 1024", "empty", "release device", "release host"));
  EXPECT_THAT(home, Each(11));
  EXPECT_EQ(discrete.allocated_bytes, 0U);
}

TEST_F(Records, RunCommandsOnDisjointSubBuffersAtOnce) {
  sycl::queue queue;
  Ints buffer(home);
  std::latch both_running(2);
  for (const std::size_t origin : {0, 128}) {
    Ints half(buffer, origin, 128);
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor values(half, group, sycl::write_only_host_task);
      group.host_task([values, &both_running] {
        both_running.arrive_and_wait();
        values[0] = 2;
      });
    });
  }
  const std::vector<int> seen = content(buffer);
  EXPECT_EQ(seen[0] + seen[128], 4);
}

class Eviction : public Watched {
 protected:
  static constexpr std::size_t length = 256;
  static constexpr std::size_t bytes = length * sizeof(int);

  Eviction() {
    for (int i = 0; i < 8; ++i) buffers.emplace_back(length);
  }

  ModelDevice& model = ModelDevice::make(ModelDevice::Kind::discrete, 3 * bytes);
  sycl::queue queue = queue_on(model);
  std::deque<Ints> buffers;
};

TEST_F(Eviction, LetsABacklogWorkThroughMoreThanTheDeviceHolds) {
  model.set_paused(true);
  for (int i = 0; i < 8; ++i) fill(queue, buffers[i], i);
  for (int i = 7; i > 0; --i) copy(queue, buffers[i - 1], buffers[i]);
  model.set_paused(false);
  for (int i = 1; i < 8; ++i) EXPECT_THAT(content(buffers[i]), Each(i - 1));
  queue.wait_and_throw();
}

TEST_F(Eviction, IsNotHeldUpByAHostAccessorToItsVictim) {
  for (int i = 0; i < 3; ++i) fill(queue, buffers[i], i).wait();
  const sycl::host_accessor held(buffers[0]);
  for (int i = 3; i < 8; ++i) fill(queue, buffers[i], i).wait_and_throw();
  EXPECT_EQ(held[0], 0);
}

TEST_F(Eviction, PassesOverAVictimWhoseUsersAHostAccessorBlocks) {
  const sycl::host_accessor held(buffers[0]);
  model.set_paused(true);
  sycl::event last;
  for (int i = 0; i < 8; ++i) last = fill(queue, buffers[i], i);
  model.set_paused(false);
  last.wait_and_throw();
  EXPECT_EQ(model.overruns, 0);
}

TEST_F(Eviction, GoesBeyondTheBudgetRatherThanWaitForSomebodyElsesHold) {
  model.physical_bytes = 8 * bytes;
  {
    const sycl::host_accessor held(buffers[0]);
    for (int i = 1; i < 6; ++i) copy(queue, buffers[0], buffers[i]);
    fill(queue, buffers[6], 6).wait_and_throw();
    fill(queue, buffers[7], 7).wait_and_throw();
    std::ranges::fill(held, 9);
  }
  for (int i = 1; i < 8; ++i) EXPECT_THAT(content(buffers[i]), Each(i < 6 ? 9 : i));
}

TEST_F(Eviction, WaitsForSomebodyElsesHoldIfTheDeviceIsReallyFull) {
  std::optional<ext::gate> gate(std::in_place);
  for (int i = 0; i < 3; ++i) {
    queue.submit([&](sycl::handler& group) {
      group.depends_on(gate->get_event());
      group.fill(sycl::accessor(buffers[i], group), i);
    });
  }
  while (model.allocated_bytes != 3 * bytes) std::this_thread::yield();
  fill(queue, buffers[3], 3);
  while (model.overruns == 0) std::this_thread::yield();
  gate.reset();
  queue.wait_and_throw();
  for (int i = 0; i < 4; ++i) EXPECT_THAT(content(buffers[i]), Each(i));
}

TEST_F(Eviction, KeepsABacklogBehindOneHoldWithinTheBudget) {
  model.physical_bytes = 8 * bytes;
  {
    const sycl::host_accessor held(buffers[0]);
    for (int i = 1; i < 8; ++i) copy(queue, buffers[0], buffers[i]);
    std::ranges::fill(held, 9);
  }
  for (int i = 1; i < 8; ++i) EXPECT_THAT(content(buffers[i]), Each(9));
  EXPECT_EQ(model.overruns, 0);
}

TEST_F(Eviction, KeepsThreadsThatSubmitTogetherWithinTheBudget) {
  model.physical_bytes = 8 * bytes;
  std::latch together(2);
  const auto submit = [&](int first) {
    together.arrive_and_wait();
    for (int round = 0; round < 200; ++round) {
      const int pair = first + round % 2 * 2;
      copy(queue, buffers[pair], buffers[pair + 1]);
    }
  };
  {
    const std::jthread threads[] = {std::jthread(submit, 0), std::jthread(submit, 4)};
  }
  queue.wait_and_throw();
  EXPECT_EQ(model.overruns, 0);
}

TEST_F(Eviction, MakesRoomThatOthersHaveTaken) {
  model.physical_bytes = bytes;
  for (int i = 0; i < 3; ++i) fill(queue, buffers[i], i).wait_and_throw();
  for (int i = 0; i < 3; ++i) EXPECT_THAT(content(buffers[i]), Each(i));
}

TEST_F(Eviction, RefusesACommandThatCannotFit) {
  const std::string message = refusal(sycl::errc::memory_allocation, [&] {
    queue.submit([&](sycl::handler& group) {
      for (int i = 0; i < 4; ++i) sycl::accessor(buffers[i], group, sycl::read_write);
    });
  });
  EXPECT_THAT(message, AllOf(HasSubstr("4096 bytes"), HasSubstr("3072")));
  fill(queue, buffers[0], 5);
  EXPECT_THAT(content(buffers[0]), Each(5));
}

}  // namespace
}  // namespace scheduler_test
