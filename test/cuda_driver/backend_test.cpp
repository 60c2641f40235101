// What the CUDA backend does on machines with several GPUs, and when calls fail. Each test needs a process of
// its own: contexts and peer access last as long as that.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include <sycl/backend/cuda.hpp>

#include "backends/handles.hpp"
#include "backends/registry.hpp"
#include "test/cuda_driver/control.hpp"

namespace cuda_test_driver {
namespace {

namespace rtc = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::peer_access;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

/// `add` adds to each element. `spin` sets the first element, and ends once the second is set.
constexpr std::string_view kernels = R"(
.version 7.0
.target sm_70
.entry add(.param .u64 values, .param .u32 amount) {
  ld.param.u64 %base, [values];
  ld.param.u32 %amount, [amount];
  mad.lo.u32 %id, %ctaid.x, %ntid.x, %tid.x;
  mad.wide.u32 %at, %id, 4, %base;
  red.global.add.u32 [%at], %amount;
}
.entry spin(.param .u64 flags) {
  ld.param.u64 %base, [flags];
  st.volatile.u32 [%base], 1;
again:
  ld.volatile.u32 %flag, [%base+4];
  setp.eq.u32 %waits, %flag, 0;
  @%waits bra again;
}
)";

template <class T>
T* symbol(const char* name) {
  return reinterpret_cast<T*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

auto has_code(sycl::errc code) {
  return testing::Throws<sycl::exception>(testing::Property(&sycl::exception::code, code));
}

/// GPUs 0 and 1 are peers, and GPU 3 has no concurrent access to managed memory.
class CudaMachine : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(control, nullptr) << "libcuda.so.1 is not the test driver";
    for (const sycl::device& device : sycl::device::get_devices()) {
      if (device.get_backend() == sycl::backend::cuda) gpus.push_back(device);
    }
    ASSERT_EQ(gpus.size(), 4U);
  }
  void TearDown() override { EXPECT_THAT(control->take_violations(), ElementsAre()); }

  sycl::queue queue_on(std::size_t gpu) {
    const auto rethrow = [](const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); };
    return sycl::queue(gpus[gpu], rethrow, sycl::property::queue::in_order());
  }

  static sycl::kernel build(const sycl::queue& queue, const std::string& name) {
    const auto source = rtc::create_kernel_bundle_from_source(queue.get_context(), rtc::source_language::ptx,
                                                              std::string(kernels));
    return rtc::build(source).ext_oneapi_get_kernel(name);
  }

  static void add(sycl::queue& queue, int* values, int amount) {
    const sycl::kernel kernel = build(queue, "add");
    queue.submit([&](sycl::handler& handler) {
      handler.set_args(values, amount);
      handler.parallel_for(sycl::range<1>(4), kernel);
    });
  }

  static std::vector<int> read(sycl::queue& queue, const int* values) {
    std::vector<int> content(4);
    queue.copy(values, content.data(), content.size()).wait_and_throw();
    return content;
  }

  /// Runs `meanwhile` while a kernel runs.
  template <class Function>
  static void during_a_kernel(sycl::queue& queue, const Function& meanwhile) {
    int* flags = sycl::malloc_host<int>(2, queue);
    flags[0] = flags[1] = 0;
    const sycl::kernel kernel = build(queue, "spin");
    queue.submit([&](sycl::handler& handler) {
      handler.set_args(flags);
      handler.single_task(kernel);
    });
    while (std::atomic_ref(flags[0]).load() == 0) std::this_thread::yield();
    meanwhile();
    std::atomic_ref(flags[1]).store(1);
    queue.wait_and_throw();
    sycl::free(flags, queue);
  }

  static std::vector<int> open_gpus() {
    std::vector<int> open;
    for (int gpu = 0; gpu < 4; ++gpu) {
      unsigned flags = 0;
      int is_active = 0;
      symbol<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState")(gpu, &flags, &is_active);
      if (is_active != 0) open.push_back(gpu);
    }
    return open;
  }

  const Control* control = symbol<Control>(Control::symbol);
  std::vector<sycl::device> gpus;
};

TEST_F(CudaMachine, TheSubmittingThreadMakesABriefCopyItself) {
  sycl::queue queue = queue_on(0);
  int* const on_device = sycl::malloc_device<int>(1, queue);
  const int sent = 7;
  int received = 0;
  queue.copy(&sent, on_device, 1).wait();
  queue.copy(on_device, &received, 1);
  EXPECT_EQ(received, 7);
  queue.wait();
  sycl::free(on_device, queue);
}

TEST_F(CudaMachine, ARankOpensOnlyItsOwnGpu) {
  const sycl::queue unused = queue_on(0);
  sycl::queue queue = queue_on(2);
  sycl::free(sycl::malloc_host<int>(4, queue), queue);
  sycl::get_native<sycl::backend::cuda>(queue.get_context());
  int* values = sycl::malloc_device<int>(4, queue);
  queue.fill(values, 1, 4);
  add(queue, values, 2);
  EXPECT_THAT(read(queue, values), Each(3));
  EXPECT_THAT(open_gpus(), ElementsAre(2));
}

