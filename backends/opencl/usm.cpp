#include "backends/opencl/usm.hpp"

#include "backends/checks.hpp"

namespace sluice::backend::opencl {
namespace {

/// The size of the largest OpenCL C type: drivers align to it, and need not align further.
constexpr std::size_t driver_alignment = 128;

template <class Function>
void look_up(Function& function, cl_platform_id platform, const char* name) {
  function = reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  if (!function) throw Error(Fault::unsupported, fmt::format("the OpenCL driver lists, but lacks, {}", name));
}

void check_usm_kind(UsmKind kind, const Device& device) {
  const DeviceInfo::Usm& usm = device.info().usm;
  const auto require = [&](bool supported, const char* name) {
    if (!supported)
      throw Error(Fault::unsupported, fmt::format("{} has no {} USM", device.info().name, name));
  };
  switch (kind) {
    case UsmKind::host: return require(usm.host, "host");
    case UsmKind::device: return require(usm.device, "device");
    case UsmKind::shared: return require(usm.shared, "shared");
  }
}

}  // namespace

Usm::IntelCalls::IntelCalls(cl_platform_id platform) {
  look_up(allocate_host, platform, "clHostMemAllocINTEL");
  look_up(allocate_device, platform, "clDeviceMemAllocINTEL");
  look_up(allocate_shared, platform, "clSharedMemAllocINTEL");
  look_up(free, platform, "clMemFreeINTEL");
  look_up(copy, platform, "clEnqueueMemcpyINTEL");
  look_up(fill, platform, "clEnqueueMemFillINTEL");
  look_up(set_argument, platform, "clSetKernelArgMemPointerINTEL");
  create_buffer = reinterpret_cast<clCreateBufferWithPropertiesINTEL_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferWithPropertiesINTEL"));
}

Usm::Usm(cl_context context, std::span<Device* const> devices)
    : context_(context),
      has_several_devices_(devices.size() > 1),
      has_svm_(std::ranges::all_of(devices, [](const Device* device) {
        return own(*device).has_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
      })) {
  if (std::ranges::all_of(devices, [](const Device* device) { return own(*device).has_intel_usm(); })) {
    intel_.emplace(from_handle<cl_platform_id>(devices.front()->platform().native()));
  }
}

Usm::~Usm() {
  if (placeholder_) clSVMFree(context_, placeholder_);
}

void* Usm::allocate(UsmKind kind, const Device& device, std::size_t bytes, std::size_t alignment) {
  check_usm_kind(kind, device);
  check_allocation_size(std::max(bytes, alignment), device);
  if (kind == UsmKind::shared && own(device).shares_through_host()) kind = UsmKind::host;
  const std::size_t padded = alignment > driver_alignment ? bytes + alignment : bytes;
  if (intel_) return align_up(allocate_intel(kind, device, padded), alignment);

  cl_svm_mem_flags flags = 0;
  if (kind != UsmKind::device) {
    flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | (device.info().usm.atomic_shared ? CL_MEM_SVM_ATOMICS : 0);
  }
  return align_up(allocate_svm(flags, device, padded), alignment);
}

Usm::AddressedBuffer Usm::allocate_buffer(const Device& device, std::size_t bytes) {
  // In a context of several GPUs, Intel's driver keeps SVM in the host's memory. It makes a buffer over
  // device USM there only if it is told of the one device, which older releases refuse.
  if (has_several_devices_ && intel_ && intel_->create_buffer && device.info().usm.device) {
    UsmStorage storage(allocate_intel(UsmKind::device, device, bytes), {this});
    const cl_mem_properties_intel only_there[] = {CL_DEVICE_HANDLE_LIST_KHR,
                                                  reinterpret_cast<std::uintptr_t>(own(device).handle()),
                                                  CL_DEVICE_HANDLE_LIST_END_KHR, 0};
    MemReference buffer(intel_->create_buffer(context_, only_there, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                              bytes, storage.get(), nullptr));
    if (buffer) return {std::move(storage), std::move(buffer)};
  }
  UsmStorage storage(allocate_svm(0, device, bytes), {this});
  cl_int status = CL_SUCCESS;
  MemReference buffer(
      clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, storage.get(), &status));
  if (status == CL_OUT_OF_RESOURCES) status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  check(status, "clCreateBuffer of {} bytes on {}", bytes, device.info().name);
  return {std::move(storage), std::move(buffer)};
}

void* Usm::allocate_svm(cl_svm_mem_flags flags, const Device& device, std::size_t bytes) {
  void* base = clSVMAlloc(context_, CL_MEM_READ_WRITE | flags, bytes, driver_alignment);
  if (!base) {
    throw Error(Fault::out_of_memory,
                fmt::format("clSVMAlloc of {} bytes on {} failed", bytes, device.info().name));
  }
  remember(base, bytes, Source::svm);
  return base;
}

