#include <latch>

#include <sycl/backend/cuda.hpp>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/library.hpp"
#include "test/interop/fixture.hpp"

// The driver is loaded as the backend loads it, so that this program starts without one.
namespace interop_test {
namespace {

namespace cuda = sluice::backend::cuda;
using cuda::driver;
constexpr auto cu = sycl::backend::cuda;

void cu_ok(CUresult status) { cuda::check(status, "a test's call"); }

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  CUresult (*function)(Arguments...) = nullptr;
  cuda::require(dlopen("libcuda.so.1", RTLD_NOW), name, function);
  cu_ok(function(arguments...));
}

/// An event behind a host function that waits.
class CudaGate final : public Gate {
 public:
  explicit CudaGate(const sycl::context& context)
      : context_(context),
        stream_(cuda::create_stream(cuda::current_context())),
        event_(cuda::create_event(cuda::current_context(), sluice::backend::StreamTiming::off)) {
    const CUhostFn hold = [](void* opened) { static_cast<std::latch*>(opened)->wait(); };
    call_driver("cuLaunchHostFunc", stream_.get(), hold, static_cast<void*>(&opened_));
    cu_ok(driver.cuEventRecord(event_.get(), stream_.get()));
  }
  ~CudaGate() override { driver.cuEventSynchronize(event_.get()); }

  void open() override { opened_.count_down(); }
  void wait() override { cu_ok(driver.cuEventSynchronize(event_.get())); }
  sycl::event as_event() override { return sycl::make_event<cu>(event_.get(), context_); }
  void hold_up(const sycl::interop_handle& interop) override {
    cu_ok(driver.cuStreamWaitEvent(interop.get_native_queue<cu>(), event_.get(), 0));
  }
  void hold_up(const sycl::queue& queue) override {
    cu_ok(driver.cuStreamWaitEvent(sycl::get_native<cu>(queue), event_.get(), 0));
  }

 private:
  sycl::context context_;
  std::latch opened_{1};
  cuda::StreamResource stream_;
  cuda::EventResource event_;
};

class CudaApi final : public NativeApiOf<cu> {
 public:
  explicit CudaApi(const sycl::context& context) : NativeApiOf(context) { cuda::load_driver(); }

  void copy(const sycl::interop_handle& interop, const Source& from, const Target& to) override {
    cu_ok(driver.cuMemcpyAsync(interop.get_native_mem<cu>(to), interop.get_native_mem<cu>(from),
                               to.byte_size(), interop.get_native_queue<cu>()));
  }
  void write(const sycl::interop_handle& interop, const ImageAccess& to, const int* texels) override {
    CUDA_MEMCPY2D copy = whole_image(CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_ARRAY);
    copy.srcHost = texels;
    copy.dstArray = interop.get_native_mem<cu>(to);
    cu_ok(driver.cuMemcpy2DAsync(&copy, interop.get_native_queue<cu>()));
  }
  void read(const sycl::interop_handle& interop, const ImageSource& from, int* texels) override {
    CUDA_MEMCPY2D copy = whole_image(CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_HOST);
    copy.srcArray = interop.get_native_mem<cu>(from);
    copy.dstHost = texels;
    cu_ok(driver.cuMemcpy2DAsync(&copy, interop.get_native_queue<cu>()));
  }
  void finish(const sycl::interop_handle& interop) override {
    cu_ok(driver.cuStreamSynchronize(interop.get_native_queue<cu>()));
  }

  std::unique_ptr<Gate> gate() override {
    const cuda::Current current(native_);
    return std::make_unique<CudaGate>(context_);
  }
  void wait_natively(const sycl::event& event) override {
    cu_ok(driver.cuEventSynchronize(sycl::get_native<cu>(event)));
  }

  sycl::queue queue() override {
    const cuda::Current current(native_);
    return sycl::make_queue<cu>(stream_.emplace(cuda::create_stream(native_)).get(), context_);
  }
  void write_buffer(const Ints& content) override {
    const cuda::Current current(native_);
    CUdeviceptr memory = 0;
    cu_ok(driver.cuMemAlloc(&memory, content.size() * sizeof(int)));
    copy_now(memory_.emplace(native_, memory).get(), cuda::device_pointer(content.data()), content.size());
  }
  sycl::buffer<int> buffer(const sycl::event& available) override {
    return sycl::make_buffer<cu, int>(memory_->get(), context_, available);
  }
  Image image() override {
    const cuda::Current current(native_);
    const CUDA_ARRAY3D_DESCRIPTOR description{image_width, image_height, 0, CU_AD_FORMAT_SIGNED_INT32, 4, 0};
    CUarray array = nullptr;
    cu_ok(driver.cuArray3DCreate(&array, &description));
    return sycl::make_unsampled_image<cu, 2>(array_.emplace(native_, array).get(), context_);
  }
  Ints read_buffer(std::size_t count) override {
    const cuda::Current current(native_);
    Ints content(count);
    copy_now(cuda::device_pointer(content.data()), memory_->get(), count);
    return content;
  }

  using NativeApiOf::round_trip;
  sycl::context round_trip(const sycl::context& context) override {
    return sycl::make_context<cu>(sycl::get_native<cu>(context));
  }
  sycl::kernel round_trip(const sycl::kernel& kernel, const sycl::context& into) override {
    return sycl::make_kernel<cu>(sycl::get_native<cu>(kernel), into);
  }

 private:
  static CUDA_MEMCPY2D whole_image(CUmemorytype from, CUmemorytype to) {
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = from;
    copy.dstMemoryType = to;
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes = image_width * sizeof(sycl::int4);
    copy.Height = image_height;
    return copy;
  }
  static void copy_now(CUdeviceptr to, CUdeviceptr from, std::size_t count) {
    cu_ok(driver.cuMemcpyAsync(to, from, count * sizeof(int), nullptr));
    cu_ok(driver.cuStreamSynchronize(nullptr));
  }

  CUcontext native_ = sycl::get_native<cu>(context_);
  std::optional<cuda::StreamResource> stream_;
  std::optional<cuda::MemoryResource> memory_;
  std::optional<cuda::ArrayResource> array_;
};

[[maybe_unused]] const bool has_cuda_api = CudaApi::enrol<CudaApi>();

}  // namespace

using CudaInterop = Interop;

TEST_F(CudaInterop, TheThreadsOwnContextSurvivesAndCanBeAdopted) {
  const auto work = [&](sycl::queue& on) {
    Ints data = count_from(0, 64);
    sycl::buffer<int> values{data};
    sycl::buffer<int> result{values.get_range()};
    add(on, values, 1).wait();
    add(on, values, 1);
    copy(on, values, result, Through::native_command);
    sycl::free(sycl::malloc_device<int>(1, on), on);
    EXPECT_EQ(content_of(result), count_from(2, 64));
  };
  work(queue);
  CUcontext before = cuda::current_context();
  EXPECT_THAT(before, testing::AnyOf(nullptr, sycl::get_native<cu>(context)));

  CUcontext own = nullptr;
  call_driver("cuCtxCreate_v2", &own, 0U, sycl::get_native<cu>(device));
  work(queue);
  EXPECT_EQ(cuda::current_context(), own);

  cu_ok(driver.cuCtxPopCurrent(&own));
  const sycl::context adopted = sycl::make_context<cu>(own);
  EXPECT_EQ(sycl::get_native<cu>(adopted), own);
  sycl::queue in_own{adopted, device};
  add_kernel = build_kernel(adopted, "add");
  work(in_own);
  EXPECT_EQ(cuda::current_context(), before);
}

}  // namespace interop_test
