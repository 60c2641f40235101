#include "backends/cuda/context.hpp"

#include <unistd.h>

#include "backends/checks.hpp"
#include "backends/cuda/program.hpp"
#include "backends/cuda/stream.hpp"

namespace sluice::backend::cuda {
namespace {

void check_host_size(std::size_t bytes) {
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes <= installed) return;
  throw Error(Fault::out_of_memory,
              fmt::format("cannot page-lock {} bytes: the host has {}", bytes, installed));
}

template <class Handle>
Handle non_null(NativeHandle handle, const char* type) {
  if (handle == NativeHandle{}) throw Error(Fault::bad_argument, fmt::format("the {} is null", type));
  return from_handle<Handle>(handle);
}

}  // namespace

Device& CudaContext::likely_device() const {
  if (devices().size() == 1) return *devices().front();
  const auto is_current = [current = current_context()](Device* device) {
    return current && own(*device).is_primary(current);
  };
  auto found = std::ranges::find_if(devices(), is_current);
  if (found == devices().end())
    found = std::ranges::find_if(devices(), [](Device* device) { return own(*device).is_in_use(); });
  if (found != devices().end()) return **found;
  Device* const expected = expected_;
  return expected ? *expected : *devices().front();
}

Device* CudaContext::owner_of(const Address& address) const {
  const PointerFacts facts = facts_of(pointer_to(address));
  if (facts.kind != UsmKind::device) return nullptr;
  const auto found = std::ranges::find(devices(), to_handle(facts.ordinal), &Device::native);
  return found == devices().end() ? nullptr : *found;
}

void CudaContext::with_current(Device& device, const std::function<void()>& native_calls) {
  const Current current(on(device).handle());
  native_calls();
}

std::unique_ptr<Stream> CudaContext::do_create_stream(Device& device, StreamTiming, StreamHints hints) {
  DriverContext& context = on(device);
  const Current current(context.handle());
  return std::make_unique<CudaStream>(cuda::create_stream(context.handle(), hints.priority), *this, device);
}

std::unique_ptr<Memory> CudaContext::do_allocate(Device& device, std::size_t bytes) {
  check_allocation_size(bytes, device);
  return std::make_unique<CudaBuffer>(on(device).device_memory.take(bytes, device));
}

std::unique_ptr<Memory> CudaContext::do_allocate_image(Device& device, const ImageLayout& layout) {
  return std::make_unique<CudaImage>(create_array(on(device).handle(), device, layout), layout);
}

std::unique_ptr<Program> CudaContext::do_build(const ProgramSource& source,
                                               std::span<Device* const> devices) {
  return build_program(*this, source, devices);
}

void* CudaContext::do_allocate_usm(UsmKind kind, Device* named, std::size_t bytes, std::size_t alignment) {
  Device& device = named ? *named : likely_device();
  DriverContext& context = on(device);
  const bool is_managed = kind == UsmKind::shared && own(device).uses_managed_memory();
  const bool is_host = kind != UsmKind::device && !is_managed;
  is_host ? check_host_size(std::max(bytes, alignment))
          : check_allocation_size(std::max(bytes, alignment), device);
  const std::size_t padded = alignment > BlockPool::alignment ? bytes + alignment : bytes;

  UsmOwner owner;
  if (is_managed) {
    owner = std::make_unique<ManagedMemory>(context, device, padded);
  } else {
    owner = (is_host ? context.host_memory : context.device_memory).take(padded, device);
  }
  std::byte* base = std::visit(Overloaded{[](const BlockPool::Block& block) { return block.get(); },
                                          [](const auto& managed) { return managed->get(); }},
                               owner);
  const std::lock_guard lock(usm_mutex_);
  return usm_.emplace(align_up(base, alignment), std::move(owner)).first->first;
}

void CudaContext::do_free_usm(UsmKind, void* pointer) {
  std::unique_lock lock(usm_mutex_);
  const auto allocation = usm_.extract(pointer);
  lock.unlock();
  if (!allocation) throw Error(Fault::bad_argument, fmt::format("{} is not USM of this context", pointer));
}

std::unique_ptr<Stream> CudaContext::adopt_stream(NativeHandle handle, Device* named, Ownership ownership) {
  const auto stream = from_handle<CUstream>(handle);
  const bool is_default = !stream || stream == CU_STREAM_LEGACY;
  if (stream == CU_STREAM_PER_THREAD) {
    throw Error(Fault::bad_argument,
                "the per-thread stream cannot be a queue: commands are enqueued from many threads");
  }
  CUcontext owner = nullptr;
  if (!is_default) check(driver.cuStreamGetCtx(stream, &owner), "cuStreamGetCtx");
  for (Device* device : devices()) {
    if (named && device != named) continue;
    if (is_default || (foreign_ ? foreign_->handle() == owner : own(*device).is_primary(owner))) {
      StreamResource resource(on(*device).handle(), stream, is_default ? Ownership::application : ownership);
      return std::make_unique<CudaStream>(std::move(resource), *this, *device);
    }
  }
  throw Error(Fault::bad_argument, "the CUstream belongs to another CUDA context");
}

std::shared_ptr<Marker> CudaContext::adopt_marker(NativeHandle handle, Ownership ownership) {
  return adopt_event(*this, EventResource(likely_context(), non_null<CUevent>(handle, "CUevent"), ownership));
}

Context::AdoptedMemory CudaContext::adopt_memory(NativeHandle handle, Ownership ownership) {
  const auto pointer = non_null<CUdeviceptr>(handle, "CUdeviceptr");
  int ordinal = 0;
  check(driver.cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, pointer),
        "cuPointerGetAttribute of {:#x}", pointer);
  const auto device = std::ranges::find(devices(), to_handle(ordinal), &Device::native);
  if (device == devices().end()) {
    throw Error(
        Fault::bad_argument,
        fmt::format("{:#x} is memory of CUDA device {}, which is not in the context", pointer, ordinal));
  }
  CUcontext context = on(**device).handle();
  const Current current(context);
  CUdeviceptr base = 0;
  std::size_t bytes = 0;
  check(driver.cuMemGetAddressRange(&base, &bytes, pointer), "cuMemGetAddressRange of {:#x}", pointer);
  return {std::make_unique<CudaBuffer>(MemoryResource(context, pointer, ownership)), base + bytes - pointer,
          *device};
}

ImageLayout CudaContext::describe_image(NativeHandle handle) {
  const Current current(likely_context());
  return describe_array(non_null<CUarray>(handle, "CUarray"));
}

std::unique_ptr<Memory> CudaContext::adopt_image(NativeHandle handle, const ImageLayout& layout,
                                                 Ownership ownership) {
  return std::make_unique<CudaImage>(
      ArrayResource(likely_context(), non_null<CUarray>(handle, "CUarray"), ownership), layout);
}

std::unique_ptr<Program> CudaContext::adopt_program(NativeHandle handle, Ownership ownership) {
  return adopt_module(*this,
                      ModuleResource(likely_context(), non_null<CUmodule>(handle, "CUmodule"), ownership));
}

std::unique_ptr<Kernel> CudaContext::adopt_kernel(NativeHandle handle, Ownership) {
  return adopt_function(*this, non_null<CUfunction>(handle, "CUfunction"));
}

}  // namespace sluice::backend::cuda