TEST_F(CudaMachine, PeerAccessIsEnabledOnceAndOnlyBetweenPeers) {
  EXPECT_TRUE(gpus[0].ext_oneapi_can_access_peer(gpus[1]));
  EXPECT_TRUE(gpus[0].ext_oneapi_can_access_peer(gpus[1], peer_access::atomics_supported));
  EXPECT_TRUE(gpus[2].ext_oneapi_can_access_peer(gpus[2]));
  EXPECT_FALSE(gpus[0].ext_oneapi_can_access_peer(gpus[2]));
  EXPECT_FALSE(gpus[0].ext_oneapi_can_access_peer(sycl::device(sycl::cpu_selector_v)));
  EXPECT_THAT(open_gpus(), ElementsAre());

  EXPECT_THAT([&] { gpus[0].ext_oneapi_enable_peer_access(gpus[2]); },
              has_code(sycl::errc::feature_not_supported));
  EXPECT_THAT([&] { gpus[0].ext_oneapi_disable_peer_access(gpus[1]); }, has_code(sycl::errc::invalid));
  gpus[0].ext_oneapi_enable_peer_access(gpus[1]);
  EXPECT_THAT([&] { gpus[0].ext_oneapi_enable_peer_access(gpus[1]); }, has_code(sycl::errc::invalid));
  EXPECT_THAT([&] { gpus[1].ext_oneapi_disable_peer_access(gpus[0]); }, has_code(sycl::errc::invalid));
  gpus[0].ext_oneapi_disable_peer_access(gpus[1]);
}

TEST_F(CudaMachine, AKernelReachesAPeersMemoryOnlyWhileAccessIsEnabled) {
  sycl::queue near = queue_on(0);
  sycl::queue far = queue_on(1);
  int* values = sycl::malloc_device<int>(4, far);
  far.fill(values, 1, 4).wait();
  gpus[0].ext_oneapi_enable_peer_access(gpus[1]);
  add(near, values, 2);
  near.wait_and_throw();
  EXPECT_THAT(read(far, values), Each(3));

  gpus[0].ext_oneapi_disable_peer_access(gpus[1]);
  add(near, values, 2);
  EXPECT_THAT([&] { near.wait_and_throw(); },
              testing::ThrowsMessage<sycl::exception>(HasSubstr("ILLEGAL_ADDRESS")));
  EXPECT_THAT(control->take_violations(), ElementsAre(HasSubstr("cannot reach")));
}

TEST_F(CudaMachine, UsmGoesStraightToAPeerAndThroughTheHostToAnyOtherGpu) {
  sycl::queue queue = queue_on(0);
  int* from = sycl::malloc_device<int>(4, queue);
  queue.fill(from, 7, 4).wait();
  for (const std::size_t gpu : {1, 2}) {
    sycl::queue other = queue_on(gpu);
    int* to = sycl::malloc_device<int>(4, other);
    control->take_traffic();
    queue.copy(from, to, 4).wait_and_throw();
    EXPECT_THAT(control->take_traffic(), FieldsAre(gpu == 1 ? 16U : 0U, gpu == 1 ? 0U : 16U));
    EXPECT_THAT(read(other, to), Each(7));
  }
  EXPECT_NO_THROW(gpus[0].ext_oneapi_enable_peer_access(gpus[1]));
}

TEST_F(CudaMachine, ABufferGoesStraightToAPeerAndThroughTheHostToAnyOtherGpu) {
  sycl::buffer<int> values(1024);
  const auto add_on = [&](std::size_t gpu, int amount) {
    sycl::queue queue = queue_on(gpu);
    const sycl::kernel kernel = build(queue, "add");
    queue.submit([&](sycl::handler& handler) {
      handler.set_args(sycl::accessor(values, handler), amount);
      handler.parallel_for(values.get_range(), kernel);
    });
    queue.wait_and_throw();
    return control->take_traffic();
  };
  std::ranges::fill(sycl::host_accessor(values), 0);
  EXPECT_THAT(add_on(0, 1), FieldsAre(0U, 4096U));
  EXPECT_THAT(add_on(1, 10), FieldsAre(4096U, 0U));
  EXPECT_THAT(add_on(0, 100), FieldsAre(4096U, 0U));
  EXPECT_THAT(add_on(2, 1000), FieldsAre(0U, 8192U));
  EXPECT_EQ(std::ranges::count(sycl::host_accessor(values), 1111), 1024);
}

TEST_F(CudaMachine, AFillOfAnotherGpusMemoryNeedsAPeer) {
  sycl::queue queue = queue_on(0);
  sycl::queue peer = queue_on(1);
  int* values = sycl::malloc_device<int>(4, peer);
  queue.fill(values, 5, 4).wait_and_throw();
  EXPECT_THAT(read(peer, values), Each(5));
  EXPECT_THAT([&] { queue_on(2).fill(values, 6, 4).wait_and_throw(); },
              testing::ThrowsMessage<sycl::exception>(HasSubstr("no peer")));
}

