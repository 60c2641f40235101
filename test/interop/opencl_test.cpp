#include <future>

#include <sycl/backend/opencl.hpp>

#include "core/storage/usm_release.hpp"
#include "test/interop/fixture.hpp"

namespace interop_test {
namespace {

constexpr auto ocl = sycl::backend::opencl;
using sycl::opencl::get_reference_count;

void cl_ok(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL gave " + std::to_string(status));
}

template <class Handle>
using ClOwner = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

ClOwner<cl_context> native_of(const sycl::context& context) {
  return {sycl::get_native<ocl>(context), clReleaseContext};
}
ClOwner<cl_command_queue> native_of(const sycl::queue& queue) {
  return {sycl::get_native<ocl>(queue), clReleaseCommandQueue};
}

class ClGate final : public Gate {
 public:
  explicit ClGate(const sycl::context& context)
      : context_(context), event_(clCreateUserEvent(native_of(context).get(), nullptr)) {}
  ~ClGate() override { clReleaseEvent(event_); }

  void open() override { cl_ok(clSetUserEventStatus(event_, CL_COMPLETE)); }
  void wait() override { cl_ok(clWaitForEvents(1, &event_)); }
  sycl::event as_event() override { return sycl::make_event<ocl>(event_, context_); }
  void hold_up(const sycl::interop_handle& interop) override {
    cl_ok(clEnqueueBarrierWithWaitList(interop.get_native_queue<ocl>(), 1, &event_, nullptr));
  }
  void hold_up(const sycl::queue& queue) override {
    cl_ok(clEnqueueBarrierWithWaitList(native_of(queue).get(), 1, &event_, nullptr));
  }

 private:
  sycl::context context_;
  cl_event event_;
};

class ClApi final : public NativeApiOf<ocl> {
 public:
  using NativeApiOf::NativeApiOf;

  void copy(const sycl::interop_handle& interop, const Source& from, const Target& to) override {
    cl_ok(clEnqueueCopyBuffer(interop.get_native_queue<ocl>(), interop.get_native_mem<ocl>(from).at(0),
                              interop.get_native_mem<ocl>(to).at(0), 0, 0, to.byte_size(), 0, nullptr,
                              nullptr));
  }
  void write(const sycl::interop_handle& interop, const ImageAccess& to, const int* texels) override {
    cl_ok(clEnqueueWriteImage(interop.get_native_queue<ocl>(), interop.get_native_mem<ocl>(to).at(0),
                              CL_FALSE, origin, region, 0, 0, texels, 0, nullptr, nullptr));
  }
  void read(const sycl::interop_handle& interop, const ImageSource& from, int* texels) override {
    cl_ok(clEnqueueReadImage(interop.get_native_queue<ocl>(), interop.get_native_mem<ocl>(from).at(0),
                             CL_FALSE, origin, region, 0, 0, texels, 0, nullptr, nullptr));
  }
  void finish(const sycl::interop_handle& interop) override {
    cl_ok(clFinish(interop.get_native_queue<ocl>()));
  }

  std::unique_ptr<Gate> gate() override { return std::make_unique<ClGate>(context_); }
  void wait_natively(const sycl::event& event) override {
    const std::vector<cl_event> events = sycl::get_native<ocl>(event);
    cl_ok(clWaitForEvents(events.size(), events.data()));
    for (cl_event each : events) cl_ok(clReleaseEvent(each));
  }

  // Out of order where the driver has such queues, which is the harder case.
  sycl::queue queue() override {
    cl_device_id device = sycl::get_native<ocl>(context_.get_devices().front());
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue made = clCreateCommandQueueWithProperties(native_.get(), device, properties, nullptr);
    if (!made) made = clCreateCommandQueueWithProperties(native_.get(), device, nullptr, nullptr);
    return sycl::make_queue<ocl>(ClOwner<cl_command_queue>(made, clReleaseCommandQueue).get(), context_);
  }
  void write_buffer(const Ints& content) override {
    memory_.reset(clCreateBuffer(native_.get(), CL_MEM_COPY_HOST_PTR, content.size() * sizeof(int),
                                 const_cast<int*>(content.data()), nullptr));
  }
  sycl::buffer<int> buffer(const sycl::event& available) override {
    return sycl::make_buffer<ocl, int>(memory_.get(), context_, available);
  }
  Image image() override {
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = image_width;
    description.image_height = image_height;
    memory_.reset(clCreateImage(native_.get(), CL_MEM_READ_WRITE, &format, &description, nullptr, nullptr));
    EXPECT_THAT(([&] { sycl::make_unsampled_image<ocl, 3>(memory_.get(), context_); }),
                refuses(sycl::errc::invalid, "dimensions"));
    EXPECT_THAT(([&] { sycl::make_buffer<ocl, int>(memory_.get(), context_); }),
                refuses(sycl::errc::invalid, "not a buffer"));
    EXPECT_EQ((sycl::make_sampled_image<ocl, 2>(memory_.get(), context_, {}).byte_size()),
              image_ints * sizeof(int));
    return sycl::make_unsampled_image<ocl, 2>(memory_.get(), context_);
  }
  Ints read_buffer(std::size_t count) override {
    Ints content(count);
    cl_ok(clEnqueueReadBuffer(native_of(queue()).get(), memory_.get(), CL_TRUE, 0, count * sizeof(int),
                              content.data(), 0, nullptr, nullptr));
    return content;
  }

