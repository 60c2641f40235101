#include "backends/opencl/memory.hpp"

#include "backends/checks.hpp"

namespace sluice::backend::opencl {
namespace {

constexpr std::pair<ChannelOrder, cl_channel_order> channel_orders[] = {{ChannelOrder::r, CL_R},
                                                                        {ChannelOrder::rg, CL_RG},
                                                                        {ChannelOrder::rgba, CL_RGBA},
                                                                        {ChannelOrder::bgra, CL_BGRA}};

constexpr std::pair<ChannelType, cl_channel_type> channel_types[] = {
    {ChannelType::unorm8, CL_UNORM_INT8},     {ChannelType::unorm16, CL_UNORM_INT16},
    {ChannelType::sint8, CL_SIGNED_INT8},     {ChannelType::sint16, CL_SIGNED_INT16},
    {ChannelType::sint32, CL_SIGNED_INT32},   {ChannelType::uint8, CL_UNSIGNED_INT8},
    {ChannelType::uint16, CL_UNSIGNED_INT16}, {ChannelType::uint32, CL_UNSIGNED_INT32},
    {ChannelType::float16, CL_HALF_FLOAT},    {ChannelType::float32, CL_FLOAT}};

constexpr std::pair<int, cl_mem_object_type> image_types[] = {
    {1, CL_MEM_OBJECT_IMAGE1D}, {2, CL_MEM_OBJECT_IMAGE2D}, {3, CL_MEM_OBJECT_IMAGE3D}};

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

NativeHandle ClBuffer::native_part(ByteRange range) {
  if (range.empty() || range.size() == storage_.bytes) return native();
  const std::lock_guard lock(mutex_);
  MemReference& part = lent_parts_[{range.begin, range.end}];
  if (!part) part = sub_buffer(range);
  return to_handle(part.get());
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
  const auto [width, height, depth] = layout.extent;
  const cl_image_format format{to_native(channel_orders, layout.order),
                               to_native(channel_types, layout.type)};
  cl_image_desc description{};
  description.image_type = to_native(image_types, layout.dimensions);
  description.image_width = width;
  description.image_height = height;
  description.image_depth = depth;
  cl_int status = CL_SUCCESS;
  MemReference image(clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, nullptr, &status));
  check(status, "clCreateImage of {} x {} x {} texels on {}", width, height, depth, device.info().name);
  return image;
}

ImageLayout describe(cl_mem image) {
  const auto size = [&](cl_image_info key) {
    return std::max<std::size_t>(query<std::size_t>(clGetImageInfo, image, key), 1);
  };
  const auto type = query<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE);
  const auto format = query<cl_image_format>(clGetImageInfo, image, CL_IMAGE_FORMAT);
  return {.dimensions = from_native(image_types, type, "the cl_mem's type"),
          .extent = {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)},
          .order = from_native(channel_orders, format.image_channel_order, "the cl_mem's channel order"),
          .type = from_native(channel_types, format.image_channel_data_type, "the cl_mem's channel type")};
}

void place_on_device(cl_command_queue queue, cl_mem buffer, const Device& device, std::size_t bytes) {
  constexpr cl_uchar zero = 0;
  cl_int status = clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, 1, 0, nullptr, nullptr);
  if (status == CL_SUCCESS) status = clFinish(queue);
  if (status == CL_OUT_OF_RESOURCES) status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  check(status, "placing a buffer of {} bytes on {}", bytes, device.info().name);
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
