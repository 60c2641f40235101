#include <csignal>
#include <future>

#include "test/interop/fixture.hpp"

namespace interop_test {

TEST_F(Interop, DevicesAndPlatformsAreUniqueFromAnyThread) {
  std::vector<std::jthread> threads;
  for (const sycl::device& listed : sycl::device::get_devices()) {
    if (listed.get_backend() != device.get_backend()) continue;
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([this, listed] {
        EXPECT_TRUE(native->round_trip(listed) == listed);
        EXPECT_EQ(std::hash<sycl::device>{}(native->round_trip(listed)), std::hash<sycl::device>{}(listed));
        EXPECT_TRUE(native->round_trip(listed.get_platform()) == listed.get_platform());
      });
    }
  }
}

TEST_F(Interop, NativeCopiesAndKernelsAreOrderedByTheirAccessorsAlone) {
  constexpr int rounds = 20;
  sycl::queue forth{context, device};
  sycl::queue back{sycl::context{device}, device};
  for (const Through how : {Through::host_task, Through::native_command}) {
    for (const bool one_queue : {true, false}) {
      Ints data = count_from(0, 256);
      {
        sycl::buffer<int> home{data};
        sycl::buffer<int> away{home.get_range()};
        for (int round = 0; round < rounds; ++round) {
          copy(one_queue ? queue : forth, home, away, how);
          add(queue, away, 1);
          copy(one_queue ? queue : back, away, home, how);
        }
      }
      EXPECT_EQ(data, count_from(rounds, 256));
    }
  }
}

TEST_F(Interop, NativeMemoryOfASubBufferStartsAtTheSubBuffer) {
  const std::size_t origin = device.get_info<sycl::info::device::mem_base_addr_align>() / 8;
  Ints data = count_from(0, 2 * origin + 4);
  sycl::buffer<int> whole{data};
  sycl::buffer<int> part{whole, sycl::id<1>{origin}, sycl::range<1>{4}};
  sycl::buffer<int> result{4};
  copy(queue, part, result, Through::native_command);
  EXPECT_EQ(content_of(result), count_from(static_cast<int>(origin), 4));
}

TEST_F(Interop, AHostTaskMayWaitForANativeEventThatIsSetAfterSubmit) {
  sycl::buffer<int> values{16};
  const std::unique_ptr<Gate> gate = native->gate();
  std::promise<void> waiting;
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor access{values, handler, sycl::write_only};
    handler.host_task([&waiting, &gate](const sycl::interop_handle&) {
      waiting.set_value();
      gate->wait();
    });
  });
  sycl::event after =
      queue.submit([&](sycl::handler& handler) { handler.fill(values.get_access(handler), 8); });
  waiting.get_future().wait();
  EXPECT_FALSE(is_complete(after));
  gate->open();
  EXPECT_EQ(content_of(values), Ints(16, 8));
}

TEST_F(Interop, ANativeCommandEnqueuesAtSubmitAndEndsWithItsNativeWork) {
  const std::unique_ptr<Gate> gate = native->gate();
  std::vector<std::thread::id> callers;
  sycl::event last;
  for (int command = 0; command < 2; ++command) {
    last = queue.submit([&](sycl::handler& handler) {
      handler.depends_on(last);
      handler.ext_codeplay_enqueue_native_command([&, command](const sycl::interop_handle& interop) {
        if (command == 0) gate->hold_up(interop);
        callers.push_back(std::this_thread::get_id());
      });
    });
  }
  EXPECT_EQ(callers, std::vector(2, std::this_thread::get_id()));
  EXPECT_FALSE(is_complete(last));
  gate->open();
  native->wait_natively(last);
  EXPECT_TRUE(is_complete(last));
}

