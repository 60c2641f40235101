// What the Level Zero backend does beyond the contract that all backends share.
#include <array>
#include <numeric>

#include "backends/level_zero/native_queue.hpp"
#include "backends/registry.hpp"
#include "test/level_zero_driver/native.hpp"

namespace {
int modern_starts = 0;
}

/// What a loader of Level Zero 1.10 has besides.
extern "C" ze_result_t zeInitDrivers(std::uint32_t* count, ze_driver_handle_t* drivers,
                                     const ze_base_desc_t* types) {
  if (static_cast<unsigned>(types->stype) != 0x00020021) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  ++modern_starts;
  const ze_result_t result = zeInit(0);
  return result == ZE_RESULT_SUCCESS ? zeDriverGet(count, drivers) : result;
}

namespace sluice::backend {
namespace {

using test_driver::Control;
using test_driver::Natives;
using test_driver::ok;
using testing::Each;
using testing::ElementsAre;

class LevelZeroBackend : public testing::Test {
 protected:
  void SetUp() override {
    const Availability& loaded = load(Kind::level_zero);
    ASSERT_NE(loaded.plugin, nullptr) << loaded.why_absent;
    platform = loaded.plugin->platforms().front();
    control = &Control::of(from_handle<ze_driver_handle_t>(platform->native()));
    device = platform->devices().front();
    context = platform->create_context(platform->devices());
  }

  void TearDown() override {
    context.reset();
    EXPECT_EQ(control->live_objects(nullptr), 0U);
    EXPECT_THAT(control->take_violations(), ElementsAre());
  }

  std::size_t live() const {
    return control->live_objects(from_handle<ze_context_handle_t>(context->native()));
  }
  Natives natives() const {
    return {from_handle<ze_context_handle_t>(context->native()),
            from_handle<ze_device_handle_t>(device->native())};
  }

  template <class T>
  static HostAddress host(T& object) {
    return {reinterpret_cast<std::byte*>(object.data())};
  }
  template <class T>
  static std::span<const std::byte> bytes_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
  }
  static void add(Stream& stream, Kernel& kernel, Memory& values, std::size_t count, int amount) {
    const std::array<Argument, 2> arguments{MemoryArgument{&values, {0, count * sizeof(int)}},
                                            ValueArgument{bytes_of(amount)}};
    stream.launch({&kernel, {.global = {count, 1, 1}}, arguments, {}});
  }

