#include "backends/checks.hpp"
#include "backends/opencl/program.hpp"

namespace sluice::backend::opencl {

ClKernel::ClKernel(KernelReference kernel, Origin origin)
    : Wrapper(std::move(kernel)),
      name_(query_text(clGetKernelInfo, handle(), CL_KERNEL_FUNCTION_NAME)),
      origin_(origin) {}

KernelInfo ClKernel::info(const Device& device) const {
  const std::lock_guard lock(mutex_);
  return cached_info(device);
}

// Asked before the first launch, because the answer for local memory grows with the arguments set.
const KernelInfo& ClKernel::cached_info(const Device& device) const {
  const auto [entry, is_new] = infos_.try_emplace(&device);
  KernelInfo& info = entry->second;
  if (!is_new) return info;
  const auto ask = [&]<class T>(T& answer, cl_kernel_work_group_info key) {
    answer = query<T>(clGetKernelWorkGroupInfo, handle(), own(device).handle(), key);
  };
  info.name = name_;
  info.argument_count = query<cl_uint>(clGetKernelInfo, handle(), CL_KERNEL_NUM_ARGS);
  ask(info.max_work_group_size, CL_KERNEL_WORK_GROUP_SIZE);
  ask(info.preferred_work_group_multiple, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  ask(info.required_work_group_size, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  ask(info.private_memory_bytes, CL_KERNEL_PRIVATE_MEM_SIZE);
  ask(info.static_local_memory_bytes, CL_KERNEL_LOCAL_MEM_SIZE);
  return info;
}

cl_int ClKernel::set_memory(cl_uint index, const MemoryArgument& argument) {
  if (!argument.memory) return clSetKernelArg(handle(), index, sizeof(cl_mem), nullptr);
  auto native = from_handle<cl_mem>(argument.memory->native());
  const auto* buffer = dynamic_cast<const ClBuffer*>(argument.memory);
  if (buffer && !argument.range.empty() && argument.range.size() != buffer->storage().bytes) {
    if (buffer->storage().is_svm) {
      return clSetKernelArgSVMPointer(handle(), index, buffer->storage().address + argument.range.begin);
    }
    native = sub_buffers_.emplace_back(buffer->sub_buffer(argument.range)).get();
  }
  return clSetKernelArg(handle(), index, sizeof(cl_mem), &native);
}

cl_int ClKernel::set_argument(cl_uint index, const Argument& argument, ClContext& context) {
  return std::visit(
      Overloaded{
          [&](ValueArgument value) {
            return clSetKernelArg(handle(), index, value.bytes.size(), value.bytes.data());
          },
          [&](PointerArgument usm) { return context.usm().set_argument(handle(), index, usm.pointer); },
          [&](MemoryArgument memory) { return set_memory(index, memory); },
          [&](LocalArgument local) {
            return clSetKernelArg(handle(), index, std::max<std::size_t>(local.bytes, 1), nullptr);
          },
          [&](Sampler sampler) {
            cl_sampler native = context.sampler(sampler);
            return clSetKernelArg(handle(), index, sizeof(cl_sampler), &native);
          }},
      argument);
}

cl_int ClKernel::launch(const Launch& launch, ClContext& context, const Device& device, Enqueue call) {
  const std::lock_guard lock(mutex_);
  const KernelInfo& info = cached_info(device);
  const Grid& grid = launch.grid;
  const auto& local = grid.local[0] != 0 ? grid.local : info.required_work_group_size;
  // NVIDIA reports a kernel limit far below what it launches, so the kernel's own is left to the driver.
  if (local[0] != 0) check_work_group(grid, local, name_, device.info().max_work_group_size, device);
  if (origin_ == Origin::runtime)
    check_argument_count(launch.arguments.size(), info.argument_count.value_or(0), name_);

  sub_buffers_.clear();
  std::size_t local_bytes = origin_ == Origin::runtime ? info.static_local_memory_bytes : 0;
  for (cl_uint index = 0; const Argument& argument : launch.arguments) {
    if (const auto* memory = std::get_if<LocalArgument>(&argument)) {
      check_local_memory(memory->bytes, name_, device);
      check_local_memory(local_bytes += memory->bytes, name_, device);
    }
    check(set_argument(index, argument, context), "setting argument {} of kernel {}", index, name_);
    ++index;
  }
  const Usm::Exposure exposure =
      own(device).reaches_all_memory() ? Usm::Exposure() : context.usm().expose_to(handle(), exposed_usm_);

  const cl_int status = clEnqueueNDRangeKernel(call.queue, handle(), grid.dimensions, grid.offset.data(),
                                               grid.global.data(), local[0] != 0 ? local.data() : nullptr,
                                               call.wait_count, call.wait_list, call.event);
  sub_buffers_.clear();
  return status;
}

}  // namespace sluice::backend::opencl