TEST_F(CudaMachine, MemoryFromCudaItselfCanBeFilledAndCopied) {
  sycl::queue queue = queue_on(0);
  symbol<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent")(
      sycl::get_native<sycl::backend::cuda>(queue.get_context()));
  CUdeviceptr address = 0;
  ASSERT_EQ(symbol<decltype(cuMemAlloc)>("cuMemAlloc_v2")(&address, 16), CUDA_SUCCESS);
  int* values = reinterpret_cast<int*>(address);
  queue.memset(values, 0, 16);
  queue.fill(values + 1, 9, 2);
  EXPECT_THAT(read(queue, values), ElementsAre(0, 9, 9, 0));
}

TEST_F(CudaMachine, TheHostUsesSharedMemoryWhileAnUnrelatedKernelRuns) {
  for (const std::size_t gpu : {0, 3}) {
    sycl::queue queue = queue_on(gpu);
    int* values = sycl::malloc_shared<int>(4, queue);
    during_a_kernel(queue, [&] { std::fill_n(values, 4, 1); });
    add(queue, values, 1);
    queue.wait_and_throw();
    EXPECT_THAT(std::vector(values, values + 4), Each(2));
    sycl::free(values, queue);
  }
}

TEST_F(CudaMachine, AThreadThatWaitsLongGoesToSleep) {
  sycl::queue queue = queue_on(0);
  std::atomic<pid_t> waiter_id = 0;
  std::jthread waiter;
  during_a_kernel(queue, [&] {
    waiter = std::jthread([&] {
      waiter_id = gettid();
      queue.wait();
    });
    // Ends once the thread is seen in a timed sleep. A wait that spins, or blocks in the driver, never is.
    for (long call = -1; call != SYS_clock_nanosleep; std::this_thread::yield())
      std::ifstream("/proc/self/task/" + std::to_string(waiter_id) + "/syscall") >> call;
  });
  EXPECT_GT(control->queries(), 1U);
}

TEST_F(CudaMachine, TheBackendLeaksNothingAndBreaksNoRuleWhicheverCallFails) {
  using namespace sluice::backend;
  Platform& platform = *load(Kind::cuda).plugin->platforms().front();
  Device& near = *platform.devices()[0];
  const ImageLayout layout{2, {1, 2, 1}, ChannelOrder::rgba, ChannelType::uint8, 4, 8, 16};
  const std::array pattern{1, 2, 3};
  const int amount = 1;
  std::array<int, 6> values{};
  const HostAddress host{reinterpret_cast<std::byte*>(values.data())};
  const auto work = [&] {
    const auto context = platform.create_context(platform.devices());
    const auto program =
        context->build({Language::ptx, std::as_bytes(std::span(kernels)), {}, {}}, context->devices());
    const auto kernel = program->kernel("add");
    const auto here = context->allocate(near, sizeof values);
    const auto there = context->allocate(*platform.devices()[1], sizeof values);
    const auto image = context->allocate_image(near, layout);
    context->free_usm(UsmKind::shared, context->allocate_usm(UsmKind::shared, &near, 64, 1));
    const auto stream = context->create_stream(near, StreamTiming::on);
    const Argument arguments[] = {MemoryArgument{here.get(), {0, sizeof values}},
                                  ValueArgument{std::as_bytes(std::span(&amount, 1))}};
    const auto recording = context->record(near, [&](Stream& recorder) {
      recorder.launch({kernel.get(), {.global = {values.size(), 1, 1}}, arguments, {}});
    });
    try {
      stream->start_timing();
      stream->write_image(*image, host.pointer);
      stream->fill({MemoryAddress{here.get(), 0}, sizeof values, std::as_bytes(std::span(pattern))});
      stream->replay(*recording);
      stream->copy({MemoryAddress{here.get(), 0}, MemoryAddress{there.get(), 0}, sizeof values});
      stream->copy({MemoryAddress{there.get(), 0}, host, sizeof values});
      stream->mark()->wait();
    } catch (const Error&) {
      stream->finish();
      throw;
    }
  };

  std::size_t failures = 0;
  // What a failed round has left in a pool saves a later one calls, so the count starts again once.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t calls = 0;; ++calls, ++failures) {
      values = {};
      control->fail_after(calls, CUDA_ERROR_UNKNOWN);
      bool threw = false;
      try {
        work();
      } catch (const Error& error) {
        threw = true;
        EXPECT_EQ(error.native_code(), CUDA_ERROR_UNKNOWN) << error.what();
      }
      ASSERT_EQ(control->cancel_failure(), !threw) << "call " << calls << " failed in silence";
      ASSERT_EQ(control->live_objects(), 0U) << "after call " << calls;
      if (!threw) break;
    }
    EXPECT_THAT(values, ElementsAre(2, 3, 4, 2, 3, 4));
  }
  EXPECT_GT(failures, 60U);
}

}  // namespace
}  // namespace cuda_test_driver
