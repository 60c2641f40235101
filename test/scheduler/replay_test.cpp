// Recording commands and replaying them.
#include <filesystem>
#include <fstream>

#include <sycl/ext/sluice/tbb.hpp>

#include "test/scheduler/support.hpp"

namespace scheduler_test {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using Replay = Watched;

template <class Commands>
auto recorded(sycl::queue& queue, Commands commands) {
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  commands();
  graph.end_recording();
  return graph.finalize();
}

void double_on_host(sycl::queue& queue, Ints& buffer) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor values(buffer, group, sycl::read_write_host_task);
    group.host_task([values] {
      for (int& value : values) value *= 2;
    });
  });
}

TEST_F(Replay, RunsNothingUntilAskedAndThenOrdersItselfAmongOtherCommands) {
  sycl::queue queue;
  Ints counter(64);
  Ints left(64);
  Ints right(64);
  fill(queue, counter, 0);
  const auto graph = recorded(queue, [&] {
    increment(queue, counter);
    copy(queue, counter, left);
    copy(queue, counter, right);
    increment(queue, right);
    increment(queue, counter);
  });
  EXPECT_THAT(content(counter), Each(0));
  {
    const sycl::host_accessor held(counter);
    EXPECT_FALSE(complete(queue.ext_oneapi_graph(graph)));
    std::fill(held.begin(), held.end(), 10);
  }
  increment(queue, counter);
  queue.ext_oneapi_graph(graph);
  EXPECT_THAT(content(left), Each(14));
  EXPECT_THAT(content(right), Each(15));

  sycl::ext::sluice::shutdown();
  queue.ext_oneapi_graph(graph);
  EXPECT_THAT(content(counter), Each(17));
}

TEST_F(Replay, MovesDataBetweenHostTasksAndADevice) {
  for (const auto kind : {ModelDevice::Kind::discrete, ModelDevice::Kind::sharing_host_memory}) {
    sycl::queue queue = queue_on(ModelDevice::make(kind));
    Ints first(64);
    Ints second(64);
    fill(queue, first, 1);
    const auto graph = recorded(queue, [&] {
      copy(queue, first, second);
      double_on_host(queue, second);
      copy(queue, second, first);
      double_on_host(queue, first);
    });
    for (int round = 0; round < 3; ++round) queue.ext_oneapi_graph(graph);
    EXPECT_THAT(content(first), Each(64));
  }
}

TEST_F(Replay, FollowsEventsExplicitEdgesSubgraphsAndItsOwnLastRun) {
  sycl::queue queue(sycl::property::queue::in_order{});
  std::string trail;
  const auto append = [&](char letter) {
    return
        [letter, out = &trail](sycl::handler& group) { group.single_task([=] { out->push_back(letter); }); };
  };
  const auto inner = recorded(queue, [&] {
    queue.submit(append('b'));
    queue.submit(append('c'));
  });

  graphs::command_graph graph(queue.get_context(), queue.get_device());
  const graphs::node late = graph.add(append('d'));
  const graphs::node early = graph.add(append('a'));
  const graphs::node middle = graph.add([&](sycl::handler& group) { group.ext_oneapi_graph(inner); },
                                        graphs::property::node::depends_on(early));
  graph.make_edge(middle, late);
  graph.add(append('e'), graphs::property::node::depends_on_all_leaves());
  EXPECT_THAT(graph.get_root_nodes(), ElementsAre(early));
  EXPECT_THAT(middle.get_successors(), ElementsAre(late));
  EXPECT_EQ(middle.get_type(), graphs::node_type::subgraph);

  sycl::queue unordered(queue.get_context(), queue.get_device());
  const auto executable = graph.finalize();
  unordered.ext_oneapi_graph(executable, unordered.submit(append('>')));
  unordered.ext_oneapi_graph(executable).wait();
  EXPECT_EQ(trail, ">abcdeabcde");
}

