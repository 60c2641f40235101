#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include <sycl/ext/oneapi/device_global/device_global.hpp>

#include "backends/backend.hpp"

namespace sluice {

/// One context's instances of device_global variables. The TBB device has none: it works on the host's
/// objects. Safe from any thread.
class DeviceGlobals {
 public:
  explicit DeviceGlobals(backend::Context& context) : context_(context) {}

  /// The first call allocates the instance, and waits until it has its initial value.
  backend::Memory& instance_of(const sycl::detail::device_variable& variable, backend::Device& device);
  /// By the symbol that device code has for it. Throws errc::kernel_not_supported if the host has no such
  /// variable.
  backend::Memory& instance_of(std::string_view symbol, backend::Device& device);

 private:
  backend::Context& context_;
  std::mutex mutex_;
  std::map<std::pair<const void*, const backend::Device*>, std::unique_ptr<backend::Memory>> instances_;
};

}  // namespace sluice
