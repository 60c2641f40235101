#pragma once

#include "backends/opencl/api.hpp"

namespace sluice::backend::opencl {

/// How a kernel gets at a buffer that is not one of its arguments, as C++ kernels must.
enum class BufferAddressing {
  /// It cannot.
  none,
  /// Kernels run in this process, so a buffer's storage has a host address.
  in_process,
  /// Buffers are made over allocations of SVM or USM.
  svm
};

class ClDevice final : public Device {
 public:
  ClDevice(Platform& platform, cl_device_id id);

  cl_device_id handle() const { return id_; }
  NativeHandle native() const override { return to_handle(id_); }
  Platform& platform() const override { return platform_; }
  const DeviceInfo& info() const override { return info_; }

  BufferAddressing addressing() const { return addressing_; }
  /// Whether kernels reach all memory of their context without being told of it. NVIDIA's do, and an
  /// allocation that a queued kernel was told of could not be freed.
  bool reaches_all_memory() const {
    return addressing_ == BufferAddressing::in_process || info_.vendor_id == nvidia;
  }
  bool has_svm(cl_device_svm_capabilities capability) const { return (svm_ & capability) != 0; }
  bool has_intel_usm() const { return has_extension("cl_intel_unified_shared_memory"); }
  bool has_priority_hints() const { return has_extension("cl_khr_priority_hints"); }
  /// Whether host memory stands in for shared USM.
  bool shares_through_host() const { return shares_through_host_; }

 private:
  static constexpr std::uint32_t nvidia = 0x10de;

  template <class T>
  T ask(cl_device_info key) const {
    return query<T>(clGetDeviceInfo, id_, key);
  }
  bool has_extension(std::string_view name) const;
  void read_identity();
  void read_limits();
  void read_hardware();
  void read_usm();
  void choose_buffer_storage();

  Platform& platform_;
  cl_device_id id_;
  cl_device_svm_capabilities svm_;
  DeviceInfo info_;
  BufferAddressing addressing_ = BufferAddressing::none;
  bool shares_through_host_ = false;
};

inline const ClDevice& own(const Device& device) { return static_cast<const ClDevice&>(device); }

std::vector<cl_device_id> handles_of(std::span<Device* const> devices);

/// The one of `devices` with this handle, or null.
Device* find_device(std::span<Device* const> devices, cl_device_id id);

}  // namespace sluice::backend::opencl
