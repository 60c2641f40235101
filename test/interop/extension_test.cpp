// The extensions of the host's interface, on each backend.

#include <climits>
#include <latch>
#include <list>
#include <random>

#include "core/pool/free_list.hpp"
#include "test/interop/fixture.hpp"

namespace interop_test {
namespace {

namespace syclex = sycl::ext::oneapi::experimental;
namespace queue_hints = sycl::ext::oneapi::property::queue;
namespace list_hints = sycl::ext::intel::property::queue;
namespace intel_info = sycl::ext::intel::info::device;
using sycl::errc;
using sycl::usm::alloc;

class Extensions : public OnDevice {
 protected:
  void TearDown() override {
    queue.wait_and_throw();
    for (int* each : allocations_) sycl::free(each, context);
  }

  sycl::queue queue_with(const sycl::property_list& properties) const {
    return sycl::queue(context, device, properties);
  }
  sycl::queue in_order_queue() const { return queue_with(sycl::property::queue::in_order()); }

  int* on_device(const Ints& values) {
    allocations_.push_back(sycl::malloc_device<int>(values.size(), queue));
    queue.copy(values.data(), allocations_.back(), values.size()).wait();
    return allocations_.back();
  }
  Ints fetch(const int* data, std::size_t count) {
    Ints values(count);
    queue_with({}).copy(data, values.data(), count).wait();
    return values;
  }
  /// A command that ends once `gate` is open.
  sycl::event behind_gate(sycl::queue& on) {
    return on.submit([&](sycl::handler& group) { group.host_task([this] { gate.wait(); }); });
  }

  std::latch gate{1};

