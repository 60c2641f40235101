#pragma once

#include <string>
#include <vector>

#include <sycl/backend.hpp>
#include <sycl/interop_handle.hpp>

// Programs expect OpenCL's own interface from this header, which <sycl/sycl.hpp> does not include.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#endif

namespace sycl::opencl {

/// Both throw errc::backend_mismatch for another backend's object.
bool has_extension(const platform& object, const std::string& extension);
bool has_extension(const device& object, const std::string& extension);

template <bundle_state State>
kernel_bundle<State> create_bundle(const context& target, const std::vector<device>& devices,
                                   const std::vector<cl_program>& programs) {
  return detail::impl_access::make<kernel_bundle<State>>(
      detail::adopt_bundle(backend::opencl, detail::erase_types(programs), target, devices, State));
}

#ifdef CL_VERSION_1_2

/// A bundle of the kernels' programs.
inline kernel_bundle<bundle_state::executable> create_bundle(const context& target,
                                                             const std::vector<device>& devices,
                                                             const std::vector<cl_kernel>& kernels) {
  std::vector<cl_program> programs(kernels.size());
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    clGetKernelInfo(kernels[index], CL_KERNEL_PROGRAM, sizeof(cl_program), &programs[index], nullptr);
  }
  return create_bundle<bundle_state::executable>(target, devices, programs);
}

template <typename Handle>
cl_uint get_reference_count(Handle handle) {
  const auto ask = [handle](auto get_info, cl_uint key) {
    cl_uint count = 0;
    if (get_info(handle, key, sizeof count, &count, nullptr) != CL_SUCCESS) {
      detail::throw_error(errc::invalid, "get_reference_count: the handle is not a live OpenCL object");
    }
    return count;
  };
  if constexpr (std::is_same_v<Handle, cl_device_id>)
    return ask(clGetDeviceInfo, CL_DEVICE_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_context>)
    return ask(clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_command_queue>)
    return ask(clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_event>)
    return ask(clGetEventInfo, CL_EVENT_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_mem>)
    return ask(clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_sampler>)
    return ask(clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT);
  else if constexpr (std::is_same_v<Handle, cl_program>)
    return ask(clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT);
  else
    return ask(clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT);
}

#endif

}  // namespace sycl::opencl