  Platform* platform = nullptr;
  const Control* control = nullptr;
  Device* device = nullptr;
  std::unique_ptr<Context> context;
};

TEST_F(LevelZeroBackend, StartsThroughTheNewerCallWhereTheLoaderHasIt) { EXPECT_EQ(modern_starts, 2); }

TEST_F(LevelZeroBackend, SaysThatACopyOfPageableMemoryMayBlock) {
  std::array<int, 4> values{};
  const auto memory = context->allocate(*device, 2 * sizeof values);
  const MemoryAddress on_device{memory.get(), 0};
  const auto stream = context->create_stream(*device, StreamTiming::off);
  EXPECT_TRUE(stream->may_block({host(values), on_device, sizeof values}));
  EXPECT_TRUE(stream->may_block({on_device, host(values), sizeof values}));
  EXPECT_FALSE(stream->may_block({on_device, on_device + sizeof values, sizeof values}));
}

TEST_F(LevelZeroBackend, LosesNoWriteToSharedMemoryDuringAnUnrelatedLaunch) {
  const auto spirv = test_driver::read_module(SLUICE_TEST_SPIRV);
  const auto program = context->build({Language::spirv, spirv, {}, {}}, {&device, 1});
  const auto kernel = program->kernel("add");
  const auto unrelated = context->allocate(*device, sizeof(int));
  auto* shared = static_cast<int*>(context->allocate_usm(UsmKind::shared, device, sizeof(int), alignof(int)));
  *shared = 1;
  control->during_migration([](void* value) { *static_cast<int*>(value) = 2; }, shared);
  add(*context->create_stream(*device, StreamTiming::off), *kernel, *unrelated, 1, 1);
  control->during_migration(nullptr, nullptr);
  EXPECT_EQ(*shared, 2);
  context->free_usm(UsmKind::shared, shared);
}

TEST_F(LevelZeroBackend, LetsKernelsFollowPointersToAPeerWhileAccessIsEnabled) {
  Device& far = *platform->devices().back();
  EXPECT_EQ(device->access_to(far), PeerAccess::none);
  setenv("SLUICE_TEST_DRIVER_PEERS", "1", 1);
  ASSERT_EQ(device->access_to(far), PeerAccess::memory);
  const auto spirv = test_driver::read_module(SLUICE_TEST_SPIRV);
  const auto program = context->build({Language::spirv, spirv, {}, {}}, {&device, 1});
  const auto kernel = program->kernel("call");
  const auto stream = context->create_stream(*device, StreamTiming::off);
  const auto one_more_than_five = [&](void* value) {
    const UsmAddress address{static_cast<std::byte*>(value), UsmKind::device};
    const std::array<std::uintptr_t, 2> closure{1, reinterpret_cast<std::uintptr_t>(value)};
    const Argument arguments[] = {ValueArgument{bytes_of(closure)}};
    std::array<int, 1> result{};
    stream->fill({address, sizeof(int), bytes_of(5)});
    stream->launch({kernel.get(), {}, arguments, {}});
    stream->copy({address, host(result), sizeof result});
    return result[0];
  };

  void* older = context->allocate_usm(UsmKind::device, &far, sizeof(int), alignof(int));
  device->enable_access_to(far);
  void* newer = context->allocate_usm(UsmKind::device, &far, sizeof(int), alignof(int));
  EXPECT_EQ(one_more_than_five(older), 6);
  EXPECT_EQ(one_more_than_five(newer), 6);
  context->free_usm(UsmKind::device, older);
  device->disable_access_to(far);
  EXPECT_THROW(one_more_than_five(newer), Error);
  EXPECT_THAT(control->take_violations(), ElementsAre(testing::HasSubstr("not resident")));
  stream->finish();
  context->free_usm(UsmKind::device, newer);
  unsetenv("SLUICE_TEST_DRIVER_PEERS");
}

TEST_F(LevelZeroBackend, ReusesItsEventsAndLists) {
  Natives make = natives();
  const auto first = context->create_stream(*device, StreamTiming::on);
  const auto second =
      context->adopt_stream(level_zero::from_command_queue(make.queue()), device, Ownership::application);
  for (int round = 0; round < 600; ++round) {
    first->start_timing();
    second->wait_for(first->mark());
    second->mark()->wait();
  }
  EXPECT_LT(live(), 20U);
}

TEST_F(LevelZeroBackend, KeepsAnEventThatAnotherStreamStillWaitsFor) {
  Natives make = natives();
  ze_event_handle_t gate = make.event();
  const auto first = context->create_stream(*device, StreamTiming::off);
  const auto second = context->create_stream(*device, StreamTiming::off);
  second->wait_for(context->adopt_marker(to_handle(gate), Ownership::application));
  for (int round = 0; round < 300; ++round) {
    second->wait_for(first->mark());
    first->finish();
  }
  const auto last = second->mark();
  EXPECT_FALSE(last->reached());
  ok(zeEventHostSignal(gate));
  last->wait();
}

TEST_F(LevelZeroBackend, MovesDataBetweenDevicesThatCannotReachEachOther) {
  Device& far = *platform->devices().back();
  std::array<int, 8> values{};
  std::iota(values.begin(), values.end(), 0);
  const auto here = context->allocate(*device, sizeof values);
  const auto there = context->allocate(far, sizeof values);
  const auto stream = context->create_stream(*device, StreamTiming::off);
  stream->copy({host(values), MemoryAddress{here.get(), 0}, sizeof values});
  stream->fill({MemoryAddress{there.get(), 0}, sizeof values, bytes_of(-1)});
  stream->copy({MemoryAddress{here.get(), 4}, MemoryAddress{there.get(), 0}, 8, 2, 12, 16});
  stream->copy({MemoryAddress{there.get(), 0}, host(values), sizeof values});
  stream->finish();
  EXPECT_THAT(values, ElementsAre(1, 2, -1, -1, 4, 5, -1, -1));
}

TEST_F(LevelZeroBackend, TimesWorkAcrossATurnOfTheDevicesCounter) {
  const auto stream = context->create_stream(*device, StreamTiming::on);
  const auto memory = context->allocate(*device, 1 << 20);
  stream->start_timing();
  // The test driver's counter turns 0.1 s after it is first read.
  for (const Timestamp turned = now() + 110'000'000; now() < turned;) {
    const Timestamp before = now();
    stream->start_timing();
    stream->fill({MemoryAddress{memory.get(), 0}, 1 << 20, bytes_of(1)});
    const auto marker = stream->mark();
    marker->wait();
    const auto [start, end] = marker->timing();
    ASSERT_TRUE(before <= start && start < end && end <= now()) << before << ' ' << start << ' ' << end;
  }
}

TEST_F(LevelZeroBackend, DestroysAdoptedHandlesOnlyWhenItOwnsThem) {
  for (const Ownership ownership : {Ownership::application, Ownership::runtime}) {
    for (const bool as_queue : {false, true}) {
      Natives make = natives();
      const auto give = [&](auto* handle) {
        return to_handle(ownership == Ownership::runtime ? make.release(handle) : handle);
      };
      ze_module_handle_t module = make.module(SLUICE_TEST_SPIRV);
      const auto program = context->adopt_program(give(module), ownership);
      const auto kernel = context->adopt_kernel(give(make.kernel(module, "add")), ownership);
      const auto image = context->adopt_image(give(make.image(1, 1)), {}, ownership);
      const auto [memory, bytes, owner] = context->adopt_memory(give(make.device_ints(4)), ownership);
      ze_event_handle_t gate = make.event();
      const NativeHandle queue = as_queue
                                     ? level_zero::from_command_queue(from_handle<void*>(give(make.queue())))
                                     : give(make.immediate_list());
      const auto stream = context->adopt_stream(queue, device, ownership);
      EXPECT_EQ(stream->native(), queue);
      EXPECT_EQ(bytes, 4 * sizeof(int));

      std::array<int, 4> values{};
      stream->wait_for(context->adopt_marker(give(gate), ownership));
      stream->fill({MemoryAddress{memory.get(), 0}, sizeof values, bytes_of(5)});
      add(*stream, *kernel, *memory, values.size(), 2);
      ok(zeEventHostSignal(gate));
      stream->copy({MemoryAddress{memory.get(), 0}, host(values), sizeof values});
      stream->finish();
      EXPECT_THAT(values, Each(7));
    }
  }
  platform->plugin().adopt_context(context->native(), platform->devices(), Ownership::application);
  EXPECT_EQ(zeContextGetStatus(from_handle<ze_context_handle_t>(context->native())), ZE_RESULT_SUCCESS);
}

TEST_F(LevelZeroBackend, LeavesAnIdleListThatTheApplicationKeptAlone) {
  Natives make = natives();
  ze_command_list_handle_t list = make.release(make.immediate_list());
  const auto stream = context->adopt_stream(to_handle(list), device, Ownership::application);
  stream->mark()->wait();
  EXPECT_EQ(zeCommandListDestroy(list), ZE_RESULT_SUCCESS);
}

TEST_F(LevelZeroBackend, RefusesToAdoptMemoryThatIsNoAllocation) {
  Natives make = natives();
  int on_stack = 0;
  for (int* pointer : {&on_stack, make.device_ints(4) + 1, static_cast<int*>(nullptr)}) {
    EXPECT_THROW(context->adopt_memory(to_handle(pointer), Ownership::runtime), Error);
  }
}

TEST_F(LevelZeroBackend, LeaksNothingAndBreaksNoRuleWhicheverCallFails) {
  const auto spirv = test_driver::read_module(SLUICE_TEST_SPIRV);
  const auto program = context->build({Language::spirv, spirv, {}, {}}, {&device, 1});
  const ImageLayout layout{2, {1, 2, 1}, ChannelOrder::rgba, ChannelType::uint8, 4, 8, 16};
  const std::array<int, 3> pattern{1, 2, 3};
  std::size_t failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    std::array<int, 6> values{};
    std::unique_ptr<Memory> here, there, image;
    std::unique_ptr<Kernel> kernel;
    std::unique_ptr<Stream> stream;
    control->fail_after(failures, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    try {
      kernel = program->kernel("add");
      here = context->allocate(*device, sizeof values);
      there = context->allocate(*platform->devices().back(), sizeof values);
      image = context->allocate_image(*device, layout);
      stream = context->create_stream(*device, StreamTiming::on);
      stream->start_timing();
      stream->write_image(*image, host(values).pointer);
      stream->fill({MemoryAddress{here.get(), 0}, sizeof values, bytes_of(pattern)});
      add(*stream, *kernel, *here, values.size(), 1);
      stream->copy({MemoryAddress{here.get(), 0}, MemoryAddress{there.get(), 0}, sizeof values});
      stream->copy({MemoryAddress{there.get(), 0}, host(values), sizeof values});
      stream->mark()->wait();
      failed = false;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::out_of_memory) << error.what();
    }
    ASSERT_EQ(control->cancel_failure(), !failed) << "call " << failures << " failed in silence";
    if (!failed) {
      EXPECT_THAT(values, ElementsAre(2, 3, 4, 2, 3, 4));
    }
  }
  EXPECT_GT(failures, 30U);
}

}  // namespace
}  // namespace sluice::backend