 private:
  std::vector<int*> allocations_;
};

TEST_F(Extensions, ABarrierOrdersTheCommandsOfEveryThread) {
  int* data = on_device({0, 0, 0});
  std::jthread([&] { queue.fill(data, 1, 1, behind_gate(queue)); }).join();
  queue.fill(data + 1, 2, 1);
  const sycl::event barrier = queue.ext_oneapi_submit_barrier();
  Ints own(2);
  Ints others(2);
  const sycl::event later = queue.copy(data, own.data(), 2);
  std::jthread([&] { queue.copy(data, others.data(), 2); }).join();
  EXPECT_FALSE(is_complete(barrier) || is_complete(later) || queue.ext_oneapi_empty());
  gate.count_down();
  queue.ext_oneapi_submit_barrier().wait();
  EXPECT_EQ(own, (Ints{1, 2}));
  EXPECT_EQ(others, (Ints{1, 2}));
  EXPECT_TRUE(queue.ext_oneapi_empty());
}

TEST_F(Extensions, ABarrierWithEventsWaitsForThoseAlone) {
  int* data = on_device({0, 0});
  sycl::queue host;
  const sycl::event held = behind_gate(queue);
  queue.ext_oneapi_submit_barrier({}).wait();
  queue.ext_oneapi_submit_barrier({host.single_task([] {})});
  queue.fill(data, 1, 1).wait();

  sycl::queue other = queue_with({});
  other.ext_oneapi_submit_barrier({held});
  other.ext_oneapi_submit_barrier({});
  const sycl::event after_both = other.copy(data, data + 1, 1);
  EXPECT_FALSE(is_complete(after_both));
  gate.count_down();
  after_both.wait();
  EXPECT_EQ(fetch(data, 2), (Ints{1, 1}));
}

TEST_F(Extensions, ABarrierHasNoEdgesFromBeforeThePreviousOne) {
  int* data = on_device(count_from(0, 101));
  behind_gate(queue);
  sycl::event barrier = queue.ext_oneapi_submit_barrier();
  for (int i = 0; i < 100; ++i) {
    queue.copy(data + i, data + i + 1, 1);
    barrier = queue.ext_oneapi_submit_barrier();
  }
  EXPECT_EQ(barrier.get_wait_list().size(), 2U);
  gate.count_down();
  barrier.wait();
  EXPECT_EQ(fetch(data, 101), Ints(101, 0));
}

TEST_F(Extensions, ARecordedBarrierBecomesEdges) {
  int* data = on_device({0, 0, 0, 0});
  syclex::command_graph graph(context, device);
  graph.begin_recording(queue);
  queue.fill(data, 1, 1);
  queue.fill(data + 1, 2, 1);
  const auto barrier = syclex::node::get_node_from_event(queue.ext_oneapi_submit_barrier());
  queue.copy(data, data + 2, 2);
  graph.end_recording();
  EXPECT_EQ(barrier.get_type(), syclex::node_type::ext_oneapi_barrier);
  EXPECT_EQ(barrier.get_predecessors().size(), 2U);
  EXPECT_EQ(barrier.get_successors().size(), 1U);
  EXPECT_THAT([&] { graph.add([](sycl::handler& group) { group.ext_oneapi_barrier(); }); },
              refuses(errc::invalid, "barrier"));
  syclex::execute_graph(queue, graph.finalize());
  queue.wait();
  EXPECT_EQ(fetch(data, 4), (Ints{1, 2, 1, 2}));
}

TEST_F(Extensions, CopiesAndFillsOfRectanglesLeaveThePaddingAlone) {
  constexpr std::size_t count = 128;
  std::mt19937 random(15);
  sycl::queue ordered = in_order_queue();
  for (int round = 0; round < 24; ++round) {
    const std::size_t width = random() % 6;
    const std::size_t height = random() % 12;
    const std::size_t from_pitch = width + random() % 3;
    const std::size_t to_pitch = width + random() % 3;
    const Ints source = count_from(0, count);
    Ints expected(count, -1);
    for (std::size_t i = 0; i < width * height; ++i)
      expected[i / width * to_pitch + i % width] = source[i / width * from_pitch + i % width];

    Ints on_host(count, -1);
    int* uploaded = on_device(on_host);
    int* moved = on_device(on_host);
    ordered.ext_oneapi_copy2d(source.data(), from_pitch, uploaded, to_pitch, width, height);
    ordered.ext_oneapi_memcpy2d(moved, 4 * to_pitch, uploaded, 4 * to_pitch, 4 * width, height);
    ordered.ext_oneapi_copy2d(moved, to_pitch, on_host.data(), to_pitch, width, height).wait();
    ASSERT_EQ(fetch(moved, count), expected) << round;
    ASSERT_EQ(on_host, expected) << round;

    ordered.ext_oneapi_fill2d(uploaded, to_pitch, 0x01020304, width, height);
    ordered.ext_oneapi_memset2d(moved, 4 * to_pitch, 0x105, 4 * width, height).wait();
    for (const auto& [data, value] : {std::pair{uploaded, 0x01020304}, {moved, 0x05050505}}) {
      std::ranges::replace_if(expected, [](int each) { return each != -1; }, value);
      ASSERT_EQ(fetch(data, count), expected) << round;
    }
  }
}

TEST_F(Extensions, ARectangleMustFitItsPitchAndItsAllocation) {
  int* data = on_device(Ints(10));
  queue.ext_oneapi_fill2d(data, 4, 0, 2, 3).wait();  // The last row needs no padding.
  EXPECT_THAT([&] { queue.ext_oneapi_fill2d(data, 4, 0, 3, 3); }, refuses(errc::invalid, "overruns"));
  EXPECT_THAT([&] { queue.ext_oneapi_memcpy2d(data, 4, data + 5, 2, 3, 1); },
              refuses(errc::invalid, "pitch of 2"));
  EXPECT_THAT([&] { queue.ext_oneapi_memset2d(data, SIZE_MAX / 4, 0, 1, 9); },
              refuses(errc::invalid, "overflows"));
}

TEST_F(Extensions, UsmServesAQueueOfAnotherContextOfItsDevice) {
  int* data = on_device(count_from(0, 4));
  const sycl::context third(device);
  int* seen = sycl::malloc_host<int>(4, third);
  sycl::queue sibling(device, sycl::property::queue::in_order());
  ASSERT_FALSE(sibling.get_context() == context);
  sibling.fill(data, 9, 2);
  sibling.copy(data, seen, 4).wait_and_throw();
  EXPECT_EQ(Ints(seen, seen + 4), (Ints{9, 9, 2, 3}));
  sycl::free(seen, third);
}

TEST_F(Extensions, QueuesWithHintsRunTheirCommands) {
  int* data = on_device({0});
  int value = 0;
  for (const sycl::property_list& hints : std::initializer_list<sycl::property_list>{
           queue_hints::priority_low(), queue_hints::priority_normal(), queue_hints::priority_high(),
           list_hints::immediate_command_list(), list_hints::no_immediate_command_list()}) {
    sycl::queue hinted = queue_with(hints);
    hinted.fill(data, ++value, 1);
    hinted.ext_oneapi_prod();
    hinted.wait();
    EXPECT_EQ(fetch(data, 1), Ints{value});
    if (device.get_backend() == sycl::backend::ext_oneapi_level_zero) {
      EXPECT_EQ(std::holds_alternative<ze_command_queue_handle_t>(
                    sycl::get_native<sycl::backend::ext_oneapi_level_zero>(hinted)),
                hints.has_property<list_hints::no_immediate_command_list>());
    }
  }
  for (const sycl::property_list& both : std::initializer_list<sycl::property_list>{
           {queue_hints::priority_low(), queue_hints::priority_normal()},
           {list_hints::immediate_command_list(), list_hints::no_immediate_command_list()},
           {queue_hints::discard_events(), sycl::property::queue::enable_profiling()}}) {
    EXPECT_THAT([&] { queue_with(both); }, refuses(errc::invalid, "only one"));
  }
}

TEST_F(Extensions, ADiscardedEventIsRefused) {
  int* data = on_device({0});
  sycl::queue discarding = queue_with({queue_hints::discard_events(), sycl::property::queue::in_order()});
  const sycl::event discarded = discarding.fill(data, 3, 1);
  EXPECT_EQ(discarded.get_info<sycl::info::event::command_execution_status>(),
            sycl::info::event_command_status::ext_oneapi_unknown);
  EXPECT_THAT([&] { discarded.wait(); }, refuses(errc::invalid, "discard_events"));
  EXPECT_THAT([&] { queue.fill(data, 4, 1, discarded); }, refuses(errc::invalid, "discard_events"));
  discarding.wait();
  EXPECT_EQ(fetch(data, 1), Ints{3});
}

TEST_F(Extensions, AQueryAnswersIfTheDeviceHasItsAspectAndThrowsIfNot) {
  const auto check = [&]<class Descriptor>(Descriptor, sycl::aspect needed) {
    EXPECT_EQ(std::ranges::count(device.get_info<sycl::info::device::aspects>(), needed),
              device.has(needed) ? 1 : 0);
    if (device.has(needed)) return void(device.get_info<Descriptor>());
    EXPECT_THAT([&] { device.get_info<Descriptor>(); },
                refuses(errc::feature_not_supported, "aspect::ext_intel_"));
  };
  using enum sycl::aspect;
  check(intel_info::device_id(), ext_intel_device_id);
  check(intel_info::uuid(), ext_intel_device_info_uuid);
  check(intel_info::pci_address(), ext_intel_pci_address);
  check(intel_info::free_memory(), ext_intel_free_memory);
  check(intel_info::memory_clock_rate(), ext_intel_memory_clock_rate);
  check(intel_info::memory_bus_width(), ext_intel_memory_bus_width);
  check(intel_info::max_mem_bandwidth(), ext_intel_max_mem_bandwidth);
  check(intel_info::gpu_eu_count(), ext_intel_gpu_eu_count);
  check(intel_info::gpu_eu_simd_width(), ext_intel_gpu_eu_simd_width);
  check(intel_info::gpu_slices(), ext_intel_gpu_slices);
  check(intel_info::gpu_subslices_per_slice(), ext_intel_gpu_subslices_per_slice);
  check(intel_info::gpu_eu_count_per_subslice(), ext_intel_gpu_eu_count_per_subslice);
  check(intel_info::gpu_hw_threads_per_eu(), ext_intel_gpu_hw_threads_per_eu);
}

TEST_F(Extensions, ADeviceDescribesItsHardware) {
  const bool is_cuda = device.get_backend() == sycl::backend::cuda;
  EXPECT_EQ(device.ext_oneapi_architecture_is(syclex::arch_category::nvidia_gpu), is_cuda);
  EXPECT_TRUE(device.ext_oneapi_architecture_is(device.get_info<syclex::info::device::architecture>()));
#ifdef __x86_64__
  EXPECT_EQ(device.ext_oneapi_architecture_is(syclex::architecture::x86_64), device.is_cpu());
#endif
  if (device.is_cpu() || is_cuda) {
    EXPECT_THAT(
        device.get_info<intel_info::free_memory>(),
        testing::AllOf(testing::Gt(0U), testing::Le(device.get_info<sycl::info::device::global_mem_size>())));
  }
  const std::size_t eus_each = device.has(sycl::aspect::ext_intel_gpu_eu_count)
                                   ? device.get_info<intel_info::gpu_eu_count_per_subslice>()
                                   : 1;
  EXPECT_EQ(device.get_info<sycl::ext::oneapi::info::device::num_compute_units>() * eus_each,
            device.get_info<sycl::info::device::max_compute_units>());
  EXPECT_EQ(device.get_info<sycl::info::device::reference_count>(), 1U);

  const std::size_t slower_axes = is_cuda ? 65535 : INT_MAX;
  EXPECT_TRUE(device.get_info<sycl::khr::info::device::max_work_group_range<>>() ==
              sycl::range<3>(slower_axes, slower_axes, INT_MAX));
  EXPECT_TRUE(device.get_info<syclex::info::device::max_work_groups<2>>() ==
              sycl::id<2>(slower_axes, INT_MAX));
  EXPECT_EQ(device.get_info<syclex::info::device::max_global_work_groups>(),
            device.get_info<sycl::khr::info::device::max_work_group_range_size>());
  EXPECT_EQ(testing::PrintToString(sycl::backend::ext_oneapi_hip), "ext_oneapi_hip");
}

TEST_F(Extensions, EnqueueFunctionsTakeAQueueOrAHandler) {
  int* data = on_device(Ints(4));
  syclex::fill(queue, data, 7, 3);
  syclex::barrier(queue);
  syclex::memset(queue, data, 0, sizeof(int));
  const sycl::event copied = syclex::submit_with_event(
      queue, [&](sycl::handler& group) { syclex::copy(group, data + 1, data + 3, 1); });
  syclex::partial_barrier(queue, {copied});
  syclex::prefetch(queue, data, sizeof(int));
  syclex::mem_advise(queue, data, sizeof(int), 0);
  syclex::submit(queue, syclex::empty_properties_t(), [](sycl::handler& group) { syclex::barrier(group); });
  Ints seen(4);
  syclex::memcpy(queue, seen.data(), data, 4 * sizeof(int));
  queue.wait();
  EXPECT_EQ(seen, (Ints{0, 7, 7, 7}));

  if (device.get_backend() == sycl::backend::ext_sluice_tbb) return;
  const sycl::kernel kernel = build_kernel(context, "add");
  sycl::queue ordered = in_order_queue();
  syclex::single_task(ordered, kernel, data, 1);
  syclex::parallel_for(ordered, 2, kernel, data, 10);
  syclex::nd_launch(ordered, syclex::launch_config(sycl::nd_range<1>(3, 1)), kernel, data, 100);
  ordered.wait();
  EXPECT_EQ(fetch(data, 4), (Ints{111, 117, 107, 7}));
}

TEST_F(Extensions, APoolReusesWhatIsFreedBeforeInTheQueuesOrder) {
  sycl::queue ordered = in_order_queue();
  const syclex::memory_pool pool(ordered, alloc::device, syclex::properties{syclex::maximum_size(1024)});
  behind_gate(ordered);
  Ints seen(20);
  for (int round = 0; round < 20; ++round) {
    auto* data = static_cast<int*>(syclex::async_malloc_from_pool(ordered, 1000, pool));
    ordered.fill(data, round, 250);
    ordered.copy(data + 249, &seen[round], 1);
    syclex::async_free(ordered, data);
  }
  EXPECT_EQ(pool.get_used_size_current(), 1024U);
  gate.count_down();
  ordered.wait_and_throw();
  EXPECT_EQ(seen, count_from(0, 20));
  EXPECT_EQ(pool.get_used_size_current(), 0U);
  EXPECT_EQ(pool.get_reserved_size_current(), 0U);
}

TEST_F(Extensions, APoolReusesNothingThatAnUnorderedCommandMayStillUse) {
  void* first = syclex::async_malloc(queue, alloc::device, 64);
  const sycl::event held = behind_gate(queue);
  const sycl::event freed = queue.submit([&](sycl::handler& group) {
    group.depends_on(held);
    syclex::async_free(group, first);
  });
  void* unordered = syclex::async_malloc(queue, alloc::device, 64);
  void* ordered = nullptr;
  queue.submit([&](sycl::handler& group) {
    group.depends_on(freed);
    ordered = syclex::async_malloc(group, alloc::device, 64);
  });
  EXPECT_NE(unordered, first);
  EXPECT_EQ(ordered, first);
  EXPECT_EQ(sycl::get_pointer_type(unordered, context), alloc::device);
  EXPECT_THAT([&] { sycl::free(unordered, context); }, refuses(errc::invalid, "async_free"));
  gate.count_down();
  queue.wait();
  for (void* each : {unordered, ordered}) syclex::async_free(queue, each);
  EXPECT_THAT([&] { syclex::async_free(queue, first); }, refuses(errc::invalid, "freed already"));
}

TEST_F(Extensions, APoolKeepsItsThresholdAndZeroesOnRequest) {
  sycl::queue ordered = in_order_queue();
  syclex::memory_pool pool(context, device, alloc::device,
                           syclex::properties{syclex::zero_init(), syclex::initial_threshold(256)});
  pool.increase_threshold_to(512);
  pool.increase_threshold_to(0);
  for (int round = 0; round < 2; ++round) {
    auto* data = static_cast<int*>(syclex::async_malloc_from_pool(ordered, 512, pool));
    ordered.wait();
    EXPECT_EQ(fetch(data, 128), Ints(128, 0));
    ordered.fill(data, 9, 128);
    syclex::async_free(ordered, data);
    ordered.wait();
    EXPECT_EQ(pool.get_reserved_size_current(), 512U);
  }
}

TEST_F(Extensions, APoolThatIsFullFailsTheCommandAndThoseBehindIt) {
  std::vector<std::exception_ptr> errors;
  sycl::queue ordered(
      context, device, [&](const sycl::exception_list& list) { errors.assign(list.begin(), list.end()); },
      sycl::property::queue::in_order());
  int* own = on_device(Ints(128));
  const syclex::memory_pool pool(context, own, 512);
  behind_gate(ordered);
  void* halves[2];
  for (void*& half : halves) half = syclex::async_malloc_from_pool(ordered, 256, pool);
  for (void* half : halves) syclex::async_free(ordered, half);
  EXPECT_EQ(syclex::async_malloc_from_pool(ordered, 512, pool), own);
  EXPECT_EQ(syclex::async_malloc_from_pool(ordered, 1, pool), nullptr);
  ordered.fill(own, 1, 1);
  syclex::async_free(ordered, own);
  gate.count_down();
  ordered.wait_and_throw();
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_THAT([&] { std::rethrow_exception(errors[0]); },
              refuses(errc::memory_allocation, "cannot give 1 more"));
  EXPECT_EQ(fetch(own, 1), Ints{0});
  EXPECT_EQ(pool.get_used_size_current(), 0U);
}

TEST_F(Extensions, ARecordedAllocationLastsAsLongAsItsGraph) {
  sycl::queue ordered = in_order_queue();
  const syclex::memory_pool pool = context.ext_oneapi_get_default_memory_pool(device, alloc::device);
  EXPECT_TRUE(pool == context.ext_oneapi_get_default_memory_pool(device, alloc::device));
  int* result = on_device({0});
  syclex::command_graph graph(context, device);
  graph.begin_recording(ordered);
  auto* scratch = static_cast<int*>(syclex::async_malloc(ordered, alloc::device, sizeof(int)));
  ordered.fill(scratch, 5, 1);
  ordered.copy(scratch, result, 1);
  syclex::async_free(ordered, scratch);
  graph.end_recording();
  ordered.ext_oneapi_graph(graph.finalize()).wait();
  EXPECT_EQ(fetch(result, 1), Ints{5});
  void* other = syclex::async_malloc(ordered, alloc::device, sizeof(int));
  EXPECT_NE(other, scratch);
  syclex::async_free(ordered, other);
  ordered.wait();
  EXPECT_EQ(pool.get_used_size_current(), 256U);
}

TEST_F(Extensions, APoolRefusesAKindOrAQueueThatDoesNotFit) {
  EXPECT_THAT([&] { syclex::memory_pool(context, alloc::device); }, refuses(errc::invalid));
  EXPECT_THAT([&] { context.ext_oneapi_get_default_memory_pool(device, alloc::host); },
              refuses(errc::invalid));
  EXPECT_THAT([&] { syclex::async_malloc(queue, alloc::unknown, 1); }, refuses(errc::invalid));
  const syclex::memory_pool foreign(sycl::context(device), device, alloc::device);
  EXPECT_THAT([&] { syclex::async_malloc_from_pool(queue, 1, foreign); },
              refuses(errc::invalid, "another context"));
}

TEST(FreeList, NeverGivesAByteTwiceAndLosesNone) {
  using namespace sycl::detail;
  std::mt19937 random(15);
  std::array<std::byte, 128> memory{};
  free_list list;
  // Two chunks that touch.
  for (std::byte* chunk : {&memory[0], &memory[64]}) list.add_idle({chunk, chunk, 64});
  std::vector<pool_block> live;
  std::list<std::pair<pool_block, pending_free>> pending;
  const auto free_one = [&] {
    std::swap(live[random() % live.size()], live.back());
    std::fill(live.back().begin, live.back().end(), std::byte{0});
    const auto& [block, by] = pending.emplace_back(live.back(), pending_free{});
    list.add_pending(block, by);
    live.pop_back();
  };
  const auto settle_one = [&] {
    const auto chosen = std::next(pending.begin(), static_cast<std::ptrdiff_t>(random() % pending.size()));
    list.settle(chosen->first, chosen->second);
    pending.erase(chosen);
  };
  for (int step = 0; step < 3000; ++step) {
    if (!live.empty() && random() % 3 == 0) free_one();
    if (!pending.empty() && random() % 4 == 0) settle_one();
    const auto block =
        list.take(1 + random() % 20, [&](const pending_free&) { return random() % 2 == 0; }, SIZE_MAX);
    if (!block) continue;
    ASSERT_LE(block->end(), block->chunk + 64);
    ASSERT_EQ(std::count(block->begin, block->end(), std::byte{1}), 0);
    std::fill(block->begin, block->end(), std::byte{1});
    live.push_back(*block);
  }
  while (!live.empty()) free_one();
  while (!pending.empty()) settle_one();
  EXPECT_EQ(list.idle_bytes(), memory.size());
  for (std::byte* chunk : {&memory[0], &memory[64]}) EXPECT_TRUE(list.take_if_idle({chunk, chunk, 64}));
}

}  // namespace
}  // namespace interop_test
