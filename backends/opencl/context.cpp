#include "backends/opencl/context.hpp"

#include "backends/checks.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/stream.hpp"

namespace sluice::backend::opencl {
namespace {

cl_addressing_mode native_addressing(Sampler::Addressing addressing) {
  switch (addressing) {
    case Sampler::Addressing::none: return CL_ADDRESS_NONE;
    case Sampler::Addressing::clamp: return CL_ADDRESS_CLAMP;
    case Sampler::Addressing::clamp_to_edge: return CL_ADDRESS_CLAMP_TO_EDGE;
    case Sampler::Addressing::repeat: return CL_ADDRESS_REPEAT;
    case Sampler::Addressing::mirrored_repeat: break;
  }
  return CL_ADDRESS_MIRRORED_REPEAT;
}

}  // namespace

ClContext::ClContext(ContextReference context, Platform& platform, std::vector<Device*> devices)
    : Wrapper(std::move(context), platform, std::move(devices)), usm_(handle(), this->devices()) {}

cl_sampler ClContext::sampler(const Sampler& sampler) {
  const std::lock_guard lock(mutex_);
  SamplerReference& native = samplers_[{sampler.addressing, sampler.filter, sampler.normalized}];
  if (!native) {
    const cl_filter_mode filter =
        sampler.filter == Sampler::Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    cl_int status = CL_SUCCESS;
    native = SamplerReference(clCreateSampler(handle(), sampler.normalized,
                                              native_addressing(sampler.addressing), filter, &status));
    check(status, "clCreateSampler");
  }
  return native.get();
}

QueueReference ClContext::create_queue(const Device& device, cl_command_queue_properties properties,
                                       StreamHints::Priority priority) const {
  using enum StreamHints::Priority;
  const cl_queue_properties level = priority == high ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
  const cl_queue_properties hinted[] = {CL_QUEUE_PROPERTIES, properties, CL_QUEUE_PRIORITY_KHR, level, 0};
  cl_device_id id = own(device).handle();
  cl_int status = CL_SUCCESS;
  QueueReference queue(priority != normal && own(device).has_priority_hints()
                           ? clCreateCommandQueueWithProperties(handle(), id, hinted, &status)
                           : clCreateCommandQueue(handle(), id, properties, &status));
  check(status, "clCreateCommandQueue on {}", device.info().name);
  return queue;
}

cl_command_queue ClContext::own_queue(const Device& device) {
  const std::lock_guard lock(mutex_);
  QueueReference& queue = own_queues_[&device];
  if (!queue) queue = create_queue(device, 0);
  return queue.get();
}

std::unique_ptr<Stream> ClContext::do_create_stream(Device& device, StreamTiming timing, StreamHints hints) {
  return std::make_unique<ClStream>(
      create_queue(device, timing == StreamTiming::on ? CL_QUEUE_PROFILING_ENABLE : 0, hints.priority), *this,
      device);
}

ClContext::HostLayout ClContext::layout_of(const Device& device, const std::byte* host, std::size_t bytes) {
  return {&device, reinterpret_cast<std::uintptr_t>(host) % device.info().base_alignment_bytes, bytes};
}

// Host memory that is aligned as the device likes is used in place. For the rest a driver may keep a copy.
bool ClContext::is_known_in_place(const HostLayout& layout) {
  if (layout.misalignment == 0) return true;
  const std::lock_guard lock(mutex_);
  return seen_in_place_.contains(layout);
}

bool ClContext::link_may_block(const Device& device, const std::byte* host, std::size_t bytes) {
  return own(device).addressing() == BufferAddressing::in_process &&
         !is_known_in_place(layout_of(device, host, bytes));
}

// Asking takes a round trip to the device, which a program that makes buffers in a loop pays only once.
std::byte* ClContext::locate(cl_mem buffer, const Device& device, const ClBuffer::Storage& storage) {
  constexpr std::size_t most_remembered = 1024;
  const HostLayout layout = layout_of(device, storage.host, storage.bytes);
  if (storage.host && is_known_in_place(layout)) return storage.host;
  std::byte* const address = locate_in_process(own_queue(device), buffer);
  const std::lock_guard lock(mutex_);
  if (address == storage.host && seen_in_place_.size() < most_remembered) seen_in_place_.insert(layout);
  return address;
}

std::unique_ptr<Memory> ClContext::wrap(MemReference buffer, const Device& device,
                                        ClBuffer::Storage storage) {
  if (own(device).addressing() == BufferAddressing::in_process) {
    storage.address = locate(buffer.get(), device, storage);
    storage.is_svm = device.info().usm.system;
  }
  return std::make_unique<ClBuffer>(std::move(buffer), storage);
}

std::unique_ptr<Memory> ClContext::do_allocate(Device& device, std::size_t bytes) {
  if (own(device).addressing() != BufferAddressing::svm) {
    MemReference buffer = create_buffer(handle(), device, 0, bytes, nullptr);
    if (device.info().type != DeviceType::cpu)
      place_on_device(own_queue(device), buffer.get(), device, bytes);
    return wrap(std::move(buffer), device, {.bytes = bytes});
  }
  check_allocation_size(bytes, device);
  auto [usm, buffer] = usm_.allocate_buffer(device, bytes);
  const ClBuffer::Storage storage{
      .bytes = bytes, .address = static_cast<std::byte*>(usm.get()), .is_svm = true};
  return std::make_unique<ClBuffer>(std::move(buffer), storage, std::move(usm));
}

std::unique_ptr<Memory> ClContext::do_link(Device& device, std::byte* host, std::size_t bytes) {
  if (!device.info().shares_host_memory) {
    throw Error(Fault::unsupported, device.info().name + " cannot use host memory in place");
  }
  return wrap(create_buffer(handle(), device, CL_MEM_USE_HOST_PTR, bytes, host), device,
              {.bytes = bytes, .host = host});
}

std::unique_ptr<Memory> ClContext::do_allocate_image(Device& device, const ImageLayout& layout) {
  return std::make_unique<ClImage>(create_image(handle(), device, layout), layout);
}

std::unique_ptr<Program> ClContext::do_build(const ProgramSource& source, std::span<Device* const> devices) {
  return build_program(handle(), source, devices);
}

void* ClContext::do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) {
  return usm_.allocate(kind, device ? *device : *devices().front(), bytes, alignment);
}

