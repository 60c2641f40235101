#include "memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <map>

namespace cuda_test_driver {
namespace {

std::map<CUdeviceptr, std::shared_ptr<Allocation>, std::greater<>>& allocations() {
  static auto& all = *new std::map<CUdeviceptr, std::shared_ptr<Allocation>, std::greater<>>;
  return all;
}

int exclusive_kernels = 0;

void protect(const Allocation& allocation) {
  const bool is_hidden = allocation.kind == Allocation::Kind::device ||
                         (allocation.kind == Allocation::Kind::managed && exclusive_kernels != 0);
  mprotect(reinterpret_cast<void*>(allocation.address), allocation.bytes,
           is_hidden ? PROT_NONE : PROT_READ | PROT_WRITE);
}

void count_exclusive_kernel(int change) {
  exclusive_kernels += change;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation->kind == Allocation::Kind::managed) protect(*allocation);
  }
}

CUdeviceptr allocate(Allocation::Kind kind, std::size_t bytes) {
  const auto context = current_context();
  forbid(bytes == 0, CUDA_ERROR_INVALID_VALUE, "an allocation has no size");
  const bool is_on_gpu = kind == Allocation::Kind::device;
  require(bytes <= gpu_bytes - (is_on_gpu ? context->gpu->used_bytes : 0), CUDA_ERROR_OUT_OF_MEMORY);
  const auto allocation = std::make_shared<Allocation>(kind, bytes, context);
  if (is_on_gpu) context->gpu->used_bytes += bytes;
  return allocations().emplace(allocation->address, allocation).first->first;
}

/// Waits for the context's work, as NVIDIA's driver does.
void free_allocation(CUdeviceptr address, bool is_page_locked) {
  const auto allocation = find_allocation(address);
  forbid(!allocation || allocation->address != address ||
             (allocation->kind == Allocation::Kind::page_locked) != is_page_locked,
         CUDA_ERROR_INVALID_VALUE, "a freed pointer is no live allocation of that kind");
  progress().wait(state_mutex(), [&] { return allocation->context->unfinished == 0; });
  if (allocation->kind == Allocation::Kind::device) allocation->context->gpu->used_bytes -= allocation->bytes;
  allocations().erase(address);
}

void answer(CUpointer_attribute key, void* out, const Allocation* allocation) {
  using Kind = Allocation::Kind;
  auto& number = *static_cast<int*>(out);
  switch (key) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      number = !allocation                             ? 0
               : allocation->kind == Kind::page_locked ? CU_MEMORYTYPE_HOST
                                                       : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: number = allocation && allocation->kind == Kind::managed; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      number = allocation ? allocation->context->gpu->ordinal : CU_DEVICE_INVALID;
      break;
    default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
  }
}

std::size_t channel_bytes(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    default: return 4;
  }
}

}  // namespace

Allocation::Allocation(Kind kind, std::size_t bytes, std::shared_ptr<Context> context)
    : kind(kind), bytes(bytes), context(std::move(context)) {
  void* first =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(first != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  storage = static_cast<std::byte*>(first);
  address = reinterpret_cast<CUdeviceptr>(mremap(first, 0, bytes, MREMAP_MAYMOVE));
  std::memset(storage, 0xCD, std::min<std::size_t>(bytes, 1 << 16));
  protect(*this);
}

Allocation::~Allocation() {
  munmap(storage, bytes);
  munmap(reinterpret_cast<void*>(address), bytes);
}

std::shared_ptr<Allocation> find_allocation(CUdeviceptr address) {
  const auto found = allocations().lower_bound(address);
  return found != allocations().end() && address - found->first < found->second->bytes ? found->second
                                                                                       : nullptr;
}

RunningKernel::RunningKernel(const Gpu& gpu) : excludes_host_(gpu.has_exclusive_managed_memory) {
  if (excludes_host_) count_exclusive_kernel(1);
}

RunningKernel::~RunningKernel() {
  if (excludes_host_) count_exclusive_kernel(-1);
}

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return enter([&] { *address = allocate(Allocation::Kind::device, bytes); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t bytes, unsigned flags) {
  return enter([&] {
    forbid(flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST, CUDA_ERROR_INVALID_VALUE,
           "managed memory is attached to nothing");
    *address = allocate(Allocation::Kind::managed, bytes);
  });
}

CUresult cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned) {
  return enter([&] { *pointer = reinterpret_cast<void*>(allocate(Allocation::Kind::page_locked, bytes)); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return enter_surely([&] { free_allocation(address, false); });
}

CUresult cuMemFreeHost(void* pointer) {
  return enter_surely([&] { free_allocation(reinterpret_cast<CUdeviceptr>(pointer), true); });
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return enter([&] { *free = (*total = gpu_bytes) - current_context()->gpu->used_bytes; });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, std::size_t* bytes, CUdeviceptr address) {
  return enter([&] {
    current_context();
    const auto allocation = find_allocation(address);
    require(allocation != nullptr, CUDA_ERROR_NOT_FOUND);
    *base = allocation->address;
    *bytes = allocation->bytes;
  });
}

CUresult cuPointerGetAttribute(void* out, CUpointer_attribute key, CUdeviceptr address) {
  return enter([&] {
    const auto allocation = find_allocation(address);
    require(allocation != nullptr, CUDA_ERROR_INVALID_VALUE);
    answer(key, out, allocation.get());
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* keys, void** outs, CUdeviceptr address) {
  return enter([&] {
    for (unsigned index = 0; index < count; ++index)
      answer(keys[index], outs[index], find_allocation(address).get());
  });
}

CUresult cuArray3DCreate(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return enter([&] {
    current_context();
    const unsigned channels = description->NumChannels;
    forbid(description->Width == 0 || (description->Height == 0 && description->Depth != 0) ||
               (channels != 1 && channels != 2 && channels != 4),
           CUDA_ERROR_INVALID_VALUE, "an array has an impossible shape");
    const auto array = std::make_shared<Array>();
    array->description = *description;
    array->row_bytes = description->Width * channels * channel_bytes(description->Format);
    const std::size_t rows =
        std::max<std::size_t>(description->Height, 1) * std::max<std::size_t>(description->Depth, 1);
    require(rows <= gpu_bytes / array->row_bytes, CUDA_ERROR_OUT_OF_MEMORY);
    array->texels.assign(rows * array->row_bytes, std::byte{0xCD});
    publish(array, handle);
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray handle) {
  return enter([&] { *description = get<Array>(handle)->description; });
}

CUresult cuArrayDestroy(CUarray handle) { return destroy<Array>(handle); }

}  // extern "C"
}  // namespace cuda_test_driver