  using NativeApiOf::round_trip;
  sycl::context round_trip(const sycl::context& context) override {
    return sycl::make_context<ocl>(native_of(context).get());
  }
  sycl::kernel round_trip(const sycl::kernel& kernel, const sycl::context& into) override {
    return sycl::make_kernel<ocl>(ClOwner<cl_kernel>(sycl::get_native<ocl>(kernel), clReleaseKernel).get(),
                                  into);
  }

 private:
  static constexpr std::size_t origin[3]{};
  static constexpr std::size_t region[3]{image_width, image_height, 1};

  ClOwner<cl_context> native_ = native_of(context_);
  ClOwner<cl_mem> memory_{nullptr, clReleaseMemObject};
};

[[maybe_unused]] const bool has_opencl_api = ClApi::enrol<ClApi>();

ClOwner<cl_program> source_program(cl_context context) {
  const char* text = "kernel void add(global int* v, int amount) { v[get_global_id(0)] += amount; }";
  return {clCreateProgramWithSource(context, 1, &text, nullptr, nullptr), clReleaseProgram};
}

}  // namespace

using OpenClInterop = Interop;

TEST(OpenClFirstCall, MakeDeviceGivesTheDeviceThatIsListedLater) {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr)) {
    GTEST_SKIP() << "there is no OpenCL device";
  }
  const sycl::device made = sycl::make_device<ocl>(id);
  EXPECT_EQ(std::ranges::count(sycl::device::get_devices(), made), 1);
  EXPECT_EQ(std::ranges::count(sycl::platform::get_platforms(), sycl::make_platform<ocl>(platform)), 1);
  EXPECT_TRUE(sycl::opencl::has_extension(made, "cl_khr_global_int32_base_atomics"));
  EXPECT_FALSE(sycl::opencl::has_extension(made.get_platform(), "cl_khr"));
}

