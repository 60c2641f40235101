#include <array>
#include <cstdlib>
#include <memory>
#include <thread>

#include "test/level_zero_driver/native.hpp"

namespace test_driver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TestDriver : public testing::Test {
 protected:
  using Four = std::array<int, 4>;

  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    ok(zeInit(0));
    std::uint32_t count = 1;
    ok(zeDriverGet(&count, &driver));
    count = devices.size();
    ok(zeDeviceGet(driver, &count, devices.data()));
    context = new_context();
    make = std::make_unique<Natives>(context, devices[0]);
  }

  void TearDown() override {
    make.reset();
    EXPECT_EQ(zeContextDestroy(context), ZE_RESULT_SUCCESS);
    EXPECT_THAT(Control::of(driver).take_violations(), ElementsAre());
  }

  ze_context_handle_t new_context() const {
    const auto description = described<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    ze_context_handle_t made = nullptr;
    ok(zeContextCreate(driver, &description, &made));
    return made;
  }

  void expect_refused(ze_result_t result, const char* rule) const {
    EXPECT_NE(result, ZE_RESULT_SUCCESS) << rule;
    EXPECT_THAT(Control::of(driver).take_violations(), ElementsAre(HasSubstr(rule)));
  }

  static ze_result_t copy(ze_command_list_handle_t list, void* to, const void* from,
                          std::size_t bytes = sizeof(Four)) {
    return zeCommandListAppendMemoryCopy(list, to, from, bytes, nullptr, 0, nullptr);
  }
  static ze_result_t fill(ze_command_list_handle_t list, int* to, int value) {
    return zeCommandListAppendMemoryFill(list, to, &value, sizeof value, sizeof(Four), nullptr, 0, nullptr);
  }
  static ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t signal = nullptr) {
    return zeCommandListAppendBarrier(list, signal, 0, nullptr);
  }
  static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, std::uint32_t groups) {
    const ze_group_count_t count{groups, 1, 1};
    return zeCommandListAppendLaunchKernel(list, kernel, &count, nullptr, 0, nullptr);
  }
  template <class T>
  static ze_result_t set(ze_kernel_handle_t kernel, std::uint32_t index, const T& value) {
    return zeKernelSetArgumentValue(kernel, index, sizeof(T), &value);
  }

  void run(ze_command_list_handle_t list) {
    ze_command_queue_handle_t queue = make->queue();
    ok(zeCommandListClose(list));
    ok(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
    ok(zeCommandQueueSynchronize(queue, UINT64_MAX));
  }
  Four read(const int* on_device) {
    Four values{};
    ok(copy(make->immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), values.data(), on_device));
    return values;
  }

  ze_driver_handle_t driver = nullptr;
  std::array<ze_device_handle_t, 2> devices{};
  ze_context_handle_t context = nullptr;
  std::unique_ptr<Natives> make;
};

