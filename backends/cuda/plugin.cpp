#include <deque>

#include "backends/cuda/context.hpp"

namespace sluice::backend::cuda {
namespace {

class CudaPlatform final : public Platform {
 public:
  explicit CudaPlatform(Plugin& plugin) : plugin_(plugin) {
    int count = 0;
    check(driver.cuDeviceGetCount(&count), "cuDeviceGetCount");
    if (count == 0) throw Error(Fault::unsupported, "the NVIDIA driver has no device");
    for (int ordinal = 0; ordinal < count; ++ordinal)
      devices_.push_back(&owned_.emplace_back(*this, ordinal));
  }

  NativeHandle native() const override { return {}; }
  Plugin& plugin() const override { return plugin_; }
  const PlatformInfo& info() const override { return info_; }
  std::span<Device* const> devices() const override { return devices_; }

 private:
  std::unique_ptr<Context> do_create_context(std::span<Device* const> devices) override {
    return std::make_unique<CudaContext>(*this, std::vector(devices.begin(), devices.end()));
  }

  Plugin& plugin_;
  PlatformInfo info_{"NVIDIA CUDA", "NVIDIA Corporation", "CUDA " + driver_version(), {}};
  std::deque<CudaDevice> owned_;
  std::vector<Device*> devices_;
};

class CudaPlugin final : public Plugin {
 public:
  Kind kind() const override { return Kind::cuda; }
  std::span<Platform* const> platforms() const override { return platforms_; }

  std::unique_ptr<Context> adopt_context(NativeHandle handle, std::span<Device* const>,
                                         Ownership ownership) override {
    const auto context = from_handle<CUcontext>(handle);
    if (!context) throw Error(Fault::bad_argument, "the CUcontext is null");
    CUdevice ordinal = 0;
    {
      const Current current(context);
      check(driver.cuCtxGetDevice(&ordinal), "cuCtxGetDevice");
    }
    Device* device = *std::ranges::find(platform_.devices(), to_handle(ordinal), &Device::native);
    auto foreign = own(*device).is_primary(context)
                       ? nullptr
                       : std::make_unique<DriverContext>(context, *device, ownership);
    return std::make_unique<CudaContext>(platform_, std::vector{device}, std::move(foreign));
  }

 private:
  CudaPlatform platform_{*this};
  std::array<Platform*, 1> platforms_{&platform_};
};

}  // namespace
}  // namespace sluice::backend::cuda

const char sluice_plugin_version[] = SLUICE_VERSION;

sluice::backend::Plugin* sluice_open_plugin() {
  sluice::backend::cuda::load_driver();
  return new sluice::backend::cuda::CudaPlugin;
}
