#include <dlfcn.h>

#include "backends/level_zero/context.hpp"
#include "support/log.hpp"

namespace sluice::backend::level_zero {
namespace {

class ZePlatform final : public Platform {
 public:
  ZePlatform(Plugin& plugin, ze_driver_handle_t driver) : plugin_(plugin), driver_(driver) {
    ze_api_version_t api = ZE_API_VERSION_1_0;
    check(zeDriverGetApiVersion(driver, &api), "zeDriverGetApiVersion");
    auto properties = tagged<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
    check(zeDriverGetProperties(driver, &properties), "zeDriverGetProperties");
    info_.name = "Level Zero";
    info_.version = fmt::format("{}.{}", ZE_MAJOR_VERSION(api), ZE_MINOR_VERSION(api));
    for (const auto& extension : list("zeDriverGetExtensionProperties", ze_driver_extension_properties_t{},
                                      zeDriverGetExtensionProperties, driver)) {
      info_.extensions.emplace_back(extension.name);
    }

    for (ze_device_handle_t handle : list("zeDeviceGet", ze_device_handle_t{}, zeDeviceGet, driver)) {
      try {
        owned_.push_back(
            std::make_unique<ZeDevice>(*this, handle, api, std::to_string(properties.driverVersion)));
        devices_.push_back(owned_.back().get());
      } catch (const Error& error) {
        log::info("Leaving out a Level Zero device: {}", error.what());
      }
    }
    if (devices_.empty()) throw Error(Fault::unsupported, "the Level Zero driver has no usable device");
    info_.vendor = devices_.front()->info().vendor;
  }

  NativeHandle native() const override { return to_handle(driver_); }
  Plugin& plugin() const override { return plugin_; }
  const PlatformInfo& info() const override { return info_; }
  std::span<Device* const> devices() const override { return devices_; }

 private:
  // A native context spans the driver's devices, so one serves all: programs use USM across contexts.
  std::unique_ptr<Context> do_create_context(std::span<Device* const> devices) override {
    const auto description = tagged<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    const std::lock_guard lock(context_mutex_);
    SharedContext context = context_.lock();
    if (!context)
      context_ = context = create<OwnedContext>("zeContextCreate", zeContextCreate, driver_, &description);
    return std::make_unique<ZeContext>(std::move(context), devices);
  }

  Plugin& plugin_;
  ze_driver_handle_t driver_;
  PlatformInfo info_;
  std::vector<std::unique_ptr<ZeDevice>> owned_;
  std::vector<Device*> devices_;
  std::mutex context_mutex_;
  SharedContext::weak_type context_;
};

/// Since Level Zero 1.10, zeInit is undefined in a process where another library calls zeInitDrivers. Older
/// headers, loaders and drivers lack the newer call.
std::vector<ze_driver_handle_t> start_drivers(const std::string& why_empty) {
  struct DriverTypes {
    std::uint32_t structure_type = 0x00020021;
    const void* next = nullptr;
    std::uint32_t flags = UINT32_MAX;
  };
  const DriverTypes all;
  using InitDrivers = ze_result_t (*)(std::uint32_t*, ze_driver_handle_t*, const DriverTypes*);
  const auto init_drivers = reinterpret_cast<InitDrivers>(dlsym(RTLD_DEFAULT, "zeInitDrivers"));
  if (std::uint32_t count = 0;
      init_drivers && init_drivers(&count, nullptr, &all) == ZE_RESULT_SUCCESS && count > 0) {
    std::vector<ze_driver_handle_t> drivers(count);
    check(init_drivers(&count, drivers.data(), &all), "zeInitDrivers");
    drivers.resize(count);
    return drivers;
  }
  check(zeInit(0), "zeInit", "{}", why_empty);
  return list("zeDriverGet", ze_driver_handle_t{}, zeDriverGet);
}

class ZePlugin final : public Plugin {
 public:
  ZePlugin() {
    std::string why_empty = "the Level Zero loader found no driver";
    for (ze_driver_handle_t driver : start_drivers(why_empty)) {
      try {
        owned_.push_back(std::make_unique<ZePlatform>(*this, driver));
        platforms_.push_back(owned_.back().get());
      } catch (const Error& error) {
        why_empty = error.what();
        log::info("Leaving out a Level Zero driver: {}", why_empty);
      }
    }
    if (platforms_.empty()) throw Error(Fault::unsupported, why_empty);
  }

  Kind kind() const override { return Kind::level_zero; }
  std::span<Platform* const> platforms() const override { return platforms_; }

  std::unique_ptr<Context> adopt_context(NativeHandle handle, std::span<Device* const> devices,
                                         Ownership ownership) override {
    if (devices.empty()) throw Error(Fault::bad_argument, "a Level Zero context needs a list of its devices");
    return std::make_unique<ZeContext>(adopt<OwnedContext>(handle, ownership), devices);
  }

 private:
  std::vector<std::unique_ptr<ZePlatform>> owned_;
  std::vector<Platform*> platforms_;
};

}  // namespace
}  // namespace sluice::backend::level_zero

const char sluice_plugin_version[] = SLUICE_VERSION;

sluice::backend::Plugin* sluice_open_plugin() { return new sluice::backend::level_zero::ZePlugin; }
