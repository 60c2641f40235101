#include <thread>

#include "backends/calls.hpp"
#include "backends/tbb/host_kernel.hpp"
#include "test/backends/contract.hpp"

namespace sluice::backend::test {
namespace {

constexpr int long_churn = 2'000'000;

unsigned churned(unsigned state, int rounds) {
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 7)) * 2654435761U;
  return state;
}

class CallLog final : public CallObserver {
 public:
  CallLog() { set_call_observer(this); }
  ~CallLog() { set_call_observer(nullptr); }

  void before(const Call& call) override {
    if (call.name == refused) throw Error(Fault::device_lost, "refused");
  }
  void after(const Call& call, const CallOutcome& outcome) noexcept override {
    if (call.stream) call.stream->finish();
    std::string line(call.name);
    for (const CallArgument& argument : call.arguments) (line += ' ') += argument.name;
    if (outcome.error) (line += ": ") += outcome.error->what();
    lines.push_back(line);
    last_result = outcome.result;
  }

  std::string refused;
  std::vector<std::string> lines;
  CallValue last_result;
};

}  // namespace

TEST_F(Contract, WorkStartsWithoutAWaitAndItsMarkerOutlivesTheStream) {
  EXPECT_NO_THROW(stream->mark()->wait());
  const MemoryAddress buffer{&allocate(64), 0};
  auto other = context->create_stream(*device, StreamTiming::off);
  other->fill({buffer, 64, noise(64, 1)});
  const std::shared_ptr<Marker> marker = other->mark();
  while (!marker->reached()) std::this_thread::yield();
  other.reset();
  marker->wait();
  EXPECT_TRUE(marker->reached());
  EXPECT_EQ(&marker->context(), context.get());
  EXPECT_EQ(read(buffer, 64), noise(64, 1));
}

TEST_F(Contract, MarkersPassDataBackAndForthBetweenStreams) {
  constexpr std::size_t size = 4096;
  constexpr std::size_t hops = 200;
  const MemoryAddress buffer{&allocate(size * (hops + 1)), 0};
  write(buffer, noise(size, 1));
  const auto other = context->create_stream(*device, StreamTiming::off);
  for (std::size_t hop = 0; hop < hops; ++hop) {
    Stream& here = hop % 2 == 0 ? *stream : *other;
    here.copy({.from = buffer + hop * size, .to = buffer + (hop + 1) * size, .row_bytes = size});
    (hop % 2 == 0 ? other : stream)->wait_for(here.mark());
  }
  EXPECT_EQ(read(buffer + hops * size, size), noise(size, 1));
}

TEST_F(Contract, TimesLieBetweenEnqueueingAndCompletionByTheHostsClock) {
  const auto timed = context->create_stream(*device, StreamTiming::on);
  const Bytes pattern = noise(4, 1);
  const Fill fill{MemoryAddress{&allocate(std::size_t{8} << 20), 0}, std::size_t{8} << 20, pattern};
  for (const int fills : {1, 0, 3}) {
    const Timestamp before = now();
    timed->start_timing();
    for (int count = 0; count < fills; ++count) timed->fill(fill);
    timed->finish();
    const std::shared_ptr<Marker> marker = timed->mark();
    marker->wait();
    const Interval interval = marker->timing();
    EXPECT_LE(before, interval.start);
    EXPECT_LE(interval.start + (fills > 0), interval.end);
    EXPECT_LE(interval.end, now());
  }
}

TEST_F(Contract, ThreadsShareAContext) {
  constexpr unsigned thread_count = 4;
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (unsigned seed = 0; seed < thread_count; ++seed) {
    threads.emplace_back([this, seed] {
      const auto own_stream = context->create_stream(*device, StreamTiming::off);
      for (unsigned round = 0; round < 25; ++round) {
        const Bytes pattern = noise(16, seed * 100 + round);
        Bytes actual(16);
        const auto memory = context->allocate(*device, 256);
        own_stream->fill({MemoryAddress{memory.get(), 0}, 256, pattern});
        own_stream->copy(
            {.from = MemoryAddress{memory.get(), 240}, .to = HostAddress{actual.data()}, .row_bytes = 16});
        own_stream->mark()->wait();
        ASSERT_EQ(actual, pattern);
      }
    });
  }
}

TEST_F(Contract, AnObserverSeesEachCallButItsOwnAndMayFailOne) {
  const MemoryAddress buffer{&allocate(4), 0};
  CallLog log;
  Memory& made = allocate(8);
  EXPECT_EQ(std::get<Memory*>(log.last_result), &made);
  stream->fill({buffer, 4, noise(4, 1)});
  log.refused = "fill";
  EXPECT_THAT([&] { stream->fill({buffer, 4, noise(4, 2)}); }, fails_with(Fault::device_lost));
  EXPECT_EQ(read(buffer, 4), noise(4, 1));
  EXPECT_THAT(log.lines, testing::ElementsAre("allocate device bytes", "fill fill", "fill fill: refused",
                                              "copy copy", "mark", "wait marker"));
}

using TbbContract = Contract;

TEST_F(TbbContract, AKernelRunsOnTheCallingThreadAndOtherProgramsAreRefused) {
  std::thread::id runner;
  HostKernel kernel(
      "note", [](void* id) { *static_cast<std::thread::id*>(id) = std::this_thread::get_id(); }, &runner);
  stream->launch({&kernel, {}, {}, {}});
  EXPECT_EQ(runner, std::this_thread::get_id());
  EXPECT_THAT([&] { context->build({}, context->devices()); }, fails_with(Fault::unsupported, "tbb"));
}

