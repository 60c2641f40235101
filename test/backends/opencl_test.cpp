// The OpenCL backend on drivers that differ from PoCL. This program stands between the two, by exporting some
// of OpenCL's functions itself. Each test needs a process of its own: devices are examined once.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <future>
#include <map>

#include "backends/opencl/api.hpp"
#include "backends/registry.hpp"
#include "core/kernel/image_fit.hpp"

namespace {

/// What a test changes, and what it sees.
struct Layer {
  std::map<cl_device_info, std::string> device_answers;
  std::function<void()> before_launch;
  std::atomic<int> svm_allocations = 0;
  std::vector<cl_mem_properties_intel> buffer_properties;
} layer;

template <class T>
void answer_with(cl_device_info key, T value) {
  layer.device_answers[key].assign(reinterpret_cast<const char*>(&value), sizeof value);
}

#define DRIVERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

cl_mem create_buffer_as_intel(cl_context context, const cl_mem_properties_intel* properties,
                              cl_mem_flags flags, std::size_t bytes, void* host, cl_int* status) {
  layer.buffer_properties.assign(properties, properties + 4);
  return clCreateBuffer(context, flags, bytes, host, status);
}

}  // namespace

extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, std::size_t room, void* value,
                       std::size_t* bytes) {
  const auto own = layer.device_answers.find(key);
  if (own == layer.device_answers.end()) return DRIVERS(clGetDeviceInfo)(device, key, room, value, bytes);
  if (value) own->second.copy(static_cast<char*>(value), room);
  if (bytes) *bytes = own->second.size();
  return CL_SUCCESS;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  if (std::strcmp(name, "clCreateBufferWithPropertiesINTEL") == 0)
    return reinterpret_cast<void*>(create_buffer_as_intel);
  return DRIVERS(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
  ++layer.svm_allocations;
  return DRIVERS(clSVMAlloc)(context, flags, bytes, alignment);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                              cl_uint wait_count, const cl_event* waits, cl_event* event) {
  if (layer.before_launch) layer.before_launch();
  return DRIVERS(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, wait_count, waits,
                                         event);
}

}  // extern "C"

namespace sluice::backend {
namespace {

using testing::HasSubstr;

Platform& platform() { return *load(Kind::opencl).plugin->platforms().front(); }

std::string obstacle_to_spirv_1_2() {
  const std::uint32_t header[] = {0x07230203, 0x00010200};
  const std::string module(reinterpret_cast<const char*>(header), sizeof header);
  return obstacle_to({.target = sycl::detail::device_target::spirv, .kernels = {}, .content = module},
                     *platform().devices()[0]);
}

TEST(OpenClBackend, OffersKernelsOnADriverThatHasAllThatTheyNeed) { EXPECT_EQ(obstacle_to_spirv_1_2(), ""); }

TEST(OpenClBackend, OffersNoKernelsOnAGpuWithoutSvm) {
  answer_with(CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities{0});
  EXPECT_THAT(obstacle_to_spirv_1_2(), HasSubstr("shared virtual memory"));
}

TEST(OpenClBackend, OffersNoKernelsWithoutTheGenericAddressSpace) {
  answer_with(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool{CL_FALSE});
  EXPECT_THAT(obstacle_to_spirv_1_2(), HasSubstr("generic address space"));
}

TEST(OpenClBackend, OffersNoKernelsInASpirvThatIsTooNew) {
  layer.device_answers[CL_DEVICE_IL_VERSION] = "SPIR-V_1.1 SPIR-V_1.0";
  EXPECT_THAT(obstacle_to_spirv_1_2(), HasSubstr("takes up to 1.1"));
}

TEST(OpenClBackend, KeepsABufferInItsOwnDevicesMemoryAmongSeveral) {
  ASSERT_EQ(platform().devices().size(), 2U);
  Device& second = *platform().devices()[1];
  const auto context = platform().create_context(platform().devices());
  const auto memory = context->allocate(second, 4);
  EXPECT_EQ(layer.svm_allocations, 0);
  EXPECT_THAT(
      layer.buffer_properties,
      testing::ElementsAre(CL_DEVICE_HANDLE_LIST_KHR, static_cast<std::uintptr_t>(second.native()), 0, 0));
  EXPECT_NE(memory->address(), nullptr);
}

TEST(OpenClBackend, FreesNoBufferBetweenListingItForAKernelAndEnqueueingThat) {
  Device* device = platform().devices()[0];
  const auto context = platform().create_context({&device, 1});
  constexpr std::string_view source = "kernel void nothing() {}";
  const auto program =
      context->build({Language::opencl_c, std::as_bytes(std::span(source)), {}, {}}, {&device, 1});
  const auto kernel = program->kernel("nothing");
  const auto stream = context->create_stream(*device, StreamTiming::off);
  auto unrelated = context->allocate(*device, 4);
  std::future<void> freed;
  layer.before_launch = [&] {
    freed = std::async(std::launch::async, [&] { unrelated.reset(); });
    EXPECT_EQ(freed.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  };
  stream->launch({kernel.get(), {}, {}, {}});
  freed.get();
  stream->finish();
  EXPECT_GE(layer.svm_allocations, 1);
}

}  // namespace
}  // namespace sluice::backend
