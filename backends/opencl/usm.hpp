#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "backends/opencl/device.hpp"

namespace sluice::backend::opencl {

/// The last arguments of every clEnqueue call, with its first.
struct Enqueue {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

struct BufferPlace {
  cl_mem buffer;
  std::size_t offset;
};

class Usm;
struct FreeUsm {
  Usm* usm = nullptr;
  void operator()(void* pointer) const;
};
using UsmStorage = std::unique_ptr<void, FreeUsm>;

/// A context's pointer-based memory: through Intel's USM extension where the devices have it, else SVM.
class Usm {
 public:
  Usm(cl_context context, std::span<Device* const> devices);
  ~Usm();

  void* allocate(UsmKind kind, const Device& device, std::size_t bytes, std::size_t alignment);
  struct AddressedBuffer {
    UsmStorage storage;
    MemReference buffer;
  };
  /// A cl_mem over memory of the device that has an address.
  AddressedBuffer allocate_buffer(const Device& device, std::size_t bytes);
  void free(void* pointer);

  /// Whether `copy` exists; the rest need USM, which implies it.
  bool can_copy() const { return intel_ || has_svm_; }
  cl_int copy(Enqueue call, void* to, const void* from, std::size_t bytes) const;
  cl_int fill(Enqueue call, void* to, std::size_t bytes, std::span<const std::byte> pattern) const;
  cl_int set_argument(cl_kernel kernel, cl_uint index, const void* pointer) const;

  /// Device USM as a buffer, where calls on buffers do not take it in place of a host pointer.
  std::optional<BufferPlace> as_buffer(const UsmAddress& address);

  /// Nothing is freed while one lives: a driver may look at each allocation as the kernel is enqueued.
  using Exposure = std::shared_lock<std::shared_mutex>;
  /// Lets a kernel follow pointers into any allocation. `exposed` starts at zero and stays with the kernel.
  [[nodiscard]] Exposure expose_to(cl_kernel kernel, std::uint64_t& exposed);

 private:
  struct IntelCalls {
    explicit IntelCalls(cl_platform_id platform);
    clHostMemAllocINTEL_fn allocate_host;
    clDeviceMemAllocINTEL_fn allocate_device;
    clSharedMemAllocINTEL_fn allocate_shared;
    clMemFreeINTEL_fn free;
    clEnqueueMemcpyINTEL_fn copy;
    clEnqueueMemFillINTEL_fn fill;
    clSetKernelArgMemPointerINTEL_fn set_argument;
    /// Null if the driver lacks it.
    clCreateBufferWithPropertiesINTEL_fn create_buffer;
  };
  enum class Source { svm, intel };
  struct Allocation {
    std::size_t bytes;
    Source source;
    MemReference buffer;
  };
  using Allocations = std::map<std::byte*, Allocation>;

  void* allocate_svm(cl_svm_mem_flags flags, const Device& device, std::size_t bytes);
  void* allocate_intel(UsmKind kind, const Device& device, std::size_t bytes);
  void remember(void* base, std::size_t bytes, Source source);
  Allocations::iterator containing(void* pointer);

  cl_context context_;
  std::optional<IntelCalls> intel_;
  bool has_several_devices_;
  bool has_svm_;
  std::shared_mutex exposure_mutex_;
  std::mutex mutex_;
  Allocations allocations_;
  void* placeholder_ = nullptr;
  /// Changes with the set of SVM allocations.
  std::atomic<std::uint64_t> generation_{1};
};

}  // namespace sluice::backend::opencl