template <class NativeReference, class GetInfo>
NativeReference ClContext::adopt(NativeHandle handle, GetInfo get_info, cl_uint context_key,
                                 const char* type) const {
  NativeReference reference = NativeReference::adopt(handle);
  if (query<cl_context>(get_info, reference.get(), context_key) != this->handle()) {
    throw Error(Fault::bad_argument, fmt::format("the {} belongs to another OpenCL context", type));
  }
  return reference;
}

std::unique_ptr<Stream> ClContext::adopt_stream(NativeHandle handle, Device*, Ownership) {
  auto queue = adopt<QueueReference>(handle, clGetCommandQueueInfo, CL_QUEUE_CONTEXT, "cl_command_queue");
  Device* device =
      find_device(devices(), query<cl_device_id>(clGetCommandQueueInfo, queue.get(), CL_QUEUE_DEVICE));
  if (!device) throw Error(Fault::bad_argument, "the cl_command_queue's device is not in the SYCL context");
  return std::make_unique<ClStream>(std::move(queue), *this, *device);
}

std::shared_ptr<Marker> ClContext::adopt_marker(NativeHandle handle, Ownership) {
  auto event = adopt<EventReference>(handle, clGetEventInfo, CL_EVENT_CONTEXT, "cl_event");
  // Polling, and waiting from another queue, see only work that has been flushed.
  if (auto* queue = query<cl_command_queue>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_QUEUE))
    clFlush(queue);
  return std::make_shared<ClMarker>(event, *this, TimingStart{event, now()});
}

Context::AdoptedMemory ClContext::adopt_memory(NativeHandle handle, Ownership) {
  auto buffer = adopt<MemReference>(handle, clGetMemObjectInfo, CL_MEM_CONTEXT, "cl_mem");
  if (query<cl_mem_object_type>(clGetMemObjectInfo, buffer.get(), CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw Error(Fault::bad_argument, "the cl_mem is not a buffer");
  }
  const auto bytes = query<std::size_t>(clGetMemObjectInfo, buffer.get(), CL_MEM_SIZE);
  return {wrap(std::move(buffer), *devices().front(), {.bytes = bytes}), bytes};
}

std::unique_ptr<Memory> ClContext::adopt_image(NativeHandle handle, const ImageLayout& layout, Ownership) {
  auto image = adopt<MemReference>(handle, clGetMemObjectInfo, CL_MEM_CONTEXT, "cl_mem");
  return std::make_unique<ClImage>(std::move(image), layout);
}

std::unique_ptr<Program> ClContext::adopt_program(NativeHandle handle, Ownership) {
  return adopt_and_build(adopt<ProgramReference>(handle, clGetProgramInfo, CL_PROGRAM_CONTEXT, "cl_program"));
}

std::unique_ptr<Kernel> ClContext::adopt_kernel(NativeHandle handle, Ownership) {
  return std::make_unique<ClKernel>(
      adopt<KernelReference>(handle, clGetKernelInfo, CL_KERNEL_CONTEXT, "cl_kernel"),
      ClKernel::Origin::application);
}

}  // namespace sluice::backend::opencl
