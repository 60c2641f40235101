#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <sycl/context.hpp>

#include "backends/backend.hpp"
#include "core/device/device_impl.hpp"
#include "core/device/platform_impl.hpp"
#include "core/kernel/device_programs.hpp"

namespace sluice::memory {
class Site;
}

namespace sycl::detail {

class context_impl : public std::enable_shared_from_this<context_impl> {
 public:
  /// The devices are distinct; errc::invalid if there are none, or if they are of several platforms.
  explicit context_impl(std::vector<device_impl*> devices, async_handler handler = {},
                        property_list properties = {});
  /// Around a native context that the application made.
  explicit context_impl(std::shared_ptr<sluice::backend::Context> adopted, async_handler handler = {});

  context handle() { return impl_access::make<context>(shared_from_this()); }
  const std::shared_ptr<sluice::backend::Context>& native() const { return native_; }
  /// The application may destroy such a native context as soon as it is done with the SYCL objects.
  bool is_adopted() const { return is_adopted_; }
  platform_impl& platform() const { return devices_.front()->platform(); }
  std::span<device_impl* const> devices() const { return devices_; }
  /// Empty if the application gave none.
  const async_handler& handler() const { return handler_; }
  const property_list& properties() const { return properties_; }
  sluice::DevicePrograms& programs() { return programs_; }
  /// For a device that is certain to be used: see sluice::build_ahead.
  void build_ahead_on(const device_impl& device);

  /// The position in devices() of the device, or else of the device that it is a part of.
  std::optional<std::size_t> index_of(const device_impl& device) const;
  bool contains(const device_impl& device) const { return index_of(device).has_value(); }

  /// Where buffers live for a device of this context, other than the TBB device.
  std::shared_ptr<sluice::memory::Site> site_of(const device_impl& device);

 private:
  std::vector<device_impl*> devices_;
  std::shared_ptr<sluice::backend::Context> native_;
  async_handler handler_;
  property_list properties_;
  bool is_adopted_ = false;
  sluice::DevicePrograms programs_{*native_};
  std::mutex sites_mutex_;
  std::vector<std::shared_ptr<sluice::memory::Site>> sites_;
};

/// The context of a queue that is given none: the platform's default one, or for a device that
/// ONEAPI_DEVICE_SELECTOR hides one of its own. Made on first use and never destroyed.
std::shared_ptr<context_impl> default_context_for(device_impl& device);

}  // namespace sycl::detail