TEST_F(OpenClInterop, ReferenceCountsEndAsTheyBegan) {
  cl_device_id id = sycl::get_native<ocl>(device);
  const ClOwner<cl_context> own(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr),
                                clReleaseContext);
  const ClOwner<cl_command_queue> stream(clCreateCommandQueueWithProperties(own.get(), id, nullptr, nullptr),
                                         clReleaseCommandQueue);
  const ClOwner<cl_mem> memory(clCreateBuffer(own.get(), CL_MEM_READ_WRITE, 64, nullptr, nullptr),
                               clReleaseMemObject);
  const ClOwner<cl_event> signal(clCreateUserEvent(own.get(), nullptr), clReleaseEvent);
  const ClOwner<cl_program> program = source_program(own.get());
  cl_ok(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
  const ClOwner<cl_kernel> kernel(clCreateKernel(program.get(), "add", nullptr), clReleaseKernel);
  cl_ok(clSetUserEventStatus(signal.get(), CL_COMPLETE));

  const auto counts = [&] {
    return std::vector{get_reference_count(own.get()),     get_reference_count(stream.get()),
                       get_reference_count(memory.get()),  get_reference_count(signal.get()),
                       get_reference_count(program.get()), get_reference_count(kernel.get())};
  };
  // Drivers keep the last command of a queue or a buffer, and what that names; so the counts are read after
  // the same one.
  const auto settled_counts = [&] {
    cl_ok(clEnqueueCopyBuffer(stream.get(), memory.get(), memory.get(), 0, 4, 4, 0, nullptr, nullptr));
    cl_ok(clFinish(stream.get()));
    return counts();
  };
  const std::vector<cl_uint> before = settled_counts();
  {
    const sycl::context adopted = sycl::make_context<ocl>(own.get());
    sycl::queue on = sycl::make_queue<ocl>(stream.get(), adopted);
    const sycl::event ready = sycl::make_event<ocl>(signal.get(), adopted);
    sycl::buffer<int> values = sycl::make_buffer<ocl, int>(memory.get(), adopted, ready);
    const auto bundle = sycl::make_kernel_bundle<ocl, sycl::bundle_state::executable>(program.get(), adopted);
    add_kernel = sycl::make_kernel<ocl>(kernel.get(), adopted);
    EXPECT_TRUE(on.is_in_order());

    const std::vector<cl_uint> held = counts();
    EXPECT_EQ(sycl::get_native<ocl>(adopted), own.get());
    EXPECT_EQ(sycl::get_native<ocl>(on), stream.get());
    EXPECT_THAT(sycl::get_native<ocl>(values), testing::ElementsAre(memory.get()));
    EXPECT_THAT(sycl::get_native<ocl>(ready), testing::ElementsAre(signal.get()));
    EXPECT_THAT(sycl::get_native<ocl>(bundle), testing::ElementsAre(program.get()));
    EXPECT_EQ(sycl::get_native<ocl>(*add_kernel), kernel.get());
    EXPECT_THAT(counts(), testing::Pointwise(testing::Gt(), held));
    cl_ok(clReleaseContext(own.get()) | clReleaseCommandQueue(stream.get()) |
          clReleaseMemObject(memory.get()) | clReleaseEvent(signal.get()) | clReleaseProgram(program.get()) |
          clReleaseKernel(kernel.get()));

    sycl::buffer<int> spare{values.get_range()};
    for (const Through how : {Through::host_task, Through::native_command}) {
      copy(on, values, spare, how);
      add(on, spare, 1);
      copy(on, spare, values, how);
    }
    on.wait_and_throw();
    add_kernel.reset();
  }
  eventually([&] { return settled_counts() == before; });
  EXPECT_EQ(settled_counts(), before);
}

TEST_F(OpenClInterop, UnrelatedCommandsKeepNoUsmOfAnAdoptedContext) {
  if (!device.has(sycl::aspect::usm_host_allocations)) GTEST_SKIP() << "the device has no host USM";
  const sycl::context own(device);
  const sycl::context adopted = sycl::make_context<ocl>(native_of(own).get());
  std::promise<void> go;
  sycl::queue unrelated(own, device);
  unrelated.submit(
      [&](sycl::handler& group) { group.host_task([gone = go.get_future().share()] { gone.wait(); }); });
  constexpr std::size_t bytes = 1 << 20;
  sycl::free(sycl::malloc_host(bytes, adopted), adopted);
  EXPECT_LT(sycl::detail::kept_usm_bytes(), bytes);
  sycl::free(sycl::malloc_host(bytes, own), own);
  EXPECT_GE(sycl::detail::kept_usm_bytes(), bytes);
  go.set_value();
  unrelated.wait();
}

TEST_F(OpenClInterop, AProgramIsBuiltAsFarAsItsBundleNeeds) {
  using enum sycl::bundle_state;
  const ClOwner<cl_program> program = source_program(native_of(context).get());
  const auto bundle = sycl::make_kernel_bundle<ocl, input>(program.get(), context);
  add_kernel = sycl::build(bundle).ext_oneapi_get_kernel("add");
  Ints data = count_from(0, 4);
  sycl::buffer<int> values{data};
  EXPECT_THAT(sycl::get_native<ocl>(values), testing::IsEmpty());
  add(queue, values, 9);
  const std::vector<cl_mem> allocations = sycl::get_native<ocl>(values);
  ASSERT_EQ(allocations.size(), 1U);
  cl_ok(clReleaseMemObject(allocations[0]));
  EXPECT_EQ(content_of(values), count_from(9, 4));

  EXPECT_THAT(([&] { sycl::make_kernel_bundle<ocl, object>(program.get(), context); }),
              refuses(sycl::errc::invalid));
  EXPECT_THAT(([&] { sycl::make_kernel_bundle<ocl, executable>(program.get(), sycl::context{device}); }),
              refuses(sycl::errc::invalid, "another"));
  const std::vector<cl_program> twice(2, program.get());
  EXPECT_TRUE(sycl::opencl::create_bundle<executable>(context, {device}, twice).ext_oneapi_has_kernel("add"));
}

}  // namespace interop_test
