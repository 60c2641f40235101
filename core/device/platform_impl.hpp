#pragma once

#include <sycl/platform.hpp>

#include "backends/backend.hpp"

namespace sycl::detail {

/// There is one for each platform, and it lasts as long as the process.
class platform_impl {
 public:
  static platform_impl& of(sluice::backend::Platform& native);

  platform handle() { return impl_access::make<platform>(this); }
  sluice::backend::Platform& native() const { return native_; }
  sluice::backend::Kind kind() const { return native_.plugin().kind(); }

 private:
  explicit platform_impl(sluice::backend::Platform& native) : native_(native) {}

  sluice::backend::Platform& native_;
};

}  // namespace sycl::detail
