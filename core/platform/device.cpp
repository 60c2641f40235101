#include <algorithm>
#include <ostream>

#include "core/device/device_impl.hpp"
#include "core/device/platform_impl.hpp"
#include "core/platform/discovery.hpp"

namespace sycl {

std::ostream& operator<<(std::ostream& out, backend value) {
  switch (value) {
    case backend::opencl: return out << "opencl";
    case backend::ext_oneapi_level_zero: return out << "ext_oneapi_level_zero";
    case backend::ext_oneapi_cuda: return out << "ext_oneapi_cuda";
    case backend::ext_oneapi_hip: return out << "ext_oneapi_hip";
    case backend::ext_sluice_tbb: break;
  }
  return out << "ext_sluice_tbb";
}

device::device() : device(detail::select_by_type(info::device_type::automatic)) {}

backend device::get_backend() const noexcept { return detail::to_sycl(impl_->kind()); }

platform device::get_platform() const { return impl_->platform().handle(); }

bool device::has(aspect asp) const { return impl_->has(asp); }

bool device::has_extension(const std::string& extension) const {
  return std::ranges::count(impl_->info().extensions, extension) != 0;
}

std::vector<device> device::get_devices(info::device_type type) {
  return detail::handles_of(detail::of_type(detail::visible_devices(), type));
}

}  // namespace sycl
