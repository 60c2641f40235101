#include "backends/cuda/memory.hpp"

namespace sluice::backend::cuda {
namespace {

// An array does not say whether it is normalized, nor the order of its channels: a texture object does.
constexpr std::pair<ChannelType, CUarray_format> array_formats[] = {
    {ChannelType::uint8, CU_AD_FORMAT_UNSIGNED_INT8},   {ChannelType::uint16, CU_AD_FORMAT_UNSIGNED_INT16},
    {ChannelType::uint32, CU_AD_FORMAT_UNSIGNED_INT32}, {ChannelType::sint8, CU_AD_FORMAT_SIGNED_INT8},
    {ChannelType::sint16, CU_AD_FORMAT_SIGNED_INT16},   {ChannelType::sint32, CU_AD_FORMAT_SIGNED_INT32},
    {ChannelType::float16, CU_AD_FORMAT_HALF},          {ChannelType::float32, CU_AD_FORMAT_FLOAT},
    {ChannelType::unorm8, CU_AD_FORMAT_UNSIGNED_INT8},  {ChannelType::unorm16, CU_AD_FORMAT_UNSIGNED_INT16}};

constexpr std::pair<ChannelOrder, unsigned> channel_counts[] = {
    {ChannelOrder::r, 1}, {ChannelOrder::rg, 2}, {ChannelOrder::rgba, 4}, {ChannelOrder::bgra, 4}};

/// The rows from one slice of host memory to the next.
std::size_t slice_rows(const ImageLayout& layout) {
  if (layout.dimensions < 3) return layout.extent[1];
  if (layout.slice_pitch % layout.row_pitch != 0) {
    throw Error(Fault::unsupported,
                fmt::format("CUDA needs a slice pitch ({}) that is a multiple of the row pitch ({})",
                            layout.slice_pitch, layout.row_pitch));
  }
  return layout.slice_pitch / layout.row_pitch;
}

MemoryResource allocate_managed(DriverContext& context, const Device& device, std::size_t bytes) {
  // Managed memory counts against what is free only once the device has touched it, so the total matters too.
  const std::size_t promised = context.managed_bytes.fetch_add(bytes);
  try {
    const std::size_t total = device.info().global_memory_bytes;
    const std::size_t available = std::min(free_bytes(context), total - std::min(promised, total));
    if (bytes > available) {
      throw Error(Fault::out_of_memory,
                  fmt::format("cannot allocate {} bytes of managed memory: {} has {} bytes free", bytes,
                              device.info().name, available));
    }
    if (bytes + context.device_memory.idle_bytes() > available) context.device_memory.trim();
    const Current current(context.handle());
    CUdeviceptr memory = 0;
    check(driver.cuMemAllocManaged(&memory, bytes, CU_MEM_ATTACH_GLOBAL),
          "cuMemAllocManaged of {} bytes on {}", bytes, device.info().name);
    return {context.handle(), memory};
  } catch (...) {
    context.managed_bytes -= bytes;
    throw;
  }
}

}  // namespace

CUDA_MEMCPY3D CudaImage::whole() const {
  CUDA_MEMCPY3D copy{};
  copy.WidthInBytes = layout_.extent[0] * layout_.texel_bytes;
  copy.Height = layout_.extent[1];
  copy.Depth = layout_.extent[2];
  copy.srcPitch = copy.dstPitch = std::max(layout_.row_pitch, copy.WidthInBytes);
  copy.srcHeight = copy.dstHeight = slice_rows(layout_);
  return copy;
}

CUDA_MEMCPY3D CudaImage::upload_from(const std::byte* host) const {
  CUDA_MEMCPY3D copy = whole();
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = host;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array_.get();
  return copy;
}

CUDA_MEMCPY3D CudaImage::download_to(std::byte* host) const {
  CUDA_MEMCPY3D copy = whole();
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = array_.get();
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = host;
  return copy;
}

ArrayResource create_array(CUcontext context, const Device& device, const ImageLayout& layout) {
  const auto [width, height, depth] = layout.extent;
  CUDA_ARRAY3D_DESCRIPTOR description{};
  description.Width = width;
  description.Height = layout.dimensions >= 2 ? height : 0;
  description.Depth = layout.dimensions == 3 ? depth : 0;
  description.Format = to_native(array_formats, layout.type);
  description.NumChannels = to_native(channel_counts, layout.order);
  description.Flags = CUDA_ARRAY3D_SURFACE_LDST;
  const Current current(context);
  CUarray array = nullptr;
  check(driver.cuArray3DCreate(&array, &description), "cuArray3DCreate of {} x {} x {} texels on {}", width,
        height, depth, device.info().name);
  return {context, array};
}

ImageLayout describe_array(CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR facts{};
  check(driver.cuArray3DGetDescriptor(&facts, array), "cuArray3DGetDescriptor");
  return {
      .dimensions = 1 + (facts.Height != 0) + (facts.Depth != 0),
      .extent = {facts.Width, std::max<std::size_t>(facts.Height, 1), std::max<std::size_t>(facts.Depth, 1)},
      .order = from_native(channel_counts, facts.NumChannels, "the CUarray's channel count"),
      .type = from_native(array_formats, facts.Format, "the CUarray's format")};
}

ManagedMemory::ManagedMemory(DriverContext& context, const Device& device, std::size_t bytes)
    : context_(context), bytes_(bytes), memory_(allocate_managed(context, device, bytes)) {}

PointerFacts facts_of(const void* pointer) {
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  std::array keys{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> answers{&type, &is_managed, &ordinal};
  check(driver.cuPointerGetAttributes(keys.size(), keys.data(), answers.data(), device_pointer(pointer)),
        "cuPointerGetAttributes of {}", pointer);
  if (is_managed != 0) return {UsmKind::shared, ordinal};
  if (type == 0) return {};
  return {type == CU_MEMORYTYPE_HOST ? UsmKind::host : UsmKind::device, ordinal};
}

std::size_t free_bytes(DriverContext& context) {
  const Current current(context.handle());
  std::size_t free = 0;
  std::size_t total = 0;
  check(driver.cuMemGetInfo(&free, &total), "cuMemGetInfo");
  return free + context.device_memory.idle_bytes();
}

}  // namespace sluice::backend::cuda
