#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <sycl/platform.hpp>

#include "backends/backend.hpp"

namespace sycl::detail {

class context_impl;

/// There is one for each platform, and it lasts as long as the process.
class platform_impl {
 public:
  static platform_impl& of(sluice::backend::Platform& native);

  platform handle() { return impl_access::make<platform>(this); }
  sluice::backend::Platform& native() const { return native_; }
  sluice::backend::Kind kind() const { return native_.plugin().kind(); }

  /// Those that ONEAPI_DEVICE_SELECTOR lets the program see.
  std::vector<device_impl*> visible_devices() const;

  /// Holds the visible devices; made on first use and never destroyed.
  std::shared_ptr<context_impl> default_context();
  /// The context of a queue that is given none: the default one, or for a hidden device one of its own.
  std::shared_ptr<context_impl> default_context_for(device_impl& device);

 private:
  explicit platform_impl(sluice::backend::Platform& native) : native_(native) {}

  sluice::backend::Platform& native_;
  std::mutex mutex_;
  std::shared_ptr<context_impl> default_context_;
  std::unordered_map<device_impl*, std::shared_ptr<context_impl>> hidden_device_contexts_;
};

}  // namespace sycl::detail
