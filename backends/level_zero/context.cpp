#include "backends/level_zero/context.hpp"

#include "backends/level_zero/program.hpp"
#include "backends/level_zero/stream.hpp"

namespace sluice::backend::level_zero {

ZeContext::ZeContext(SharedContext handle, std::span<Device* const> devices)
    : Context(devices.front()->platform(), {devices.begin(), devices.end()}),
      handle_(std::move(handle)),
      events_(handle_.get()) {}

ZeContext::~ZeContext() {
  for (Device* device : devices()) ze(*device).residency().remove_all_of(*this);
}

ze_sampler_handle_t ZeContext::sampler(const ZeDevice& device, const Sampler& sampler) {
  const std::lock_guard lock(samplers_mutex_);
  OwnedSampler& cached = samplers_[{&device, sampler.addressing, sampler.filter, sampler.normalized}];
  if (!cached) cached = create_sampler(handle(), device, sampler);
  return cached.get();
}

ZeContext::Placement ZeContext::placement_of(const void* pointer) const {
  auto properties = tagged<ze_memory_allocation_properties_t>(ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  ze_device_handle_t device = nullptr;
  check(zeMemGetAllocProperties(handle(), pointer, &properties, &device), "zeMemGetAllocProperties");
  return {properties.type, device};
}

ZeDevice& ZeContext::device_that_reaches(const void* pointer, ZeDevice& preferred) const {
  if (devices().size() == 1) return preferred;
  const auto [type, owner] = placement_of(pointer);
  if (type != ZE_MEMORY_TYPE_DEVICE || owner == preferred.handle()) return preferred;
  for (Device* device : devices()) {
    if (ze(*device).handle() == owner && preferred.access_to(*device) == PeerAccess::none) return ze(*device);
  }
  return preferred;
}

std::unique_ptr<Stream> ZeContext::do_create_stream(Device& device, StreamTiming, StreamHints hints) {
  return std::make_unique<ZeStream>(*this, ze(device), create_channel(handle(), ze(device), hints));
}

std::unique_ptr<Memory> ZeContext::do_allocate(Device& device, std::size_t bytes) {
  // Enough for the widest vector type.
  constexpr std::size_t alignment = 128;
  return std::make_unique<ZeBuffer>(allocate_in(handle(), UsmKind::device, &ze(device), bytes, alignment));
}

std::unique_ptr<Memory> ZeContext::do_allocate_image(Device& device, const ImageLayout& layout) {
  return std::make_unique<ZeImage>(create_image(handle(), ze(device), layout), layout);
}

std::unique_ptr<Program> ZeContext::do_build(const ProgramSource& source, std::span<Device* const> devices) {
  return std::make_unique<ZeProgram>(handle(), source, devices);
}

void* ZeContext::do_allocate_usm(UsmKind kind, Device* device, std::size_t bytes, std::size_t alignment) {
  auto* owner = static_cast<ZeDevice*>(device);
  if (kind == UsmKind::shared && owner && owner->limits().shares_through_host) kind = UsmKind::host;
  Allocation allocation = allocate_in(handle(), kind, owner, bytes, alignment);
  if (kind == UsmKind::device) ze(*device).residency().add(*this, allocation.get(), bytes);
  return allocation.release();
}

void ZeContext::do_free_usm(UsmKind, void* pointer) {
  for (Device* device : devices()) ze(*device).residency().remove(pointer);
  check(zeMemFree(handle(), pointer), "zeMemFree");
}

std::unique_ptr<Stream> ZeContext::adopt_stream(NativeHandle handle, Device* device, Ownership ownership) {
  ZeDevice& target = ze(device ? *device : *devices().front());
  return std::make_unique<ZeStream>(*this, target, adopt_channel(handle_.get(), target, handle, ownership));
}

std::shared_ptr<Marker> ZeContext::adopt_marker(NativeHandle handle, Ownership ownership) {
  return std::make_shared<ZeMarker>(*this, adopt<OwnedEvent>(handle, ownership));
}

Context::AdoptedMemory ZeContext::adopt_memory(NativeHandle handle, Ownership ownership) {
  auto* pointer = from_handle<std::byte*>(handle);
  void* base = nullptr;
  std::size_t bytes = 0;
  if (pointer && knows(pointer)) {
    check(zeMemGetAddressRange(handle_.get(), pointer, &base, &bytes), "zeMemGetAddressRange");
  }
  if (!pointer || base != pointer) {
    throw Error(Fault::bad_argument,
                fmt::format("{} is not the start of an allocation of this Level Zero context",
                            static_cast<void*>(pointer)));
  }
  const auto owner = std::ranges::find(devices(), to_handle(placement_of(pointer).device), &Device::native);
  return {std::make_unique<ZeBuffer>(Allocation(pointer, {handle_.get(), ownership})), bytes,
          owner == devices().end() ? nullptr : *owner};
}

std::unique_ptr<Memory> ZeContext::adopt_image(NativeHandle handle, const ImageLayout& layout,
                                               Ownership ownership) {
  return std::make_unique<ZeImage>(adopt<OwnedImage>(handle, ownership), layout);
}

std::unique_ptr<Program> ZeContext::adopt_program(NativeHandle handle, Ownership ownership) {
  return std::make_unique<ZeProgram>(adopt<OwnedModule>(handle, ownership));
}

std::unique_ptr<Kernel> ZeContext::adopt_kernel(NativeHandle handle, Ownership ownership) {
  auto kernel = std::make_unique<ZeKernel>();
  kernel->add(nullptr, adopt<OwnedKernel>(handle, ownership));
  return kernel;
}

}  // namespace sluice::backend::level_zero
