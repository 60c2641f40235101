#include <cstdlib>
#include <deque>

#include "backends/opencl/context.hpp"
#include "backends/opencl/device.hpp"

namespace sluice::backend::opencl {
namespace {

std::vector<cl_device_id> device_ids(cl_platform_id platform) {
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> ids(count);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

std::vector<cl_platform_id> platform_ids() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw Error(Fault::unsupported,
                "the OpenCL loader found no driver (see /etc/OpenCL/vendors or OCL_ICD_VENDORS)");
  }
  check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> ids(count);
  check(clGetPlatformIDs(count, ids.data(), nullptr), "clGetPlatformIDs");
  return ids;
}

class ClPlatform final : public Platform {
 public:
  ClPlatform(Plugin& plugin, cl_platform_id id) : plugin_(plugin), id_(id) {
    const auto text = [id](cl_platform_info key) { return query_text(clGetPlatformInfo, id, key); };
    info_ = {text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION),
             split(text(CL_PLATFORM_EXTENSIONS), ' ')};
    // PoCL 7.1 repeats a load after a barrier instead of keeping its value, though the memory may have
    // changed. It has no build option for this.
    if (info_.name == "Portable Computing Language") setenv("POCL_PREGION_VALUE_REMAT", "0", /*overwrite=*/0);
    for (cl_device_id device : device_ids(id)) devices_.push_back(&owned_.emplace_back(*this, device));
  }

  NativeHandle native() const override { return to_handle(id_); }
  Plugin& plugin() const override { return plugin_; }
  const PlatformInfo& info() const override { return info_; }
  std::span<Device* const> devices() const override { return devices_; }

 private:
  std::unique_ptr<Context> do_create_context(std::span<Device* const> devices) override {
    const std::vector<cl_device_id> ids = handles_of(devices);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(id_), 0};
    cl_int status = CL_SUCCESS;
    ContextReference context(clCreateContext(properties, ids.size(), ids.data(), nullptr, nullptr, &status));
    check(status, "clCreateContext on {}", info_.name);
    return std::make_unique<ClContext>(std::move(context), *this,
                                       std::vector(devices.begin(), devices.end()));
  }

  Plugin& plugin_;
  cl_platform_id id_;
  PlatformInfo info_;
  std::deque<ClDevice> owned_;
  std::vector<Device*> devices_;
};

class ClPlugin final : public Plugin {
 public:
  ClPlugin() {
    for (cl_platform_id id : platform_ids()) {
      // A driver that two .icd files name is listed twice.
      if (std::ranges::count(platforms_, to_handle(id), &Platform::native) != 0) continue;
      ClPlatform& platform = owned_.emplace_back(*this, id);
      if (!platform.devices().empty()) platforms_.push_back(&platform);
    }
    if (platforms_.empty()) throw Error(Fault::unsupported, "no OpenCL platform has a device");
  }

  Kind kind() const override { return Kind::opencl; }
  std::span<Platform* const> platforms() const override { return platforms_; }

  std::unique_ptr<Context> adopt_context(NativeHandle handle, std::span<Device* const>, Ownership) override {
    ContextReference context = ContextReference::adopt(handle);
    std::vector<Device*> devices;
    for (cl_device_id id : query_list<cl_device_id>(clGetContextInfo, context.get(), CL_CONTEXT_DEVICES)) {
      for (const Platform* platform : platforms_) {
        if (Device* device = find_device(platform->devices(), id)) devices.push_back(device);
      }
    }
    if (devices.empty())
      throw Error(Fault::bad_argument, "the cl_context has no root device of a known platform");
    Platform& platform = devices.front()->platform();
    return std::make_unique<ClContext>(std::move(context), platform, std::move(devices));
  }

 private:
  std::deque<ClPlatform> owned_;
  std::vector<Platform*> platforms_;
};

}  // namespace
}  // namespace sluice::backend::opencl

const char sluice_plugin_version[] = SLUICE_VERSION;

sluice::backend::Plugin* sluice_open_plugin() { return new sluice::backend::opencl::ClPlugin; }