void* Usm::allocate_intel(UsmKind kind, const Device& device, std::size_t bytes) {
  const IntelCalls& intel = *intel_;  // NOLINT(bugprone-unchecked-optional-access): the caller checks
  cl_device_id id = own(device).handle();
  cl_int status = CL_SUCCESS;
  const auto on_device = kind == UsmKind::device ? intel.allocate_device : intel.allocate_shared;
  void* base = kind == UsmKind::host
                   ? intel.allocate_host(context_, nullptr, bytes, driver_alignment, &status)
                   : on_device(context_, id, nullptr, bytes, driver_alignment, &status);
  if (!base && (status == CL_SUCCESS || status == CL_OUT_OF_RESOURCES))
    status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  check(status, "allocating {} bytes of USM on {}", bytes, device.info().name);
  remember(base, bytes, Source::intel);
  return base;
}

void Usm::remember(void* base, std::size_t bytes, Source source) {
  const std::lock_guard lock(mutex_);
  allocations_.emplace(static_cast<std::byte*>(base), Allocation{bytes, source, {}});
  if (source == Source::svm) ++generation_;
}

Usm::Allocations::iterator Usm::containing(void* pointer) {
  auto* address = static_cast<std::byte*>(pointer);
  if (const auto above = allocations_.upper_bound(address); above != allocations_.begin()) {
    const auto found = std::prev(above);
    if (address < found->first + found->second.bytes) return found;
  }
  throw Error(Fault::bad_argument, fmt::format("{} is not USM of this context", pointer));
}

void FreeUsm::operator()(void* pointer) const { usm->free(pointer); }

void Usm::free(void* pointer) {
  std::unique_lock launches(exposure_mutex_);
  std::unique_lock lock(mutex_);
  auto node = allocations_.extract(containing(pointer));
  if (node.mapped().source == Source::svm) ++generation_;
  lock.unlock();
  launches.unlock();

  node.mapped().buffer = {};
  if (intel_ && node.mapped().source == Source::intel) {
    check(intel_->free(context_, node.key()), "clMemFreeINTEL");
  } else {
    clSVMFree(context_, node.key());
  }
}

cl_int Usm::copy(Enqueue call, void* to, const void* from, std::size_t bytes) const {
  const auto function = intel_ ? intel_->copy : clEnqueueSVMMemcpy;
  return function(call.queue, CL_FALSE, to, from, bytes, call.wait_count, call.wait_list, call.event);
}

cl_int Usm::fill(Enqueue call, void* to, std::size_t bytes, std::span<const std::byte> pattern) const {
  const auto function = intel_ ? intel_->fill : clEnqueueSVMMemFill;
  return function(call.queue, to, pattern.data(), pattern.size(), bytes, call.wait_count, call.wait_list,
                  call.event);
}

cl_int Usm::set_argument(cl_kernel kernel, cl_uint index, const void* pointer) const {
  if (!pointer) return clSetKernelArg(kernel, index, sizeof(cl_mem), nullptr);
  if (!can_copy()) return CL_INVALID_ARG_VALUE;
  return (intel_ ? intel_->set_argument : clSetKernelArgSVMPointer)(kernel, index, pointer);
}

std::optional<BufferPlace> Usm::as_buffer(const UsmAddress& address) {
  if (intel_ || address.kind != UsmKind::device) return std::nullopt;
  const std::lock_guard lock(mutex_);
  auto& [base, allocation] = *containing(address.pointer);
  if (!allocation.buffer) {
    cl_int status = CL_SUCCESS;
    allocation.buffer =
        MemReference(clCreateBuffer(context_, CL_MEM_USE_HOST_PTR, allocation.bytes, base, &status));
    check(status, "clCreateBuffer over {} bytes of SVM", allocation.bytes);
  }
  return BufferPlace{allocation.buffer.get(), static_cast<std::size_t>(address.pointer - base)};
}

Usm::Exposure Usm::expose_to(cl_kernel kernel, std::uint64_t& exposed) {
  Exposure exposure(exposure_mutex_);
  if (exposed == generation_.load()) return exposure;
  if (intel_ && exposed == 0) {
    constexpr cl_bool yes = CL_TRUE;
    for (const cl_kernel_exec_info kind :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
      check(clSetKernelExecInfo(kernel, kind, sizeof yes, &yes), "clSetKernelExecInfo");
    }
  }

  const std::lock_guard lock(mutex_);
  std::vector<void*> pointers;
  for (const auto& [base, allocation] : allocations_) {
    if (allocation.source == Source::svm) pointers.push_back(base);
  }
  // A list that has become empty must still replace the one before, and older drivers refuse an empty one.
  if (pointers.empty() && generation_ > 1) {
    if (!placeholder_) placeholder_ = clSVMAlloc(context_, CL_MEM_READ_WRITE, driver_alignment, 0);
    pointers.push_back(placeholder_);
  }
  if (!pointers.empty()) {
    check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*),
                              pointers.data()),
          "clSetKernelExecInfo with {} SVM allocations", pointers.size());
  }
  exposed = generation_;
  return exposure;
}

}  // namespace sluice::backend::opencl
