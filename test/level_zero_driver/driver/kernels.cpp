#include <cstring>

#include "commands.hpp"
#include "modules.hpp"

namespace test_driver {
namespace {

using Triple = std::array<std::uint32_t, 3>;

struct Kernel : Object {
  static constexpr const char* name = "kernel";

  const Signature* signature = nullptr;
  std::vector<opencl::Argument> arguments;
  Triple group_size{1, 1, 1};
  Triple offset{};
  ze_kernel_indirect_access_flags_t indirect = 0;
};

bool demands_group_size(const Signature& signature) { return signature.group_size[0] != 0; }

void create_kernel(ze_module_handle_t from, const ze_kernel_desc_t* description, ze_kernel_handle_t* out) {
  auto& module = get<Module>(from);
  const std::string name = typed(description, ZE_STRUCTURE_TYPE_KERNEL_DESC).pKernelName;
  const auto signature = std::ranges::find(module.signatures, name, &Signature::name);
  require(signature != module.signatures.end(), ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
  auto& kernel = create<Kernel>(&module, module.device);
  kernel.signature = &*signature;
  kernel.arguments.resize(signature->parameters.size());
  if (demands_group_size(*signature)) kernel.group_size = signature->group_size;
  publish(kernel, out);
}

void set_group_size(ze_kernel_handle_t handle, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  auto& kernel = get<Kernel>(handle);
  const Triple size{x, y, z};
  const auto fits = [](std::uint32_t extent, std::uint32_t limit) { return extent > 0 && extent <= limit; };
  require(std::ranges::equal(size, max_group_extents, fits) && x * y * z <= max_group_size &&
              (!demands_group_size(*kernel.signature) || size == kernel.signature->group_size),
          ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  kernel.group_size = size;
}

void suggest_group_size(ze_kernel_handle_t kernel, std::uint32_t global_x, std::uint32_t global_y,
                        std::uint32_t global_z, std::uint32_t* x, std::uint32_t* y, std::uint32_t* z) {
  get<Kernel>(kernel);
  require(global_x > 0 && global_y > 0 && global_z > 0, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION);
  // PoCL compiles a kernel anew for each group size, so few are ever suggested.
  *x = global_x % 64 == 0 ? 64 : 1;
  *y = *z = 1;
}

opencl::Argument read_argument(const Parameter& parameter, std::size_t bytes, const void* value) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::local) {
    require(!value && bytes > 0, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
    return opencl::LocalMemory{bytes};
  }
  require(bytes == parameter.bytes && (value || parameter.kind == Kind::pointer),
          ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  if (parameter.kind == Kind::value) {
    const auto* first = static_cast<const std::byte*>(value);
    return std::vector(first, first + bytes);
  }
  void* address = nullptr;
  if (value) std::memcpy(&address, value, sizeof address);
  if (parameter.kind == Kind::pointer) return address;
  if (parameter.kind == Kind::sampler) return share(get<Sampler>(address));
  auto& image = get<Image>(address);
  require(image.dimensions == parameter.image_dimensions, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  forbid(parameter.kind == Kind::written_image && !image.kernels_write, ZE_RESULT_ERROR_INVALID_ARGUMENT,
         "a kernel writes an image that was made read-only");
  return share(image);
}

void set_argument(ze_kernel_handle_t handle, std::uint32_t index, std::size_t bytes, const void* value) {
  auto& kernel = get<Kernel>(handle);
  require(index < kernel.arguments.size(), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  kernel.arguments[index] = read_argument(kernel.signature->parameters[index], bytes, value);
}

void set_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  get<Kernel>(kernel).indirect = flags;
}

void get_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t* flags) {
  *flags = get<Kernel>(kernel).indirect;
}

void set_offset(ze_kernel_handle_t kernel, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  get<Kernel>(kernel).offset = {x, y, z};
}

void get_kernel_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t* out) {
  const Signature& signature = *get<Kernel>(kernel).signature;
  auto& properties = cleared(out, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  properties.numKernelArgs = signature.parameters.size();
  properties.requiredGroupSizeX = signature.group_size[0];
  properties.requiredGroupSizeY = signature.group_size[1];
  properties.requiredGroupSizeZ = signature.group_size[2];
  properties.maxSubgroupSize = 32;
  properties.maxNumSubgroups = max_group_size / properties.maxSubgroupSize;
}

void get_kernel_name(ze_kernel_handle_t kernel, std::size_t* size, char* out) {
  give_text(get<Kernel>(kernel).signature->name, size, out);
}

/// A pointer inside a value reaches memory that no argument names, which is resident only if the kernel says
/// that it goes there.
void check_indirect_pointers(const Kernel& kernel, std::span<const std::byte> value) {
  for (; value.size() >= sizeof(void*); value = value.subspan(sizeof(void*))) {
    void* pointer = nullptr;
    std::memcpy(&pointer, value.data(), sizeof pointer);
    const Allocation* allocation = find_allocation(pointer);
    if (!allocation) continue;
    const auto needed = allocation->type == ZE_MEMORY_TYPE_HOST     ? ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
                        : allocation->type == ZE_MEMORY_TYPE_DEVICE ? ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
                                                                    : ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
    forbid(!(kernel.indirect & needed), ZE_RESULT_ERROR_INVALID_ARGUMENT,
           "a kernel is given a pointer inside a value without indirect access");
    forbid(allocation->device && allocation->device != kernel.device &&
               !allocation->peers.contains(kernel.device),
           ZE_RESULT_ERROR_INVALID_ARGUMENT,
           "a kernel is given a pointer inside a value to another device's memory that is not resident");
  }
}

void use_arguments(Appender& appender, const Kernel& kernel, opencl::Launch& launch) {
  std::size_t local_bytes = 0;
  const Parameter* parameter = kernel.signature->parameters.data();
  for (const opencl::Argument& argument : kernel.arguments) {
    forbid(argument.index() == 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a kernel's argument is not set");
    if (const auto* value = std::get_if<std::vector<std::byte>>(&argument)) {
      check_indirect_pointers(kernel, *value);
    } else if (const auto* pointer = std::get_if<void*>(&argument)) {
      forbid(*pointer && !appender.use_memory(*pointer, 0), ZE_RESULT_ERROR_INVALID_ARGUMENT,
             "a kernel is given memory that the device cannot access");
    } else if (const auto* local = std::get_if<opencl::LocalMemory>(&argument)) {
      local_bytes += local->bytes;
    } else if (const auto* image = std::get_if<std::shared_ptr<Image>>(&argument)) {
      appender.use(**image);
      if (parameter->kind == Parameter::Kind::written_image) launch.written.push_back(image->get());
    } else {
      appender.use(*std::get<std::shared_ptr<Sampler>>(argument));
    }
    ++parameter;
  }
  require(local_bytes <= local_memory_bytes, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  launch.arguments = kernel.arguments;
}

void append_launch(ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t* groups,
                   ze_event_handle_t signal, std::uint32_t wait_count, ze_event_handle_t* waits) {
  Appender appender(list, signal, wait_count, waits);
  forbid(!appender.list().group->computes, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
         "a kernel is launched in a queue group that only copies");
  auto& kernel = get<Kernel>(handle);
  appender.use(kernel);
  opencl::Launch launch;
  launch.kernel = kernel.signature->name;
  use_arguments(appender, kernel, launch);
  if (kernel.indirect & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED) migrate_shared_memory(*kernel.context);
  const Triple counts{groups->groupCountX, groups->groupCountY, groups->groupCountZ};
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    require(counts[axis] > 0, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION);
    launch.offset[axis] = kernel.offset[axis];
    launch.local[axis] = kernel.group_size[axis];
    launch.global[axis] = launch.local[axis] * counts[axis];
  }
  appender.append([program = static_cast<Module*>(kernel.parent)->program, launch = std::move(launch)] {
    program->run(launch);
  });
}

}  // namespace

void serve_launches(ze_command_list_dditable_t& table) {
  table.pfnAppendLaunchKernel = exclusive<append_launch>;
}

extern "C" {

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t, ze_kernel_dditable_t* table) {
  table->pfnCreate = concurrent<create_kernel>;
  table->pfnDestroy = destroying<destroy_handle<Kernel, ze_kernel_handle_t>>;
  table->pfnSetGroupSize = exclusive<set_group_size>;
  table->pfnSuggestGroupSize = concurrent<suggest_group_size>;
  table->pfnSetArgumentValue = exclusive<set_argument>;
  table->pfnSetIndirectAccess = exclusive<set_indirect_access>;
  table->pfnGetIndirectAccess = concurrent<get_indirect_access>;
  table->pfnGetProperties = concurrent<get_kernel_properties>;
  table->pfnGetName = concurrent<get_kernel_name>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelExpProcAddrTable(ze_api_version_t, ze_kernel_exp_dditable_t* table) {
  table->pfnSetGlobalOffsetExp = exclusive<set_offset>;
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace test_driver
