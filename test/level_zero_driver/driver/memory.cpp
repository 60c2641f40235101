#include "memory.hpp"

#include <bit>

#include "opencl.hpp"

namespace test_driver {
namespace {

constexpr std::size_t max_alignment = 2 << 20;

Arena& host_arena() {
  static Arena& arena = *new Arena(Arena::Side::host);
  return arena;
}

Arena* arena_around(const void* pointer) {
  for (Device& device : devices()) {
    if (device.memory.spans(pointer)) return &device.memory;
  }
  return host_arena().spans(pointer) ? &host_arena() : nullptr;
}

void* allocate(ze_context_handle_t context, ze_memory_type_t type, Device* device, std::size_t bytes,
               std::size_t alignment) {
  auto& owner = get<Context>(context);
  const bool on_device = type == ZE_MEMORY_TYPE_DEVICE;
  Arena& arena = on_device ? device->memory : host_arena();
  require(bytes > 0 && bytes <= std::min(max_allocation_bytes, arena.capacity()),
          ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  require(std::popcount(alignment) <= 1 && alignment <= max_alignment, ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  std::byte* base = arena.reserve(bytes, alignment);
  auto& allocation = create<Allocation>(&owner, on_device ? device : nullptr);
  allocation.type = type;
  allocation.base = base;
  allocation.bytes = bytes;
  allocation.arena = &arena;
  allocation.associate = device;
  arena.add(allocation);
  return base;
}

void allocate_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* description,
                     std::size_t bytes, std::size_t alignment, ze_device_handle_t device, void** out) {
  typed(description, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  *out = allocate(context, ZE_MEMORY_TYPE_DEVICE, &get_device(device), bytes, alignment);
}

void allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* description,
                   std::size_t bytes, std::size_t alignment, void** out) {
  typed(description, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  *out = allocate(context, ZE_MEMORY_TYPE_HOST, nullptr, bytes, alignment);
}

void allocate_shared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* on_device,
                     const ze_host_mem_alloc_desc_t* on_host, std::size_t bytes, std::size_t alignment,
                     ze_device_handle_t device, void** out) {
  typed(on_device, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  typed(on_host, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  *out = allocate(context, ZE_MEMORY_TYPE_SHARED, device ? &get_device(device) : nullptr, bytes, alignment);
}

Allocation* find_in(ze_context_handle_t context, const void* pointer) {
  const auto& owner = get<Context>(context);
  Allocation* allocation = find_allocation(pointer);
  return allocation && allocation->context == &owner && pointer != allocation->end() ? allocation : nullptr;
}

void free_memory(ze_context_handle_t context, void* pointer) {
  Allocation* found = find_in(context, pointer);
  forbid(!found || found->base != pointer, ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a freed pointer is no live allocation of the context");
  const auto allocation = share(*found);
  destroy(*allocation);
  allocation->arena->remove(*allocation);
}

void get_allocation_properties(ze_context_handle_t context, const void* pointer,
                               ze_memory_allocation_properties_t* out, ze_device_handle_t* device) {
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  const Allocation* allocation = find_in(context, pointer);
  if (!allocation) return;
  properties.type = allocation->type;
  properties.id = reinterpret_cast<std::uintptr_t>(allocation->handle);
  properties.pageSize = 4096;
  if (device) *device = handle_of(allocation->associate);
}

void get_address_range(ze_context_handle_t context, const void* pointer, void** base, std::size_t* bytes) {
  const Allocation* allocation = find_in(context, pointer);
  require(allocation, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  if (base) *base = allocation->base;
  if (bytes) *bytes = allocation->bytes;
}

template <bool is_resident>
void set_residency(ze_context_handle_t context, ze_device_handle_t handle, void* pointer, std::size_t) {
  Allocation* allocation = find_in(context, pointer);
  const Device& device = get_device(handle);
  forbid(!allocation || (allocation->device && !reaches(device, *allocation->device)),
         ZE_RESULT_ERROR_INVALID_ARGUMENT, "residency is asked for memory that the device cannot access");
  is_resident ? void(allocation->peers.insert(&device)) : void(allocation->peers.erase(&device));
}

struct TexelShape {
  std::size_t channels;
  std::size_t channel_bytes;
};

TexelShape shape_of(ze_image_format_layout_t layout) {
  switch (layout) {
    case ZE_IMAGE_FORMAT_LAYOUT_8: return {1, 1};
    case ZE_IMAGE_FORMAT_LAYOUT_16: return {1, 2};
    case ZE_IMAGE_FORMAT_LAYOUT_32: return {1, 4};
    case ZE_IMAGE_FORMAT_LAYOUT_8_8: return {2, 1};
    case ZE_IMAGE_FORMAT_LAYOUT_16_16: return {2, 2};
    case ZE_IMAGE_FORMAT_LAYOUT_32_32: return {2, 4};
    case ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8: return {4, 1};
    case ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16: return {4, 2};
    case ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32: return {4, 4};
    default: throw Refusal{ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT};
  }
}

int dimensions_of(ze_image_type_t type) {
  switch (type) {
    case ZE_IMAGE_TYPE_1D: return 1;
    case ZE_IMAGE_TYPE_2D: return 2;
    case ZE_IMAGE_TYPE_3D: return 3;
    default: throw Refusal{ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
  }
}

void create_image(ze_context_handle_t context, ze_device_handle_t device, const ze_image_desc_t* given,
                  ze_image_handle_t* out) {
  const auto& description = typed(given, ZE_STRUCTURE_TYPE_IMAGE_DESC);
  forbid(description.miplevels != 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "an image has mipmap levels");
  const int dimensions = dimensions_of(description.type);
  const auto [channels, channel_bytes] = shape_of(description.format.layout);
  require(opencl::has_format(description.format, channels, channel_bytes),
          ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  const std::array<std::size_t, 3> extent{description.width, dimensions > 1 ? description.height : 1,
                                          dimensions > 2 ? description.depth : 1};
  std::size_t bytes = channels * channel_bytes;
  for (const std::size_t texels : extent) {
    require(texels > 0 && texels <= max_image_extents[dimensions - 1], ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    bytes *= texels;
  }
  require(bytes <= max_allocation_bytes, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);

  auto& image = create<Image>(&get<Context>(context), &get_device(device));
  image.dimensions = dimensions;
  image.extent = extent;
  image.format = description.format;
  image.channels = channels;
  image.texel_bytes = channels * channel_bytes;
  image.kernels_write = description.flags & ZE_IMAGE_FLAG_KERNEL_WRITE;
  image.texels.assign(bytes, std::byte{0xCD});
  publish(image, out);
}

void create_sampler(ze_context_handle_t context, ze_device_handle_t device, const ze_sampler_desc_t* given,
                    ze_sampler_handle_t* out) {
  const auto& description = typed(given, ZE_STRUCTURE_TYPE_SAMPLER_DESC);
  auto& sampler = create<Sampler>(&get<Context>(context), &get_device(device));
  sampler.description = description;
  publish(sampler, out);
}

}  // namespace

MigrationHook& migration_hook() {
  static MigrationHook hook;
  return hook;
}

void migrate_shared_memory(const Context& context) {
  if (!migration_hook().function) return;
  std::vector<std::pair<std::byte*, std::vector<std::byte>>> copies;
  for (const auto& [base, allocation] : host_arena().allocations()) {
    if (allocation->type == ZE_MEMORY_TYPE_SHARED && allocation->context == &context)
      copies.emplace_back(allocation->base, std::vector(allocation->base, allocation->end()));
  }
  migration_hook().function(migration_hook().argument);
  for (const auto& [base, copy] : copies) std::ranges::copy(copy, base);
}

void serve_residency(ze_context_dditable_t& table) {
  table.pfnMakeMemoryResident = concurrent<set_residency<true>>;
  table.pfnEvictMemory = concurrent<set_residency<false>>;
}

Allocation* find_allocation(const void* pointer) {
  const Arena* arena = arena_around(pointer);
  return arena ? arena->find(pointer) : nullptr;
}

Allocation* allocation_around(const void* pointer, std::size_t bytes) {
  if (!arena_around(pointer)) return nullptr;
  Allocation* allocation = find_allocation(pointer);
  forbid(!allocation, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a pointer is into freed memory");
  forbid(bytes > static_cast<std::size_t>(allocation->end() - static_cast<const std::byte*>(pointer)),
         ZE_RESULT_ERROR_INVALID_SIZE, "a command runs past the end of an allocation");
  return allocation;
}

extern "C" {

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t* table) {
  table->pfnAllocDevice = concurrent<allocate_device>;
  table->pfnAllocHost = concurrent<allocate_host>;
  table->pfnAllocShared = concurrent<allocate_shared>;
  table->pfnFree = destroying<free_memory>;
  table->pfnGetAllocProperties = concurrent<get_allocation_properties>;
  table->pfnGetAddressRange = concurrent<get_address_range>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetImageProcAddrTable(ze_api_version_t, ze_image_dditable_t* table) {
  table->pfnCreate = concurrent<create_image>;
  table->pfnDestroy = destroying<destroy_handle<Image, ze_image_handle_t>>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetSamplerProcAddrTable(ze_api_version_t, ze_sampler_dditable_t* table) {
  table->pfnCreate = concurrent<create_sampler>;
  table->pfnDestroy = destroying<destroy_handle<Sampler, ze_sampler_handle_t>>;
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