TEST_F(DeviceContract, AStreamWaitsForALongKernelInAnother) {
  const MemoryArgument state = counting(1);
  write(MemoryAddress{state.memory, 0}, std::vector{1U});
  const auto other = context->create_stream(*device, StreamTiming::off);
  launch("churn", line_of(1), {state, by_value(long_churn)}, other.get());
  stream->wait_for(other->mark());
  launch("add", line_of(1), {state, by_value(5)});
  EXPECT_EQ(read<unsigned>(MemoryAddress{state.memory, 0}, 1)[0], churned(1, long_churn) + 5);
}

TEST_F(DeviceContract, AnUploadSeesWhatAQueuedDownloadWritesToPageableMemory) {
  const MemoryArgument state = counting(1);
  const MemoryArgument result = counting(2);
  write(MemoryAddress{state.memory, 0}, std::vector{1U});
  const auto other = context->create_stream(*device, StreamTiming::off);
  Bytes relay(4);
  launch("churn", line_of(1), {state, by_value(long_churn)});
  stream->copy({.from = MemoryAddress{state.memory, 0}, .to = HostAddress{relay.data()}, .row_bytes = 4});
  other->wait_for(stream->mark());
  other->copy({.from = HostAddress{relay.data()}, .to = MemoryAddress{result.memory, 0}, .row_bytes = 4});
  stream->copy({.from = HostAddress{relay.data()}, .to = MemoryAddress{result.memory, 4}, .row_bytes = 4});
  other->finish();
  EXPECT_THAT(read<unsigned>(MemoryAddress{result.memory, 0}, 2), testing::Each(churned(1, long_churn)));
}

TEST_F(DeviceContract, AKernelLaunchesAgainOnceAllUsmIsFreed) {
  const MemoryArgument values = counting(4);
  void* unrelated = context->allocate_usm(UsmKind::device, device, 64, 1);
  launch("add", line_of(4), {values, by_value(1)});
  context->free_usm(UsmKind::device, unrelated);
  launch("add", line_of(4), {values, by_value(1)});
  EXPECT_EQ(read_ints(values), count_from(2, 4));
}

TEST_F(DeviceContract, TimingLeavesOutTheWaitForEarlierWork) {
  const MemoryArgument state = counting(1);
  const auto timed = context->create_stream(*device, StreamTiming::on);
  std::vector<std::shared_ptr<Marker>> markers;
  kernel("churn");
  for (const int rounds : {long_churn, 1}) {
    timed->start_timing();
    launch("churn", line_of(1), {state, by_value(rounds)}, timed.get());
    markers.push_back(timed->mark());
  }
  markers.back()->wait();
  const Interval first = markers[0]->timing();
  EXPECT_GT(markers[1]->timing().start, first.start + (first.end - first.start) / 2);
}

TEST_F(DeviceContract, RecordingRunsNothingAndEachReplayRunsAllOfIt) {
  const MemoryArgument values = counting(8);
  const MemoryAddress start{values.memory, 0};
  kernel("add");
  const auto recording = context->record(*device, [&](Stream& recorder) {
    const int pattern[] = {10, 20};
    recorder.fill({start, sizeof pattern, std::as_bytes(std::span(pattern))});
    launch("add", line_of(8), {values, by_value(1)}, &recorder);
    recorder.copy({.from = start, .to = start + 7 * sizeof(int), .row_bytes = sizeof(int)});
  });
  EXPECT_EQ(read_ints(values), count_from(0, 8));
  EXPECT_EQ(recording != nullptr, device->platform().plugin().kind() == Kind::cuda);
  if (!recording) return;
  stream->replay(*recording);
  stream->replay(*recording);
  EXPECT_THAT(read_ints(values), testing::ElementsAre(11, 21, 4, 5, 6, 7, 8, 11));

  Bytes pageable(4);
  const Copy download{.from = start, .to = HostAddress{pageable.data()}, .row_bytes = 4};
  EXPECT_EQ(context->record(*device, [&](Stream& recorder) { recorder.copy(download); }), nullptr);
}

TEST_F(DeviceContract, ObjectsAroundNativeHandlesReachTheSameThings) {
  constexpr Ownership borrowed = Ownership::application;
  const MemoryArgument values = counting(32);
  const auto twin =
      device->platform().plugin().adopt_context(context->native(), context->devices(), borrowed);
  EXPECT_THAT(twin->devices(), testing::ElementsAre(device));
  EXPECT_EQ(twin->native(), context->native());
  {
    const auto twin_stream = twin->adopt_stream(stream->native(), device, borrowed);
    const auto memory = twin->adopt_memory(values.memory->native(), borrowed);
    const auto twin_kernel = twin->adopt_kernel(kernel("add").native(), borrowed);
    EXPECT_GE(memory.bytes.value_or(SIZE_MAX), values.range.size());
    EXPECT_NE(twin->adopt_program(program().native(), borrowed)->kernel("add"), nullptr);

    const int amount = 7;
    const Argument arguments[] = {MemoryArgument{memory.memory.get(), values.range}, by_value(amount)};
    twin_stream->launch({twin_kernel.get(), line_of(32), arguments, {}});
    const std::shared_ptr<Marker> marker = twin_stream->mark();
    context->adopt_marker(marker->native(), borrowed)->wait();
    EXPECT_TRUE(marker->reached());
  }
  launch("add", line_of(32), {values, by_value(1)});
  EXPECT_EQ(read_ints(values), count_from(8, 32));
}

}  // namespace sluice::backend::test
