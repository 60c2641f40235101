#include "backends/opencl/memory.hpp"

#include "backends/checks.hpp"

namespace sluice::backend::opencl {
namespace {

cl_channel_order native_order(ChannelOrder order) {
  switch (order) {
    case ChannelOrder::r: return CL_R;
    case ChannelOrder::rg: return CL_RG;
    case ChannelOrder::rgba: return CL_RGBA;
    case ChannelOrder::bgra: break;
  }
  return CL_BGRA;
}

cl_channel_type native_type(ChannelType type) {
  switch (type) {
    case ChannelType::unorm8: return CL_UNORM_INT8;
    case ChannelType::unorm16: return CL_UNORM_INT16;
    case ChannelType::sint8: return CL_SIGNED_INT8;
    case ChannelType::sint16: return CL_SIGNED_INT16;
    case ChannelType::sint32: return CL_SIGNED_INT32;
    case ChannelType::uint8: return CL_UNSIGNED_INT8;
    case ChannelType::uint16: return CL_UNSIGNED_INT16;
    case ChannelType::uint32: return CL_UNSIGNED_INT32;
    case ChannelType::float16: return CL_HALF_FLOAT;
    case ChannelType::float32: break;
  }
  return CL_FLOAT;
}

}  // namespace

std::byte* ClBuffer::address() {
  if (storage_.address) return storage_.address;
  throw Error(Fault::unsupported, "this OpenCL driver gives kernels no address for the buffer");
}

MemReference ClBuffer::sub_buffer(ByteRange range) const {
  const cl_buffer_region region{range.begin, range.size()};
  cl_int status = CL_SUCCESS;
  MemReference part(clCreateSubBuffer(handle(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
  check(status, "clCreateSubBuffer of {} bytes at offset {}", range.size(), range.begin);
  return part;
}

MemReference create_buffer(cl_context context, const Device& device, cl_mem_flags flags, std::size_t bytes,
                           void* host) {
  check_allocation_size(bytes, device);
  cl_int status = CL_SUCCESS;
  MemReference buffer(clCreateBuffer(context, CL_MEM_READ_WRITE | flags, bytes, host, &status));
  if (status == CL_OUT_OF_RESOURCES) status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  check(status, "clCreateBuffer of {} bytes on {}", bytes, device.info().name);
  return buffer;
}

MemReference create_image(cl_context context, const Device& device, const ImageLayout& layout) {
  if (!device.info().images.in_kernels)
    throw Error(Fault::unsupported, device.info().name + " has no images");
  constexpr cl_mem_object_type types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                          CL_MEM_OBJECT_IMAGE3D};
  const auto [width, height, depth] = layout.extent;
  const cl_image_format format{native_order(layout.order), native_type(layout.type)};
  cl_image_desc description{};
  description.image_type = types[layout.dimensions - 1];
  description.image_width = width;
  description.image_height = height;
  description.image_depth = depth;
  cl_int status = CL_SUCCESS;
  MemReference image(clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, nullptr, &status));
  check(status, "clCreateImage of {} x {} x {} texels on {}", width, height, depth, device.info().name);
  return image;
}

std::byte* locate_in_process(cl_command_queue queue, cl_mem buffer) {
  // In its copy of a native kernel's arguments, the driver replaces each cl_mem with a pointer to its
  // storage.
  struct Probe {
    void* buffer;
    void** answer;
  };
  void* answer = nullptr;
  Probe probe{buffer, &answer};
  const void* position = &probe.buffer;
  const auto report = [](void* copy) {
    *static_cast<Probe*>(copy)->answer = static_cast<Probe*>(copy)->buffer;
  };
  check(
      clEnqueueNativeKernel(queue, report, &probe, sizeof probe, 1, &buffer, &position, 0, nullptr, nullptr),
      "clEnqueueNativeKernel");
  check(clFinish(queue), "clFinish");
  return static_cast<std::byte*>(answer);
}

}  // namespace sluice::backend::opencl
