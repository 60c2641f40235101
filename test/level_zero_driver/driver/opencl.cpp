#include "opencl.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <bit>
#include <stdexcept>

namespace test_driver::opencl {
namespace {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + (" gave " + std::to_string(status)));
}

/// Reached without the ICD loader, whose list of platforms belongs to the application.
struct Implementation {
  Implementation() {
    void* library = dlopen(SLUICE_SPIRV_OPENCL, RTLD_NOW);
    if (!library) throw std::runtime_error(dlerror());
    const auto find =
        reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
    if (!find) throw std::runtime_error(SLUICE_SPIRV_OPENCL " is no OpenCL implementation");
    cl_platform_id platform = nullptr;
    check(reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr),
          "clIcdGetPlatformIDsKHR");
    api = *reinterpret_cast<const cl_icd_dispatch**>(platform);
    check(api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "clGetDeviceIDs");
    cl_int status = CL_SUCCESS;
    context = api->clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
  }

  const cl_icd_dispatch* api = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
};

const Implementation& cl() {
  static const Implementation implementation;
  return implementation;
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

template <class Handle, class Create, class... Arguments>
Owned<Handle> make(const char* call, cl_int (*release)(Handle), Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> object(create(arguments..., &status), release);
  check(status, call);
  return object;
}

/// A member is zero where OpenCL has nothing that matches.
cl_image_format format_of(const ze_image_format_t& format, std::size_t channels, std::size_t channel_bytes) {
  // By ze_image_format_type_t, then by the channel's size.
  constexpr cl_channel_type types[5][3] = {{CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
                                           {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
                                           {CL_UNORM_INT8, CL_UNORM_INT16, 0},
                                           {CL_SNORM_INT8, CL_SNORM_INT16, 0},
                                           {0, CL_HALF_FLOAT, CL_FLOAT}};
  std::string swizzle;
  for (const auto source : {format.x, format.y, format.z, format.w}) swizzle += "RGBA01X"[source];
  swizzle.resize(channels);
  cl_channel_order order = 0;
  if (swizzle == "R") order = CL_R;
  if (swizzle == "RG") order = CL_RG;
  if (swizzle == "RGBA") order = CL_RGBA;
  if (swizzle == "BGRA" && channel_bytes == 1) order = CL_BGRA;
  return {order, types[format.type][std::countr_zero(channel_bytes)]};
}

Owned<cl_mem> upload(Image& image) {
  constexpr cl_mem_object_type types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                          CL_MEM_OBJECT_IMAGE3D};
  const cl_image_format format = format_of(image.format, image.channels, image.texel_bytes / image.channels);
  cl_image_desc description{};
  description.image_type = types[image.dimensions - 1];
  description.image_width = image.extent[0];
  description.image_height = image.extent[1];
  description.image_depth = image.extent[2];
  return make("clCreateImage", cl().api->clReleaseMemObject, cl().api->clCreateImage, cl().context,
              cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR}, &format, &description,
              image.texels.data());
}

Owned<cl_sampler> make_sampler(const ze_sampler_desc_t& description) {
  // By ze_sampler_address_mode_t.
  constexpr cl_addressing_mode modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_CLAMP_TO_EDGE,
                                          CL_ADDRESS_CLAMP, CL_ADDRESS_MIRRORED_REPEAT};
  const bool linear = description.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR;
  return make("clCreateSampler", cl().api->clReleaseSampler, cl().api->clCreateSampler, cl().context,
              description.isNormalized, modes[description.addressMode],
              linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

/// Sets a kernel's arguments in turn, and owns what they need.
struct Binder {
  template <class Handle>
  cl_int set(Handle handle) {
    return cl().api->clSetKernelArg(kernel, index, sizeof(Handle), &handle);
  }
  cl_int operator()(std::monostate) { return CL_INVALID_ARG_VALUE; }
  cl_int operator()(const std::vector<std::byte>& value) {
    return cl().api->clSetKernelArg(kernel, index, value.size(), value.data());
  }
  cl_int operator()(void* pointer) {
    return pointer ? cl().api->clSetKernelArgSVMPointer(kernel, index, pointer) : set(cl_mem{});
  }
  cl_int operator()(LocalMemory local) {
    return cl().api->clSetKernelArg(kernel, index, local.bytes, nullptr);
  }
  cl_int operator()(const std::shared_ptr<Image>& image) {
    return set(images.emplace_back(image.get(), upload(*image)).second.get());
  }
  cl_int operator()(const std::shared_ptr<Sampler>& sampler) {
    return set(samplers.emplace_back(make_sampler(sampler->description)).get());
  }

  cl_kernel kernel;
  cl_uint index = 0;
  std::vector<std::pair<Image*, Owned<cl_mem>>> images{};
  std::vector<Owned<cl_sampler>> samplers{};
};

class BuiltProgram final : public Program {
 public:
  explicit BuiltProgram(std::span<const std::uint32_t> spirv)
      : program_(make("clCreateProgramWithIL", cl().api->clReleaseProgram, cl().api->clCreateProgramWithIL,
                      cl().context, spirv.data(), spirv.size_bytes())) {
    if (cl().api->clBuildProgram(program_.get(), 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS) return;
    const auto read_log = [&](std::size_t bytes, char* text) {
      cl().api->clGetProgramBuildInfo(program_.get(), cl().device, CL_PROGRAM_BUILD_LOG, bytes, text, &bytes);
      return bytes;
    };
    std::string log(read_log(0, nullptr), '\0');
    read_log(log.size(), log.data());
    throw std::runtime_error("the module does not build: " + log);
  }

  void run(const Launch& launch) const override {
    const cl_icd_dispatch& api = *cl().api;
    const auto queue = make("clCreateCommandQueue", api.clReleaseCommandQueue,
                            api.clCreateCommandQueueWithProperties, cl().context, cl().device, nullptr);
    const auto kernel = make("clCreateKernel", api.clReleaseKernel, api.clCreateKernel, program_.get(),
                             launch.kernel.c_str());
    Binder binder{kernel.get()};
    for (const Argument& argument : launch.arguments) {
      check(std::visit(binder, argument), "clSetKernelArg");
      ++binder.index;
    }
    check(api.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 3, launch.offset.data(), launch.global.data(),
                                     launch.local.data(), 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    for (const auto& [image, copy] : binder.images) {
      if (std::ranges::find(launch.written, image) == launch.written.end()) continue;
      constexpr std::size_t origin[3] = {};
      check(api.clEnqueueReadImage(queue.get(), copy.get(), CL_TRUE, origin, image->extent.data(), 0, 0,
                                   image->texels.data(), 0, nullptr, nullptr),
            "clEnqueueReadImage");
    }
    check(api.clFinish(queue.get()), "clFinish");
  }

 private:
  Owned<cl_program> program_;
};

}  // namespace

std::shared_ptr<Program> build(std::span<const std::uint32_t> spirv) {
  return std::make_shared<BuiltProgram>(spirv);
}

bool has_format(const ze_image_format_t& format, std::size_t channels, std::size_t channel_bytes) {
  const auto [order, type] = format_of(format, channels, channel_bytes);
  return order != 0 && type != 0;
}

}  // namespace test_driver::opencl