TEST_F(Interop, AQueuesWaitCoversWhatWasPutOnItsNativeQueue) {
  const std::unique_ptr<Gate> gate = native->gate();
  gate->hold_up(queue);
  auto waited = std::async(std::launch::async, [&] { queue.wait(); });
  EXPECT_EQ(waited.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  gate->open();
}

TEST_F(Interop, AnEventAroundANativeOneHoldsBackCommandsOnAnyDevice) {
  // Before the gate, which on CUDA holds up the loading of modules too.
  add_kernel = build_kernel(context, "add");
  native->write_buffer(count_from(0, 8));
  const std::unique_ptr<Gate> gate = native->gate();
  const sycl::event opened = gate->as_event();
  EXPECT_EQ(opened.get_backend(), device.get_backend());
  sycl::buffer<int> adopted = native->buffer(opened);
  sycl::queue host;
  const sycl::event on_host = host.single_task(opened, [] {});
  const sycl::event on_device = add(queue, adopted, 1);
  EXPECT_FALSE(is_complete(opened) || is_complete(on_host) || is_complete(on_device));
  gate->open();
  native->wait_natively(opened);
  on_host.wait();
  EXPECT_EQ(content_of(adopted), count_from(1, 8));
}

TEST_F(Interop, ABufferAroundNativeMemoryLeavesItsResultThere) {
  native->write_buffer(count_from(0, 128));
  {
    sycl::queue adopted_queue = native->queue();
    sycl::buffer<int> adopted = native->buffer({});
    EXPECT_TRUE(adopted_queue.get_device() == device);
    ASSERT_EQ(adopted.size(), 128U);
    add(adopted_queue, adopted, 2);
    for (int& value : sycl::host_accessor{adopted}) value += 3;
  }
  EXPECT_EQ(native->read_buffer(128), count_from(5, 128));
}

TEST_F(Interop, AKernelRunsInAContextMadeFromItsOwnContextsHandle) {
  const sycl::kernel original = build_kernel(context, "add");
  {
    const sycl::context twin = native->round_trip(context);
    EXPECT_TRUE(twin.get_devices() == context.get_devices());
    add_kernel = native->round_trip(original, twin);
    sycl::queue twin_queue{twin, device};
    Ints data = count_from(0, 8);
    sycl::buffer<int> values{data};
    add(twin_queue, values, 4);
    EXPECT_EQ(content_of(values), count_from(4, 8));
  }
  add_kernel.reset();
}

TEST_F(Interop, ImagesPassBetweenNativeCodeAndSycl) {
  const Ints texels = count_from(0, image_ints);
  for (NativeApi::Image image :
       {NativeApi::Image{sycl::image_format::r32b32g32a32_sint, {image_width, image_height}},
        native->image()}) {
    EXPECT_TRUE(image.get_range() == sycl::range(image_width, image_height));
    queue.submit([&](sycl::handler& handler) {
      const NativeApi::ImageAccess access{image, handler};
      handler.ext_codeplay_enqueue_native_command([&, access](const sycl::interop_handle& interop) {
        native->write(interop, access, texels.data());
      });
    });
    {
      const sycl::host_unsampled_image_accessor<sycl::int4, 2, sycl::access_mode::read_write> access{image};
      EXPECT_EQ(access.read(sycl::int2{3, 2}).y(), texels[(2 * image_width + 3) * 4 + 1]);
      access.write(sycl::int2{1, 0}, sycl::int4{-4, -5, -6, -7});
    }
    Ints actual(image_ints);
    queue.submit([&](sycl::handler& handler) {
      const NativeApi::ImageSource access{image, handler};
      handler.ext_codeplay_enqueue_native_command(
          [&, access](const sycl::interop_handle& interop) { native->read(interop, access, actual.data()); });
    });
    queue.wait_and_throw();
    Ints expected = texels;
    for (int channel = 4; channel < 8; ++channel) expected[channel] = -channel;
    EXPECT_EQ(actual, expected);
  }
}

TEST_F(Interop, AnInteropHandleLendsItsQueuesHandlesAndNoOthers) {
  constexpr auto opencl = sycl::backend::opencl;
  constexpr auto cuda = sycl::backend::cuda;
  const bool is_opencl = device.get_backend() == opencl;
  sycl::buffer<int> used{4};
  sycl::buffer<int> unused{4};
  const NativeApi::Source stranger{unused};
  queue.submit([&](sycl::handler& handler) {
    const NativeApi::Target member{used, handler};
    handler.host_task([&, member](const sycl::interop_handle& interop) {
      EXPECT_TRUE(native->lends_handles_of(interop, queue));
      EXPECT_THAT([&] { native->copy(interop, stranger, member); }, refuses(sycl::errc::invalid, "accessor"));
      EXPECT_THAT(
          [&] {
            is_opencl ? void(interop.get_native_mem<cuda>(member)) : void(interop.get_native_queue<opencl>());
          },
          refuses(sycl::errc::backend_mismatch));
    });
  });
  queue.wait_and_throw();

  const sycl::queue host;
  EXPECT_THAT([&] { native->round_trip(host.get_device()); }, refuses(sycl::errc::backend_mismatch, "tbb"));
  EXPECT_THAT([&] { sycl::make_queue<cuda>(nullptr, host.get_context()); },
              refuses(sycl::errc::backend_mismatch));
  EXPECT_THAT([] { sycl::make_device<cuda>(999); }, refuses(sycl::errc::invalid));
}

using SourceKernels = OnDevice;

namespace {

/// Constructed before any driver is loaded, and so destroyed after the drivers' own exit handlers.
struct OlderThanTheDriver {
  ~OlderThanTheDriver() {
    if (!buffer) return;
    buffer.reset();
    if (value != 42) std::_Exit(1);
  }

  int value = 40;
  std::optional<sycl::buffer<int>> buffer;
} older_than_the_driver;

}  // namespace

TEST_F(SourceKernels, LeaveTheirResultInAStaticBufferThatOutlivesTheDriver) {
  add(queue, older_than_the_driver.buffer.emplace(&older_than_the_driver.value, 1), 2);
}

TEST_F(SourceKernels, AreBuiltWithoutTakingTheApplicationsSignalHandlers) {
  void (*const own)(int) = [](int) {};
  const auto before = std::signal(SIGUSR1, own);
  build_kernel(context, "add");
  EXPECT_EQ(std::signal(SIGUSR1, before), own);
}

TEST_F(SourceKernels, TakeLocalAccessorsPointersStructsAndSeveralDimensions) {
  Ints data = count_from(0, 6);
  sycl::buffer<int> values{data};
  queue.submit([&](sycl::handler& handler) {
    handler.set_args(sycl::accessor{values, handler}, sycl::local_accessor<char>{3, handler},
                     sycl::local_accessor<int>{3, handler});
    handler.parallel_for(sycl::nd_range<1>{6, 3}, build_kernel(context, "mirror_groups"));
  });
  queue.submit([&](sycl::handler& handler) {
    handler.set_args(sycl::accessor{values, handler});
    handler.parallel_for(sycl::range<2>{2, 3}, build_kernel(context, "count_visits"));
  });
  EXPECT_THAT(content_of(values), testing::ElementsAre(-1, 0, 1, -4, -3, -2));

  const struct {
    std::int8_t scale;
    std::int64_t offset;
  } line{2, 100};
  auto* points = sycl::malloc_device<std::int64_t>(3, queue);
  std::array<std::int64_t, 3> actual{};
  const sycl::event applied = queue.submit([&](sycl::handler& handler) {
    handler.set_args(points, line);
    handler.parallel_for(sycl::range<1>{3}, build_kernel(context, "apply"));
  });
  queue.copy(points, actual.data(), 3, applied).wait_and_throw();
  sycl::free(points, queue);
  EXPECT_THAT(actual, testing::ElementsAre(100, 102, 104));
}

TEST_F(SourceKernels, ShareABufferWithKernelsOnTheHostsCores) {
  Ints data = count_from(0, 1000);
  sycl::buffer<int> values{data};
  sycl::queue host;
  for (int round = 0; round < 10; ++round) {
    add(queue, values, 3);
    host.submit([&](sycl::handler& handler) {
      const sycl::accessor access{values, handler};
      handler.parallel_for(values.get_range(), [=](sycl::id<1> at) { --access[at]; });
    });
  }
  EXPECT_EQ(content_of(values), count_from(20, 1000));
}

}  // namespace interop_test