TEST_F(TestDriver, StandsBehindTheValidationLayer) {
  // The driver itself would call a null handle an invalid argument, and count a violation.
  EXPECT_EQ(zeCommandListClose(nullptr), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}

TEST_F(TestDriver, WorksAfterTheCallHasReturned) {
  auto* list = make->immediate_list();
  auto *gate = make->event(), *done = make->event();
  Four from{1, 2, 3, 4}, to{};
  ok(zeCommandListAppendMemoryCopy(list, to.data(), from.data(), sizeof to, done, 1, &gate));
  EXPECT_EQ(zeEventHostSynchronize(done, 1'000'000), ZE_RESULT_NOT_READY);
  from[0] = 9;
  ok(zeEventHostSignal(gate));
  ok(zeEventHostSynchronize(done, UINT64_MAX));
  EXPECT_THAT(to, ElementsAre(9, 2, 3, 4));
}

TEST_F(TestDriver, CompletesCommandsInOrderOnlyAcrossAFullBarrier) {
  int* values = make->device_ints(4);
  auto* signalled = make->event();
  ok(zeEventHostSignal(signalled));
  const auto last_written = [&](const std::function<ze_result_t(ze_command_list_handle_t)>& between) {
    auto* list = make->list();
    ok(fill(list, values, 1));
    ok(between(list));
    ok(fill(list, values, 2));
    run(list);
    return read(values)[0];
  };
  EXPECT_EQ(last_written([](auto*) { return ZE_RESULT_SUCCESS; }), 1);
  EXPECT_EQ(
      last_written([&](auto* list) { return zeCommandListAppendBarrier(list, nullptr, 1, &signalled); }), 1);
  EXPECT_EQ(last_written([](auto* list) { return barrier(list); }), 2);
}

TEST_F(TestDriver, KeepsDeviceMemoryFromTheHostAndFromOtherDevices) {
  volatile int* values = make->device_ints(4);
  EXPECT_DEATH(values[0] = 1, "");
  Natives other(context, devices[1]);
  expect_refused(fill(make->list(), other.device_ints(4), 0), "another device's allocation");
}

TEST_F(TestDriver, RunsKernelsWithPointersValuesLocalMemoryAndClosures) {
  auto* module = make->module(SLUICE_TEST_SPIRV);
  auto *add = make->kernel(module, "add"), *reverse = make->kernel(module, "reverse");
  auto* call = make->kernel(module, "call");
  int* values = make->device_ints(4);
  auto* list = make->list();
  const Four start{1, 2, 3, 4};
  ok(copy(list, values, start.data()));
  ok(barrier(list));

  ok(set(add, 0, values + 1));
  ok(set(add, 1, 10));
  ok(zeKernelSetGlobalOffsetExp(add, 1, 0, 0));
  ok(launch(list, add, 2));
  ok(set(add, 1, 999));
  ok(barrier(list));

  ok(set(reverse, 0, values));
  ok(zeKernelSetArgumentValue(reverse, 1, sizeof start, nullptr));
  ok(launch(list, reverse, 1));
  ok(barrier(list));

  const struct {
    char amount;
    int* values;
  } closure{100, values};
  ok(set(call, 0, closure));
  expect_refused(launch(list, call, 4), "without indirect access");
  ok(zeKernelSetIndirectAccess(call, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
  ok(launch(list, call, 4));
  run(list);
  EXPECT_THAT(read(values), ElementsAre(114, 113, 102, 101));
}

TEST_F(TestDriver, RunsKernelsOnImages) {
  auto* shift = make->kernel(make->module(SLUICE_TEST_SPIRV), "shift");
  auto *from = make->image(2, 1, 0), *to = make->image(2, 1);
  auto* list = make->immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  std::array<int, 8> texels{1, 2, 3, 4, 5, 6, 7, 8};
  ok(zeCommandListAppendImageCopyFromMemory(list, from, texels.data(), nullptr, nullptr, 0, nullptr));
  ok(set(shift, 0, from));
  ok(set(shift, 1, make->sampler(ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER)));
  expect_refused(set(shift, 2, from), "read-only");
  ok(set(shift, 2, to));
  ok(launch(list, shift, 2));
  ok(zeCommandListAppendImageCopyToMemory(list, texels.data(), to, nullptr, nullptr, 0, nullptr));
  EXPECT_THAT(texels, ElementsAre(5, 6, 7, 8, 0, 0, 0, 0));

  const ze_image_region_t beyond{1, 0, 0, 2, 1, 1};
  expect_refused(zeCommandListAppendImageCopyToMemory(list, texels.data(), to, &beyond, nullptr, 0, nullptr),
                 "leaves its image");
}

TEST_F(TestDriver, RefusesBadModulesAndLaunches) {
  const std::array<std::uint8_t, 24> garbage{1, 2, 3};
  auto description = described<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.inputSize = garbage.size();
  description.pInputModule = garbage.data();
  ze_module_handle_t module = nullptr;
  EXPECT_EQ(zeModuleCreate(context, devices[0], &description, &module, nullptr),
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);

  module = make->module(SLUICE_TEST_SPIRV);
  auto* add = make->kernel(module, "add");
  EXPECT_EQ(set(add, 1, 1.0), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  EXPECT_EQ(set(add, 2, 1), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  EXPECT_EQ(zeKernelSetGroupSize(add, 1024, 2, 1), ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  EXPECT_EQ(zeKernelSetGroupSize(make->kernel(module, "reverse"), 2, 1, 1),
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  expect_refused(launch(make->list(), add, 1), "argument is not set");
  int on_stack = 0;
  ok(set(add, 0, &on_stack));
  ok(set(add, 1, 1));
  expect_refused(launch(make->list(), add, 1), "cannot access");
  expect_refused(launch(make->list(1), add, 1), "only copies");
  expect_refused(zeModuleDestroy(module), "leaks its kernel");
}

TEST_F(TestDriver, RefusesListsInTheWrongState) {
  auto* queue = make->queue();
  const auto execute = [&](auto* list) {
    return zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr);
  };
  auto *list = make->list(), *copier = make->list(1);
  auto* gate = make->event();
  ok(zeCommandListAppendWaitOnEvents(list, 1, &gate));
  expect_refused(execute(list), "before it is closed");
  expect_refused(execute(make->immediate_list()), "an immediate list");
  ok(zeCommandListClose(copier));
  expect_refused(execute(copier), "another queue group");
  ok(zeCommandListClose(list));
  expect_refused(barrier(list), "a closed list");

  ok(execute(list));
  expect_refused(execute(list), "while it runs");
  expect_refused(zeCommandListReset(list), "reset in use");
  ok(zeEventHostSignal(gate));
  ok(zeCommandQueueSynchronize(queue, UINT64_MAX));
  ok(zeEventDestroy(make->release(gate)));
  expect_refused(execute(list), "a destroyed event");
}

TEST_F(TestDriver, RefusesAnEventOrFenceReusedWithoutAReset) {
  auto* list = make->immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  auto* event = make->event();
  ok(barrier(list, event));
  expect_refused(barrier(list, event), "event reused without a reset");
  ok(zeEventHostReset(event));
  ok(barrier(list, event));
  ok(zeCommandListAppendEventReset(list, event));
  EXPECT_EQ(zeEventQueryStatus(event), ZE_RESULT_NOT_READY);
  ok(barrier(list, event));

  auto* queue = make->queue();
  auto* fence = make->fence(queue);
  auto* empty = make->list();
  ok(zeCommandListClose(empty));
  ok(zeCommandQueueExecuteCommandLists(queue, 1, &empty, fence));
  ok(zeFenceHostSynchronize(fence, UINT64_MAX));
  expect_refused(zeCommandQueueExecuteCommandLists(queue, 1, &empty, fence), "fence reused without a reset");
}

TEST_F(TestDriver, RefusesEventsThatTheirPoolDoesNotAllow) {
  auto* pool = make->pool(0);
  auto* hidden = make->event(pool);
  expect_refused(zeEventQueryStatus(hidden), "not host visible");
  ze_kernel_timestamp_result_t times{};
  expect_refused(zeEventQueryKernelTimestamp(hidden, &times), "no timestamps");
  const auto description = described<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  expect_refused(zeEventCreate(pool, &description, &hidden), "index is taken");
}

TEST_F(TestDriver, RefusesToDestroyWhatIsInUse) {
  auto* queue = make->queue();
  auto* list = make->list();
  auto* gate = make->event();
  auto* image = make->image(1, 1);
  int* values = make->device_ints(4);
  ok(zeCommandListAppendImageCopyToMemory(list, values, image, nullptr, nullptr, 1, &gate));
  ok(zeCommandListClose(list));
  ok(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));

  expect_refused(zeMemFree(context, values), "allocation destroyed in use");
  expect_refused(zeImageDestroy(image), "image destroyed in use");
  expect_refused(zeEventDestroy(gate), "event destroyed in use");
  expect_refused(zeEventHostReset(gate), "event reset in use");
  expect_refused(zeCommandListDestroy(list), "command list destroyed in use");
  expect_refused(zeCommandQueueDestroy(queue), "command queue destroyed in use");
  ok(zeEventHostSignal(gate));
  ok(zeCommandQueueSynchronize(queue, UINT64_MAX));
}

TEST_F(TestDriver, RefusesStaleForeignAndOverrunMemory) {
  auto* list = make->list();
  int* values = make->device_ints(6);
  Four host{};
  expect_refused(copy(list, host.data(), values + 3), "past the end");
  expect_refused(copy(list, values, values + 2), "overlap");
  expect_refused(fill(list, host.data(), 0), "cannot access");
  expect_refused(zeCommandListAppendMemoryFill(list, values, host.data(), 12, 24, nullptr, 0, nullptr),
                 "pattern");
  expect_refused(zeMemFree(context, values + 1), "no live allocation");
  ok(zeMemFree(context, make->release(values)));
  expect_refused(copy(list, host.data(), values), "freed memory");

  auto* foreign = new_context();
  expect_refused(fill(list, Natives(foreign, devices[0]).device_ints(4), 0), "another context's allocation");
  ok(zeContextDestroy(foreign));
  expect_refused(zeContextGetStatus(foreign), "no live context");
  const auto mistyped = described<ze_context_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
  expect_refused(zeContextCreate(driver, &mistyped, &foreign), "stype");
}

TEST_F(TestDriver, RefusesTwoThreadsOnOneList) {
  auto* list = make->immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  auto* gate = make->event();
  // Whichever thread comes second is refused, and lets the first go.
  std::array<ze_result_t, 2> results{};
  const auto wait = [&](ze_result_t& result) {
    result = zeCommandListAppendWaitOnEvents(list, 1, &gate);
    ok(zeEventHostSignal(gate));
  };
  std::thread other(wait, std::ref(results[0]));
  wait(results[1]);
  other.join();
  EXPECT_EQ(std::ranges::min(results), ZE_RESULT_SUCCESS);
  expect_refused(std::ranges::max(results), "two threads at once");
}

TEST_F(TestDriver, RefusesLeaks) {
  auto* pool = make->pool();
  make->event(pool);
  expect_refused(zeEventPoolDestroy(pool), "leaks its event");
  expect_refused(zeContextDestroy(context), "leaks its event pool");
  EXPECT_EQ(Control::of(driver).live_objects(context), 2U);
  EXPECT_EXIT(std::exit(EXIT_SUCCESS), testing::ExitedWithCode(EXIT_FAILURE), "event pool leaked at exit");
}

TEST_F(TestDriver, FailsAProcessThatIgnoredARefusal) {
  const auto free_twice = [&] {
    int* values = make->device_ints(1);
    make.reset();
    zeMemFree(context, values);
    zeContextDestroy(context);
    std::exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(free_twice(), testing::ExitedWithCode(EXIT_FAILURE), "because: a freed pointer");
}

}  // namespace
}  // namespace test_driver