TEST_F(Replay, SendsErrorsToTheQueueThatReplays) {
  Errors errors;
  sycl::queue recorder;
  sycl::queue player(errors.handler());
  int reached = 0;
  const auto graph = recorded(recorder, [&] {
    const sycl::event task = recorder.submit(
        [](sycl::handler& group) { group.host_task([] { throw std::runtime_error("task"); }); });
    const sycl::event kernel = recorder.single_task(task, [] { throw std::runtime_error("kernel"); });
    for (int i = 0; i < 2; ++i) recorder.single_task(kernel, [count = &reached] { ++*count; });
  });
  player.ext_oneapi_graph(graph).wait_and_throw();
  EXPECT_THAT(errors.messages, ElementsAre("task", "kernel"));
  EXPECT_EQ(reached, 0);
}

TEST_F(Replay, RefusesACycle) {
  const sycl::queue queue;
  graphs::command_graph checked(queue);
  const graphs::node first = checked.add();
  const graphs::node second = checked.add(graphs::property::node::depends_on(first));
  EXPECT_THAT(refusal(sycl::errc::invalid, [&] { checked.make_edge(second, first); }), HasSubstr("cycle"));
  EXPECT_THAT(first.get_predecessors(), IsEmpty());

  graphs::command_graph unchecked(queue, graphs::property::graph::no_cycle_check());
  const graphs::node third = unchecked.add();
  unchecked.make_edge(unchecked.add(graphs::property::node::depends_on(third)), third);
  EXPECT_THAT(refusal(sycl::errc::invalid, [&] { unchecked.finalize(); }), HasSubstr("cycle"));
  refusal(sycl::errc::invalid, [&] { checked.make_edge(first, third); });
}

TEST_F(Replay, RefusesEveryWaitWhileRecording) {
  sycl::queue queue;
  sycl::queue other;
  Ints buffer(1);
  const sycl::event outside = queue.single_task([] {});
  {
    graphs::command_graph graph(queue);
    graph.begin_recording(queue);
    EXPECT_EQ(queue.ext_oneapi_get_state(), graphs::queue_state::recording);
    const sycl::event inside = fill(queue, buffer, 1);
    EXPECT_EQ(graphs::node::get_node_from_event(inside).get_type(), graphs::node_type::memfill);
    for (const std::function<void()>& misuse : std::vector<std::function<void()>>{
             [&] { queue.wait(); }, [&] { inside.wait(); }, [&] { content(buffer); },
             [&] { complete(inside); }, [&] { other.single_task(inside, [] {}); },
             [&] { queue.single_task(outside, [] {}); }, [&] { graph.add(); }}) {
      EXPECT_THAT(refusal(sycl::errc::invalid, misuse), HasSubstr("record"));
    }
  }
  EXPECT_EQ(queue.ext_oneapi_get_state(), graphs::queue_state::executing);
  queue.wait();
}

TEST_F(Replay, RefusesAGraphWhoseBufferIsGone) {
  sycl::queue queue;
  std::optional<Ints> buffer(std::in_place, 1);
  sycl::ext::sluice::set_name(*buffer, "brief");
  const auto graph = recorded(queue, [&] { fill(queue, *buffer, 1); });
  buffer.reset();
  EXPECT_THAT(refusal(sycl::errc::invalid, [&] { queue.ext_oneapi_graph(graph); }), HasSubstr("\"brief\""));
}

TEST_F(Replay, PrintsItsGraphWithNamesAsText) {
  sycl::queue queue;
  Ints buffer(1);
  sycl::ext::sluice::set_name(buffer, "a\"];b");
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  fill(queue, buffer, 1);
  increment(queue, buffer);
  const std::string path = testing::TempDir() + "recorded-" + std::to_string(getpid()) + ".dot";
  graph.print_graph(path, true);
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  std::filesystem::remove(path);
  EXPECT_THAT(text.str(), AllOf(HasSubstr("n0 -> n1"), HasSubstr("a\\\"];b")));
  refusal(sycl::errc::invalid, [&] { graph.print_graph(path + ".txt"); });
}

}  // namespace
}  // namespace scheduler_test
