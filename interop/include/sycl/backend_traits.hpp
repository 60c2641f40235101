#pragma once

#include <variant>
#include <vector>

#include <sycl/core.hpp>

// This one promises the types of Khronos's draft CUDA backend specification.
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL
#define SYCL_BACKEND_CUDA 1
#endif

// The drivers' handles, as their own headers declare them.
// NOLINTBEGIN(bugprone-reserved-identifier)
using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_event = struct _cl_event*;
using cl_mem = struct _cl_mem*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;

using ze_driver_handle_t = struct _ze_driver_handle_t*;
using ze_device_handle_t = struct _ze_device_handle_t*;
using ze_context_handle_t = struct _ze_context_handle_t*;
using ze_command_queue_handle_t = struct _ze_command_queue_handle_t*;
using ze_command_list_handle_t = struct _ze_command_list_handle_t*;
using ze_event_handle_t = struct _ze_event_handle_t*;
using ze_image_handle_t = struct _ze_image_handle_t*;
using ze_module_handle_t = struct _ze_module_handle_t*;
using ze_kernel_handle_t = struct _ze_kernel_handle_t*;
// NOLINTEND(bugprone-reserved-identifier)

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;
using CUevent = struct CUevent_st*;
using CUarray = struct CUarray_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;

namespace sycl {

namespace ext::oneapi::level_zero {
/// With `transfer` the runtime destroys the handle when it is done with it.
enum class ownership { transfer, keep };
}  // namespace ext::oneapi::level_zero

namespace detail {

template <typename Input, typename Return = Input>
struct native_types {
  using input_type = Input;
  using return_type = Return;
};

// Each backend is a table: an overload of `row` for each SYCL class, whose result names its native types.
template <backend Backend>
struct native_table;

template <>
struct native_table<backend::opencl> {
  static native_types<cl_platform_id> row(platform*);
  static native_types<cl_device_id> row(device*);
  static native_types<cl_context> row(context*);
  static native_types<cl_command_queue> row(queue*);
  static native_types<std::vector<cl_event>> row(event*);
  template <typename T, int Dimensions, typename Allocator>
  static native_types<cl_mem, std::vector<cl_mem>> row(buffer<T, Dimensions, Allocator>*);
  template <typename Image, int Dimensions, typename Allocator>
  static native_types<cl_mem, std::vector<cl_mem>> row(image_base<Image, Dimensions, Allocator>*);
  template <bundle_state State>
  static native_types<cl_program, std::vector<cl_program>> row(kernel_bundle<State>*);
  static native_types<cl_kernel> row(kernel*);
};

template <>
struct native_table<backend::ext_oneapi_level_zero> {
  using ownership = ext::oneapi::level_zero::ownership;
  using queue_handle = std::variant<ze_command_queue_handle_t, ze_command_list_handle_t>;

  template <typename Handle>
  struct owned {
    Handle NativeHandle;
    ownership Ownership = ownership::transfer;
  };
  struct context_input {
    ze_context_handle_t NativeHandle;
    std::vector<device> DeviceList;
    ownership Ownership = ownership::transfer;
  };
  /// A command list must be an immediate one.
  struct queue_input {
    queue_handle NativeHandle;
    device Device;
    ownership Ownership = ownership::transfer;
    property_list Properties = {};
  };
  template <int Dimensions>
  struct image_input {
    ze_image_handle_t NativeHandle;
    image_format Format;
    range<Dimensions> Range;
    ownership Ownership = ownership::transfer;
  };
  struct kernel_input {
    kernel_bundle<bundle_state::executable> KernelBundle;
    ze_kernel_handle_t NativeHandle;
    ownership Ownership = ownership::transfer;
  };

  static native_types<ze_driver_handle_t> row(platform*);
  static native_types<ze_device_handle_t> row(device*);
  static native_types<context_input, ze_context_handle_t> row(context*);
  static native_types<queue_input, queue_handle> row(queue*);
  static native_types<owned<ze_event_handle_t>, ze_event_handle_t> row(event*);
  template <typename T, int Dimensions, typename Allocator>
  static native_types<owned<void*>, void*> row(buffer<T, Dimensions, Allocator>*);
  template <typename Image, int Dimensions, typename Allocator>
  static native_types<image_input<Dimensions>, ze_image_handle_t> row(
      image_base<Image, Dimensions, Allocator>*);
  template <bundle_state State>
  static native_types<owned<ze_module_handle_t>, std::vector<ze_module_handle_t>> row(kernel_bundle<State>*);
  static native_types<kernel_input, ze_kernel_handle_t> row(kernel*);
};

template <>
struct native_table<backend::ext_oneapi_cuda> {
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL
  static native_types<CUcontext, std::vector<CUcontext>> row(context*);
  template <typename T, int Dimensions, typename Allocator>
  static native_types<T*> row(buffer<T, Dimensions, Allocator>*);
#else
  static native_types<CUcontext> row(context*);
  template <typename T, int Dimensions, typename Allocator>
  static native_types<CUdeviceptr> row(buffer<T, Dimensions, Allocator>*);
#endif
  static native_types<std::vector<CUdevice>> row(platform*);
  static native_types<CUdevice> row(device*);
  static native_types<CUstream> row(queue*);
  static native_types<CUevent> row(event*);
  template <typename Image, int Dimensions, typename Allocator>
  static native_types<CUarray> row(image_base<Image, Dimensions, Allocator>*);
  template <bundle_state State>
  static native_types<CUmodule, std::vector<CUmodule>> row(kernel_bundle<State>*);
  static native_types<CUfunction> row(kernel*);

  // In kernels.
  template <typename T, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
  static native_types<T*> row(accessor<T, Dimensions, Mode, Target, IsPlaceholder>*);
  template <typename T, int Dimensions>
  static native_types<T*> row(local_accessor<T, Dimensions>*);
};

}  // namespace detail

template <backend Backend>
class backend_traits {
  template <typename T>
  using row = decltype(detail::native_table<Backend>::row(static_cast<T*>(nullptr)));

 public:
  template <typename T>
  using input_type = typename row<T>::input_type;
  template <typename T>
  using return_type = typename row<T>::return_type;
};

template <backend Backend, typename SyclType>
using backend_input_t = typename backend_traits<Backend>::template input_type<SyclType>;

template <backend Backend, typename SyclType>
using backend_return_t = typename backend_traits<Backend>::template return_type<SyclType>;

}  // namespace sycl
